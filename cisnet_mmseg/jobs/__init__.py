"""Runs a model over folders of photos and videos, and writes the answer."""
