"""The settings that the store must know, though higher layers own them."""

from rubricator.core.domain.questions import FIRST_QUESTION

# An erasure must clear these, because they name documents or quote them.
SPOT_CHECK = "spot_check"
TOPICS = "topics"  # the draft of topics
UI_STATE = "place"  # the window's page, filter and queue

ENCODER_CHOSEN = "encoder_chosen"  # a new question starts with the first's
OPEN_QUESTION = "open_question"  # the id of the one that the window last showed
RATING, BEST_RATING, QUOTED_COLUMNS = "rating_column", "best_rating", "quoted_columns"  # as picked in Results

# Each question has its own value of every other setting.
_OF_THE_PROJECT = frozenset(
    (
        *("annotator", "blind", "cache_limit", "day_first", "share_of", OPEN_QUESTION),
        *("cell_edits", "cells_up_to", "indexed_up_to", "keyed_columns", "to_purge"),
        *("erasures", "salt", RATING, BEST_RATING, QUOTED_COLUMNS),
    )
)


def stored_key(key: str, question_id: int) -> str:
    return key if question_id == FIRST_QUESTION or key in _OF_THE_PROJECT else f"{key}@{question_id}"
