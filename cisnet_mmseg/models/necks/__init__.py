"""Necks."""

from .token_pyramid import TokenPyramid

__all__ = ["TokenPyramid"]
