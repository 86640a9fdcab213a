"""Files that ship with the app."""

from pathlib import Path

RESOURCES = Path(__file__).parent
