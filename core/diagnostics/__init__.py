"""Checking this computer, and checking a project for damage."""
