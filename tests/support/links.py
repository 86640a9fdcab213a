"""Symbolic links, where the system has them."""

from contextlib import suppress

import pytest


def link_or_skip(link, target):
    with suppress(OSError):
        link.symlink_to(target)
    if not link.is_symlink():
        pytest.skip("Wine 8 makes no symbolic links, and Windows makes them only in developer mode.")
