"""`predict --ray` on a real cluster of two workers, against `predict` in one process."""

import socket
import subprocess
import sys
import time

import pyarrow
import pytest
from corpus import add, messages, write_jsonl
from pyarrow.parquet import write_table
from ray_head import running_head

from rubricator.app.cli import main
from rubricator.core.training.retrain import retrain


def predict(capsys, *arguments):
    with pytest.raises(SystemExit) as ending:
        main(["predict", *map(str, arguments)])
    return ending.value.code, *capsys.readouterr()


@pytest.mark.skipif(sys.platform == "win32", reason="It finds Ray's workers by their titles, which Windows lacks.")
@pytest.mark.slow
def test_two_workers_give_what_one_process_does_even_if_one_is_killed(project, trainer, tmp_path, capsys):
    add(project, messages(20))
    retrain(project, trainer)
    project.labels.change(project.tree().newest_id, name="Lob & Dank")
    files = [tmp_path / "a.parquet", tmp_path / "b.jsonl", tmp_path / "c.jsonl"]
    write_table(pyarrow.Table.from_pylist(messages(700, seed=1)), files[0])
    write_jsonl(files[1], [{"text": "退款 \u2028 late"}, {"text": ""}, {"text": "no id"}])
    write_jsonl(files[2], messages(800, seed=2))
    arguments = [project.folder, *files, "--evidence", 2]
    _, expected, _ = predict(capsys, *arguments)
    assert expected.count("\n") == 1502 and "Lob & Dank" in expected

    with running_head() as head:
        command = [sys.executable, "-c", "from rubricator.app.cli import main; main()", "predict", *arguments]
        command += ["--ray", head.address]
        with (tmp_path / "out").open("wb") as out, (tmp_path / "err").open("wb") as err:
            process = subprocess.Popen(list(map(str, command)), env=head.environment, stdout=out, stderr=err)
        most_workers, killed, deadline = 0, None, time.monotonic() + 240
        try:
            while process.poll() is None and time.monotonic() < deadline:
                most_workers = max(most_workers, len(scorers := head.scorers()))
                if not killed and (killed := next(filter(scorers.get, scorers), None)):
                    killed.kill()
                time.sleep(0.05)
        finally:
            process.kill()
    said = (tmp_path / "err").read_text()
    assert process.wait() == 0, said
    assert killed and most_workers == 2
    assert "Left out: b.jsonl, row 2: no text" in said
    assert (tmp_path / "out").read_bytes().splitlines() == expected.encode().splitlines()


@pytest.mark.parametrize("address", ["local", "auto", "", "127.0.0.1", "127.0.0.1:99999"])
def test_only_an_address_is_taken_so_that_no_cluster_is_ever_started(project, tmp_path, capsys, address):
    code, _, said = predict(capsys, project.folder, write_jsonl(tmp_path / "a.jsonl", messages(1)), "--ray", address)
    assert code == 1 and "HOST:PORT" in said


def test_an_address_where_nothing_listens_is_named(project, tmp_path, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        code, _, said = predict(
            capsys, project.folder, write_jsonl(tmp_path / "a.jsonl", messages(1)), "--ray", address
        )
    assert code == 1 and f"Cannot reach Ray at {address}" in said
