import pytest

from rubricator.app.wording.remedies import for_terminal, for_window
from rubricator.core.util.errors import Message, Remedy, RubricatorError


@pytest.mark.parametrize("remedy", Remedy)
def test_the_window_names_no_flag_and_the_command_line_no_control(remedy):
    for problem in (RubricatorError("Do this.", remedy=remedy), Message("Do this.", remedy)):
        window, terminal = for_window(problem), for_terminal(problem)
        assert window.startswith("Do this (") and "--" not in window and "rubricator" not in window
        assert terminal.startswith(("Do this (--", "Do this (`rubricator "))


def test_a_user_s_words_that_look_like_a_flag_are_left_alone():
    assert for_window(RubricatorError("There is no column '--text'.")) == "There is no column '--text'."
