"""What the model's scores add to each group's count of each label, and how uncertain that is."""

import numpy as np

from rubricator.core.analysis.intervals import Z
from rubricator.core.analysis.quality import FEWEST_DOCUMENTS
from rubricator.core.analysis.recalibration import is_refuted
from rubricator.core.estimation.group_shares import given_and_scored, prior_shift
from rubricator.core.estimation.grouping import Groups
from rubricator.core.estimation.label_matrices import Counts, group_sizes, group_totals, lineage, stand_ins
from rubricator.core.estimation.unfamiliar import NewFile
from rubricator.core.estimation.unlabelled_sample import UnlabelledSample
from rubricator.core.inference.tokens import Floats
from rubricator.core.store.id_arrays import Ids

# The deviation of a label's log-odds where it was unknown in training; its examples elsewhere do not help.
_LATER_LABEL_BIAS = 0.75
_NOVEL_SURPLUS = 2.0  # the deviation of a label's count among novel documents, in even shares of them


def estimate_counts(
    sample: UnlabelledSample, groups: Groups, people: Counts, machine: Counts
) -> tuple[Counts, Counts, Counts]:
    """What to add to the machine's counts, the variance that is each group's own, and the variance that all share."""

    def total(values: np.ndarray) -> tuple[Counts, Counts]:
        return group_totals(groups, sample.ids, sample.population, values)

    # The machine labels are counted in every document, so the sample need only say how far off they are.
    counted = sample.with_ancestors(sample.by_machine) & ~sample.by_people
    unshifted, sampling = total(sample.scores - counted)
    chances = overall = sample.chances()
    parts = sample.mix.parts
    if len(groups.names) == 1:
        of_shift = sample.by_part.variance.sum(0, keepdims=True)
    else:
        scored = (machine + unshifted, sampling)
        held_out, misfits = sample.answers.held_out, sample.misfits[2]
        shift = prior_shift(sample, sample.mix, held_out, groups, misfits, sample.is_unfamiliar, scored)
        chances, of_shift = sample.chances(log_odds=shift.log_odds[groups.of[sample.ids]]), shift.variance
    (gain, sampling), doubt = total(chances - counted), total(chances * (1 - chances))[0]
    if not sample.mix.is_uneven(groups):  # the groups then add up to the whole
        whole = group_totals(parts, sample.ids, sample.population, overall - counted)[0].sum(0)
        gain += (whole - gain.sum(0)) * doubt / doubt.sum(0).clip(1e-9)
    new_subjects = total(
        chances / (1 - sample.misfits[0, :, None]).clip(0.01) * np.ptp(sample.misfits, axis=0)[:, None]
    )[0]
    own = sampling + doubt + of_shift + (new_subjects / Z) ** 2 / 2
    for file in sample.unfamiliar:
        change, own = _by_own_answers(sample, file, groups, chances, own)
        gain += change
    bias = sample.label_bias(people.sum(0))
    rivals = max(1, sum(sample.tree.is_leaf(label.id) for label in sample.tree) - 1)
    unseen = sample.unseen_errors / rivals * total((sample.scores > 0) & ~sample.is_reviewed[:, None])[0]
    # Copies are right or wrong together, in every group that has some of them.
    sizes = group_sizes(groups, sample.population)[:, None]
    together = total(chances * (1 - chances) * (sample.copies - 1)[:, None])[0] * sizes / sizes.sum()
    shared = bias * doubt**2 + (unseen / Z) ** 2 + together
    if len(sample.answers.examples) < FEWEST_DOCUMENTS:
        return gain, own, shared
    # Where the random answers refute a label's scores, they set its count instead (prediction-powered inference).
    given, scores = given_and_scored(sample.answers.examples, sample.tree)
    spread, errors = (scores * (1 - scores)).sum(0), given - scores
    refuted = is_refuted(errors.sum(0), spread + bias * spread**2)
    expected, open_cells = total(sample.scores)[0], total(sample.scores > 0)[0]
    share = np.where(
        errors.sum(0) < 0, expected / expected.sum(0).clip(1e-9), open_cells / open_cells.sum(0).clip(1e-9)
    )
    change = share * ((unshifted - gain).sum(0) + open_cells.sum(0) * errors.mean(0))
    # Which groups hold those errors is not known.
    variance = (share * open_cells.sum(0)) ** 2 * errors.var(0) / len(errors) + np.abs(change) + (1 - share) * change**2
    return gain + refuted * change, own, np.where(refuted, variance + together, shared)


def _by_own_answers(
    sample: UnlabelledSample, file: NewFile, groups: Groups, chances: Floats, variance: Counts
) -> tuple[Counts, Counts]:
    """What an unfamiliar file's random answers add to the counts, and the variance with them.

    Any label may be common among its novel documents, whatever the scores say. The answers count by their precision.
    """
    members, inside = stand_ins(groups, sample.ids, sample.population), np.isin(sample.ids, file.ids)
    is_open = (sample.scores > 0) & (inside & ~sample.is_reviewed)[:, None]
    sizes, expected = members @ is_open, members @ (chances * is_open)
    leaves = max(2, sum(sample.tree.is_leaf(label.id) for label in sample.tree))
    variance = variance + (_NOVEL_SURPLUS * (file.novelty.share if file.novelty else 0) * sizes / leaves) ** 2
    size, answers, part = sizes.sum(0).clip(1), len(file.drawn), sizes / members.sum(1).clip(1)[:, None]
    by_scores, given = expected.sum(0) / size, (sample.mix.by_people[file.drawn] @ lineage(sample.tree) > 0).sum(0)
    likely, of_scores = (given + answers * by_scores + 1) / (2 * answers + 2), np.sqrt(part * variance).sum(0) ** 2
    weight = answers * of_scores / (answers * of_scores + size**2 * likely * (1 - likely))
    change = weight * size * (given / max(1, answers) - by_scores)
    share = np.where(change < 0, expected / expected.sum(0).clip(1e-9), sizes / size)
    # The answers speak of the whole file, so a group that is only a part of it learns less from them.
    return share * change, variance * (1 - weight * part * sizes / size) + share * (1 - share) * change**2


def doubt_of_later_labels(
    sample: UnlabelledSample, groups: Groups, predating: Counts, estimate: Counts, sizes: Ids
) -> Counts:
    """The variance of a label's count among the documents that were answered before it existed.

    The model was fitted to their other labels, and so underrates this one there, and no answer shows by how much. They
    may therefore hold the label as often as the other documents do.
    """
    members, chances = stand_ins(groups, sample.ids, sample.population), sample.chances() * sample.predates
    scored, doubt = members @ chances, members @ (chances * (1 - chances))
    share = (estimate - scored).sum(0).clip(0) / (sizes.sum() - predating.sum(0)).clip(1)
    missed = (share.clip(max=1) * predating - scored).clip(0)
    return np.asarray(missed**2 + missed + (_LATER_LABEL_BIAS * doubt) ** 2 + (members @ sample.unclaimed) ** 2 / 2)
