import pytest
from colleagues import label
from corpus import add, ids_of, messages

from rubricator.core.deployment.model_export import export_model
from rubricator.core.domain.labels import MAX_GUIDELINE_LENGTH
from rubricator.core.formats.label_file import read_label_file, write_label_file
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.training.snapshot import snapshot
from rubricator.core.util.errors import RubricatorError

GUIDELINE = '=Use it for kind words.\n\nNot for a refund, "even" a quartz one.'


def test_no_model_reads_a_guideline(project, trainer, tmp_path):
    add(project, messages(10))
    before = snapshot(project, TrainOptions()).digest()
    project.labels.change(*ids_of(project, "Praise"), guideline=GUIDELINE)
    assert snapshot(project, TrainOptions()).digest() == before
    model = retrain(project, trainer)
    export_model(project, tmp_path / "exported")
    files = [*(project.models_folder / model.id).glob("*.json"), *(tmp_path / "exported").glob("*.json")]
    assert files and not any("kind words" in file.read_text(encoding="utf-8") for file in files)


def test_a_codebook_s_other_columns_become_the_guideline(project, tmp_path):
    (tmp_path / "book.csv").write_text(
        "code,label,description,examples,Do not use for\n7,Praise,Kind words,Thanks!,Irony\n"
    )
    project.labels.add_all(read_label_file(tmp_path / "book.csv"), "book.csv")
    praise = project.tree().find(("Praise",))
    assert (praise.description, praise.guideline) == ("Kind words", "Examples: Thanks!\nDo not use for: Irony")


def test_guidelines_export_and_come_back(project, new_project, tmp_path):
    project.labels.change(*ids_of(project, "Praise"), guideline=GUIDELINE)
    write_label_file(project.tree(), tmp_path / "labels.csv")
    assert new_project(labels=read_label_file(tmp_path / "labels.csv")).tree().find(("Praise",)).guideline == GUIDELINE
    with pytest.raises(RubricatorError, match="10,000"):
        project.labels.change(*ids_of(project, "Praise"), guideline="x" * (MAX_GUIDELINE_LENGTH + 1))


def test_guidelines_travel_in_shares_both_ways(new_project, new_team, tmp_path):
    (tmp_path / "book.csv").write_text("label,guideline\nPraise,From the lead\nRefund,\n")
    team = new_team(labels=read_label_file(tmp_path / "book.csv"))
    first = team.colleagues[0]
    assert first.tree().find(("Praise",)).guideline == "From the lead"
    first.labels.change(label(first, "Refund"), guideline=GUIDELINE)
    team.lead.labels.change(label(team.lead, "Praise"), guideline="Changed since")
    team.merge()
    assert [each.guideline for each in team.lead.tree()] == ["Changed since", GUIDELINE]
