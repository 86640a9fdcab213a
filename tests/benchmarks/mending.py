"""What a simulated person gains by marking a word in each of 20 errors, and whether a wrong example is pointed out."""

import random
import re
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import mean

from data_sets import Results, add_shrink_flag, load, open_cache, parser, shrunk
from scoring import predictor_in, score_of, trained
from simulated_person import Person
from tables import print_table

from rubricator.core.evaluation.explaining import Explanation, GivenLabels, ModelChoice, labels_to_contrast
from rubricator.core.evaluation.influence import learned_neighbours, strongest_pulls
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.training.job import TaughtWord
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain

EXAMPLES, ERRORS, FURTHER = 200, 20, 400
ROWS_KNOWN = 2000  # from which the simulated person knows what a word means
TELLING = 0.5  # of the documents with a word have the label
PLANTED, IN_SIGHT = 20, 4


def errors_of(predictor, examples):
    """Those with a wrongly suggested label: each with that label, any missed one, and the words between the two."""
    for example in examples:
        prediction, answer = predictor.explain(example.text), GivenLabels(frozenset(example.yes))
        if answer.wrongly_suggested(prediction.suggestion):
            wrong, right = labels_to_contrast(prediction.suggestion, answer)
            found = prediction.contributions(wrong, right)
            words = (
                [example.text[word.start : word.end] for word in each[:3]] for each in (found.in_favour, found.against)
            )
            yield example, wrong, right, *words


def gains(arguments, data_set, seed, cache):
    size, count = shrunk(EXAMPLES, arguments), shrunk(ERRORS, arguments)
    drawn = data_set.draw(size + FURTHER, seed)
    first, further = drawn[:size], drawn[size:]
    known = [(set(re.findall(r"\w+", each.text.lower())), each.yes) for each in data_set.draw(ROWS_KNOWN, 99)]

    def is_telling(word, label_id):
        return mean([label_id in labels for words, labels in known if word.lower() in words] or [0]) >= TELLING

    def job(examples, words=()):
        return replace(data_set.job(examples, TrainOptions(seed=seed), cache), words=list(words))

    with trained(job(first), cache) as model:
        errors = list(islice(errors_of(model.predictor, further), count))
    strongest = [TaughtWord(wrong, word, False) for _, wrong, _, words, _ in errors for word in words[:1]]
    misleading = [
        TaughtWord(wrong, word, False)
        for _, wrong, _, words, _ in errors
        for word in [each for each in words if not is_telling(each, wrong)][:1]
    ]
    overlooked = [
        TaughtWord(right, word, True)
        for _, _, right, _, words in errors
        for word in [each for each in words if is_telling(each, right)][:1]
    ]
    corrected = [*first, *(example for example, *_ in errors)]
    ways = {
        "The strongest word for the wrong label, as no evidence": job(first, strongest),
        "The strongest such word that does not mean that label": job(first, misleading),
        "A word that means the right label, as evidence": job(first, overlooked),
        "Further answers, at random": job([*first, *further[:count]]),
        "Answers to those errors": job(corrected),
        "Those answers, and the second and third kind of mark": job(corrected, [*misleading, *overlooked]),
    }
    before = score_of(data_set, job(first), cache)
    return {"Before": before} | {way: score_of(data_set, each, cache) - before for way, each in ways.items()}


def pointed_out(arguments, data_set, seed, cache):
    """Of errors that swap two labels as a planted wrong answer does: how many there are, and how many list one."""
    chance, size = random.Random(seed), shrunk(EXAMPLES, arguments)
    drawn = data_set.draw(size + shrunk(2 * FURTHER, arguments), seed)
    rows, used, planted = [(each.text, each.yes, {}) for each in drawn], [each.yes[0] for each in drawn if each.yes], {}
    for place in chance.sample([at for at in range(size) if drawn[at].yes], shrunk(PLANTED, arguments)):
        true, *others = drawn[place].yes
        wrong = chance.choice([each for each in used if each not in drawn[place].yes])
        rows[place], planted[place + 1] = (drawn[place].text, [wrong, *others], {}), (wrong, true)
    with (
        tempfile.TemporaryDirectory() as scratch,
        TrainerProcess() as trainer,
        data_set.new_project(Path(scratch) / "project", arguments) as project,
    ):
        person = Person(project, trainer, seed)
        person.bring_in(rows[:size], "answered", answered=True)
        person.bring_in(rows[size:])
        model, hits = retrain(project, trainer), []
        predictor = predictor_in(project.models_folder / model.id, cache)
        for document in project.documents.many(project.documents.ids()[size:]):
            explained = Explanation.of(project, lambda _: predictor, ModelChoice(model), document)
            pair = labels_to_contrast(explained.suggestion, GivenLabels(person.truth[document.id]))
            if pair in planted.values():
                pulls = strongest_pulls(project.tree(), learned_neighbours(project, explained), *pair, IN_SIGHT)
                hits.append([planted.get(each.document.id) == pair for each in pulls])
    return [len(hits), sum(map(any, hits)), sum(any(each[:1]) for each in hits)]


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["arxiv", "banking77", "nhs-themes"])
    flags.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    cache, results, columns = open_cache(arguments), Results(arguments.work / "mending.jsonl"), []
    for name in arguments.sets:
        data_set = load(arguments.data, name, tuning=arguments.tuning)
        drawn, traced = (
            [
                results.get((name, arguments.tuning, each.__name__, seed), each, arguments, data_set, seed, cache)
                for seed in arguments.seeds
            ]
            for each in (gains, pointed_out)
        )
        errors, listed, first = map(sum, zip(*traced, strict=True))
        columns.append(
            {way: f"{mean(each[way] for each in drawn):{'.1f' if way == 'Before' else '+.1f'}}" for way in drawn[0]}
            | {"Planted answer in sight (first), of errors": f"{listed} ({first}) of {errors}"}
        )
    print_table(["", *arguments.sets], [[way, *(each[way] for each in columns)] for way in columns[0]])


if __name__ == "__main__":
    main()
