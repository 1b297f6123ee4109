"""Finds, pairs and reads images and masks."""
