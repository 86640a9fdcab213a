import torch
from corpus import ids_of

from rubricator.core.training.job import TaughtWord
from rubricator.trainer.statements import encode_statements
from rubricator.trainer.taught_words import inherited_words, taught_words


def test_a_child_inherits_its_parents_words_unless_it_says_otherwise_in_any_case(project, encoder):
    (billing,), (refund,), (invoice,) = (ids_of(project, f"Billing{end}") for end in ("", "/Refund", "/Invoice"))
    words, tree = [TaughtWord(refund, "money", False), TaughtWord(billing, "Money", True)], project.tree()

    def is_stated(label_id):
        texts, own = [], inherited_words(words, tree, [label_id])
        encode_statements(tree, [label_id], own, lambda some: texts.extend(some) or encoder.encode(some))
        return "Money" in texts

    outputs = [refund, invoice, None]
    taught = taught_words(
        inherited_words(words, tree, outputs), encoder.splitter, lambda texts: torch.zeros(len(texts), 1)
    )
    assert taught.signs.tolist() == [[-1, 1, 0]]
    assert list(map(is_stated, outputs)) == [False, True, False]
