"""Settings that higher layers own, and that an erasure must clear because they name documents or quote them."""

SPOT_CHECK = "spot_check"
TOPICS = "topics"  # the draft of topics
UI_STATE = "place"  # the window's page, filter and queue
