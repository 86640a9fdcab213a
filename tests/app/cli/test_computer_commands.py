import shlex
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest

from rubricator.core.training.retrain import retrain


def test_doctor_asks_the_real_trainer(as_json, monkeypatch):
    monkeypatch.setattr("rubricator.core.util.gpu.find_card", lambda: None)
    found = as_json("doctor")
    assert found["training"] == {"device": "cpu", "reason": "no NVIDIA GPU was found"}
    assert "needs no GPU" in found["advice"]


def test_a_command_says_once_why_it_left_the_gpu(command, project, trainer, simulated_gpu, tmp_path):
    retrain(project, trainer)
    simulated_gpu.has_libraries = False
    (file := tmp_path / "new.csv").write_text("text\nmy refund\n")
    code, out, err = command("predict", project.folder, file)
    assert (code, len(out.splitlines())) == (0, 1)
    assert err.count("runs on the CPU") == 1 and "rubricator doctor" in err


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has this kind of menu.")
def test_the_launcher_is_added_and_removed(as_json, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "executable", '/my "100%" env/python')
    entry = Path(as_json("launcher")["entry"])
    (parsed := ConfigParser(interpolation=None)).read(entry)
    fields = parsed["Desktop Entry"]
    words = shlex.split(fields["Exec"].replace("\\\\", "\\").replace("%%", "%"))
    assert words == [sys.executable, "-P", "-m", "rubricator.app.launch", "%f"]
    assert Path(fields["Icon"]).is_file()
    assert fields["MimeType"].rstrip(";") in (tmp_path / "mime/packages/rubricator.xml").read_text()
    as_json("launcher", "--remove")
    assert not entry.exists()
