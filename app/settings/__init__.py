"""What the app remembers outside any project, and its themes."""
