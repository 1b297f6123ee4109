"""The papers' modules, one a file."""
