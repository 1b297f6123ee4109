"""Scores whole sets of maps."""
