"""Released names, now in `rubricator.core.share_file`."""
# ruff: noqa: F401

from rubricator.core.share_file import FORMAT, SHARE_SUFFIX, Entry, Event, Past, is_share
from rubricator.core.share_file import ShareFile as Work
from rubricator.core.share_file import ShareHeader as Head
from rubricator.core.share_file import read_share as read_work
from rubricator.core.share_file import write_share as write_work
