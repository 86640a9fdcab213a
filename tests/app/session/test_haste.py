import pytest

from rubricator.app.session.haste import Haste


@pytest.mark.parametrize(
    ("seconds", "corrected", "is_warned"),
    [([0.3] * 20, None, True), ([0.3] * 19 + [600], None, True), ([4] * 40, None, False), ([0.3] * 30, 15, False)],
)
def test_only_a_run_of_unchanged_suggestions_that_nobody_could_read_is_warned_of(
    qapp, monkeypatch, seconds, corrected, is_warned
):
    clock = [0.0]
    monkeypatch.setattr("rubricator.app.session.haste.monotonic", lambda: clock[0])
    haste = Haste(None)
    for at, spent in enumerate(seconds):
        haste.shown()
        clock[0] += spent
        haste.confirmed(
            "The nurse was kind, but I waited for three hours. " * 2, is_unchanged_suggestion=at != corrected
        )
    assert bool(haste.warning) is is_warned
