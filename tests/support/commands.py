"""Running the commands in this process."""

import json

import pytest

from rubricator.app.cli import main


@pytest.fixture
def command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def as_json(command):
    def run(*arguments):
        code, out, err = command(*arguments, "--json")
        assert code == 0, err
        return json.loads(out)

    return run
