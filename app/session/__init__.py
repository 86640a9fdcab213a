"""The controllers of an open project. They use no widget, so they run and are tested without a window."""
