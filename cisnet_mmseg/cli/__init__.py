"""The ``cisnet`` command, one module a subcommand.

Only the subcommands that run a model import torch, and only once their arguments are parsed.
"""
