"""Tells a test whether compiled kernels ran."""

from . import commands


def count() -> int:
    """How many kernels that mcc compiled have run in this process."""
    return commands.count("kernel")
