"""A model's description of itself, and the shipped weights and configs by name."""
