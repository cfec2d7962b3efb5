"""The torch_musa release that the simulator imitates."""

import os

_RELEASES = ("2.7.1", "2.11.0.post1", "2.11.0.post2", "2.13.0")

__version__ = os.environ.get("TORCHADA_SIM_VERSION", "").strip() or _RELEASES[-1]
if __version__ not in _RELEASES:
    raise RuntimeError(
        f"TORCHADA_SIM_VERSION must be one of {', '.join(_RELEASES)}, not {__version__!r}"
    )
