import openpyxl
import pytest
from corpus import add, messages
from survey_tables import write_table

ROWS = [["text"], ["The ferry left before the stated time"]]


def writing_commands(target):
    yield "export", "PROJECT", target, "--format", "csv"
    yield "export", "PROJECT", target, "--format", "csv", "--original"
    yield "hand-back", "PROJECT", target
    if target.suffix == ".csv":
        yield "results", "PROJECT", "--to", target
        yield "labels", "PROJECT", "export", target
    if target.suffix != ".csv":
        yield "report", "PROJECT", target


def assert_refused(command, project, target, cause):
    before = target.read_bytes()
    for arguments in writing_commands(target):
        code, _, said = command(*(project.folder if each == "PROJECT" else each for each in arguments))
        assert code and cause in said and target.read_bytes() == before, arguments


@pytest.mark.parametrize("how", ["as a table", "in a folder", "as labels", "and then moved", "and then edited"])
def test_nothing_is_written_over_an_imported_file(command, project, tmp_path, how):
    (tmp_path / "in").mkdir()
    source = write_table(tmp_path / "in" / "answers.csv", [["label"], ["Piers"]] if how == "as labels" else ROWS)
    if how == "as labels":
        assert command("labels", project.folder, "import", source)[0] == 0
    else:
        assert command("import", project.folder, source.parent if how == "in a folder" else source)[0] == 0
    if how == "and then moved":
        source = source.rename(tmp_path / "moved.csv")
    if how == "and then edited":
        write_table(source, [*ROWS, ["More"]])
    assert_refused(command, project, source, "was imported")


@pytest.mark.parametrize("inside", ["project.db", "backups/auto.db", "models/1/head.onnx"])
def test_nothing_is_written_over_a_file_of_any_project(command, project, new_project, inside):
    add(project, messages(1))
    (target := new_project().folder / inside).parent.mkdir(parents=True, exist_ok=True)
    target.touch()
    assert_refused(command, project, target, "belongs to the project")


def test_an_earlier_export_is_replaced_but_a_workbook_of_several_sheets_is_not(command, project, tmp_path):
    add(project, messages(1))
    target = project.folder / "answers.xlsx"
    assert [command("export", project.folder, target, "--original")[0] for _ in range(2)] == [0, 0]
    (book := openpyxl.load_workbook(target)).create_sheet("My pivot")
    book.save(target)
    assert "2 sheets" in command("results", project.folder, "--to", target)[2]
    assert len(openpyxl.load_workbook(target).sheetnames) == 2
