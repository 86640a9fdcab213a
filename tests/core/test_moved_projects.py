import shutil
import sys

import pytest
from corpus import add, contents, ids_of, messages

from rubricator.core.project import Project
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import RubricatorError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows does not let an open database be moved")


def to_another_disk(folder, target):
    shutil.copytree(folder, target)
    shutil.rmtree(folder)


def replaced_by_a_copy(folder, target):
    folder.rename(target)
    shutil.copytree(target, folder)


@pytest.mark.parametrize("move", [to_another_disk, shutil.move, replaced_by_a_copy])
def test_no_edit_is_taken_once_the_database_is_not_the_file_that_was_opened(project, trainer, tmp_path, move):
    add(project, messages(10, labelled=False))
    praise = ids_of(project, "Praise")
    project.review(1, praise)
    before = contents(project)
    move(project.folder, tmp_path / "moved")
    left_behind = sorted(project.folder.rglob("*"))
    for edit in (
        lambda: project.review(2, praise),
        lambda: project.add_label("Other"),
        lambda: project.bulk.add_label([3, 4], min(praise)),
        lambda: add(project, messages(2, seed=1)),
        lambda: retrain(project, trainer),
        project.journal.undo,
        project.back_up_if_due,
    ):
        with pytest.raises(RubricatorError, match="moved, renamed or replaced"):
            edit()
    assert sorted(project.folder.rglob("*")) == left_behind
    project.close()
    with Project.open(tmp_path / "moved") as moved:
        assert contents(moved) == before


def test_a_rename_during_training_leaves_nothing_at_the_old_path(project, trainer, tmp_path):
    add(project, messages(20))

    def rename(_step):
        if not (tmp_path / "moved").exists():
            project.folder.rename(tmp_path / "moved")

    with pytest.raises(RubricatorError, match="moved, renamed or replaced"):
        retrain(project, trainer, progress=rename)
    assert not project.folder.exists()
