"""Every public name of a released `core` is still there, and still takes the same arguments."""

import inspect
import pkgutil
from pathlib import Path

import pytest

LISTS = sorted((Path(__file__).parent / "releases").glob("names-*.txt"))


def released(listing):
    """A line is `module:name`, and for a function its parameters in brackets."""
    for line in listing.read_text(encoding="utf-8").splitlines():
        name, _, parameters = line.removesuffix(")").partition("(")
        yield f"rubricator.{name}", parameters.split()


@pytest.mark.parametrize("listing", LISTS, ids=lambda path: path.stem)
def test_released_names_and_their_parameters_remain(listing):
    for name, parameters in released(listing):
        found = pkgutil.resolve_name(name)
        if not parameters:
            continue
        today = inspect.signature(found).parameters
        positional = [each for each in parameters if not each.startswith("*")]
        assert list(today)[: len(positional)] == positional, name
        assert {each.lstrip("*") for each in parameters} <= today.keys(), name
        added = [each for each in today.values() if each.name not in parameters and f"*{each.name}" not in parameters]
        assert all(each.default is not each.empty for each in added), name
