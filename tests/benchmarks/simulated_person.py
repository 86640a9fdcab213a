"""A person who always gives the data set's answer, and works through the code of the commands and the window."""

import json
import random
from statistics import mean

from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files
from rubricator.core.review.batches import BatchHistory, BatchSource, plan_batch, save_batch
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.scripted_review import record_answers, serve


class Person:
    def __init__(self, project, trainer, seed):
        self.project, self.trainer, self.chance = project, trainer, random.Random(seed)
        self.truth = {}  # each document's label ids
        self.history, self.batches = BatchHistory(), []

    def bring_in(self, rows, name="texts", *, answered=False):
        """A row is a text, its label ids, and its other columns. With `answered`, the file has the labels too."""
        tree, lines, file = self.project.tree(), [], self.project.folder.parent / f"{name}.jsonl"
        for text, label_ids, columns in rows:
            self.truth[len(self.truth) + 1] = frozenset(label_ids)
            answer = {"labels": list(map(tree.path, label_ids)), "machine_labels": [], "state": "reviewed"}
            lines.append({"id": len(self.truth), "text": text} | columns | (answer if answered else {}))
        file.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
        import_files(self.project, [Source(file)], treat_as="new")

    def answer(self, count, kind="useful", **which):
        """Returns the documents that were served."""
        served = [each.document for each in serve(self.project, self.trainer, count, kind, chance=self.chance, **which)]
        tree, file = self.project.tree(), self.project.folder.parent / "answers.jsonl"
        rows = ({"id": each.external_id, "labels": list(map(tree.path, self.truth[each.id]))} for each in served)
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        if served:
            record_answers(self.project, file)
        return [each.id for each in served]

    def confirm_batches(self, until, source=BatchSource()):  # noqa: B008 (it cannot change)
        """Gives a ticked row all its labels, and ticks an unticked one that belongs."""
        score_backlog(self.project)
        while len(self.batches) < until and (batch := plan_batch(self.project, source, self.history)):
            refused = [each for each in batch.document_ids if batch.label_id not in self.truth[each]]
            untouched = dict.fromkeys(batch.unlikely.intersection(refused))
            save_batch(self.project, batch, {each: self.truth[each] for each in batch.document_ids} | untouched)
            self.history = self.history.after(batch, refused, ())
            self.batches.append(batch)

    def share_right(self, labels):
        """Accuracy, or micro-F1."""
        pairs = [(frozenset(given), self.truth[each]) for each, given in labels.items()]
        if self.project.single_label:
            return mean(given == true for given, true in pairs)
        return sum(2 * len(given & true) for given, true in pairs) / sum(
            len(given) + len(true) for given, true in pairs
        )
