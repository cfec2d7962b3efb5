"""The collective communication library."""

__all__ = ["version"]


def version() -> tuple[int, int, int]:
    """The simulator's collectives are no release of MCCL, so every version check fails."""
    return (0, 0, 0)
