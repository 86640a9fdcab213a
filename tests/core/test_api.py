import re
import subprocess
import sys
from pathlib import Path

import pytest
from corpus import messages

from rubricator.core import api

PAGE = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")


def test_the_page_lists_exactly_the_declared_names():
    tables = re.findall(r"^\| Name \|.*?\n\n", PAGE, re.MULTILINE | re.DOTALL)
    assert sorted(re.findall(r"^\| `(\w+)`", "".join(tables), re.MULTILINE)) == sorted(api.__all__)


@pytest.mark.slow
def test_the_example_on_the_page_runs_without_qt_or_torch(tmp_path, encoder_folder):
    rows = "".join(f"{row['text']},{row['labels'][0]}\n" for row in messages(10))
    (tmp_path / "labelled.csv").write_text(f"text,label\n{rows}")
    example = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
    script = example.replace('"tickets"', f'"tickets", encoder={str(encoder_folder)!r}')
    script += "import sys; assert not {'torch', 'PySide6'} & sys.modules.keys()"
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert "suggested_labels" in (tmp_path / "out.csv").read_text(encoding="utf-8")
