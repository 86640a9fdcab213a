"""The project's database. All SQL stays here, and rows never leave."""
