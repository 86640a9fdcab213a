from corpus import add, messages
from tiny_encoder import build_encoder

from rubricator.app.dialogs.encoder import EncoderDialog
from rubricator.core.training.retrain import retrain


def test_the_paper_recipe_is_chosen_from_the_menu_and_needs_no_download(person, new_project, offline):
    project = new_project(encoder="makers/absent")
    add(project, messages(1, seed=1, labelled=False) + messages(12))
    person.start(project.folder)
    person.wait(person.bench.notice.retry.isVisible)
    header = person.bench.header
    assert not header.retrain.isEnabled()

    header.menu.popup(header.pos())
    person.wait(lambda: "about" in header.menu.choices["paper"].text())
    assert header.menu.choices["glen"].isChecked()
    for choice in ("lguided", "paper", "cpu"):
        header.menu.choices[choice].trigger()
    header.menu.close()
    person.click(header.retrain)
    person.wait_for_model(1)
    assert person.bench.status.model.text() == "Model 1: LguidedLearn (paper) from 12 examples"
    person.wait(person.shaded)


def test_an_unreadable_script_is_pointed_out_and_another_encoder_takes_over(person, project, trainer, tmp_path):
    add(project, [{"text": "посылка не пришла вовремя"}])
    retrain(project, trainer)
    person.start(project.folder)
    person.wait(lambda: "Cyrillic" in person.bench.notice.message.text())

    def choose(reference):
        person.window.named_actions["encoder"].trigger()
        dialog = person.dialog(EncoderDialog)
        dialog.reference.setText(str(reference))
        person.click(dialog.go)

    before = project.encoder
    choose(tmp_path / "missing")
    person.wait(lambda: "keeps its encoder" in person.bench.notice.message.text())
    assert project.encoder == before
    choose(other := build_encoder(tmp_path / "other", seed=1))
    person.wait_for_model(2)
    assert project.encoder == str(other)
