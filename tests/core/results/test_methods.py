import json
from importlib.metadata import version

from corpus import add, ids_of, messages

from rubricator.core.evaluation.assessment import assess
from rubricator.core.results.methods import describe_methods
from rubricator.core.scripted_review import record_answers, serve
from rubricator.core.training.retrain import retrain


def test_the_methods_give_the_coders_their_agreement_the_sampling_the_marks_and_what_is_cited(
    project, trainer, tmp_path
):
    add(project, [*messages(10), *messages(30, seed=1, labelled=False)])
    assert "coder answered" not in describe_methods(project, None, None)
    project.annotator, (praise,) = "Quentin", ids_of(project, "Praise")
    served = [each.document for each in serve(project, trainer, 10, "useful")]
    (file := tmp_path / "answers.jsonl").write_text(
        "".join(json.dumps({"id": each.external_id, "labels": ["Praise"]}) + "\n" for each in served)
    )
    record_answers(project, file)
    at_random = sum(each.review.drawn_at_random for each in project.documents.many([each.id for each in served]))
    second = [row | {"annotator": "Zelda", "labels": ["Praise"]} for row in messages(10)]
    add(project, second, treat_as="update")
    project.labels.change(praise, words={"zebra": True, "quartz": False, "order": False})
    said = describe_methods(project, assess(project, retrain(project, trainer)), None)
    assert f"Rubricator {version('rubricator')}" in said and "One coder answered" in said
    assert (
        0 < at_random < 10
        and f"10 came with their labels; {at_random} were drawn at random; {10 - at_random} were chosen by active"
        in said
    )
    assert "1 as evidence for a label, and 2 as no evidence" in said
    assert (
        "On 10 documents with answers by two or more of 2 coders, Krippendorff's alpha was" in said
        and "95% interval" in said
    )
    assert "Quentin" not in said and "Zelda" not in said
    references = said.partition("\nReferences\n")[2].splitlines()
    assert [each.partition(",")[0] for each in references][:3] == ["Bi", "Krippendorff", "Passonneau"]
    assert not any(each.startswith(("Liu", "Reimers")) for each in references)
