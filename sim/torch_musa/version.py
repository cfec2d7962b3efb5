"""The torch_musa release that the simulator imitates."""

import os

_RELEASES = (
    *("2.7.1", "2.9.1", "2.9.1.post1"),
    *("2.11.0", "2.11.0.post1", "2.11.0.post2"),
    *("2.13.0", "2.13.0.post1"),
)

__version__ = os.environ.get("TORCHADA_SIM_VERSION", "").strip() or "2.13.0"
if __version__ not in _RELEASES:
    raise RuntimeError(
        f"TORCHADA_SIM_VERSION must be one of {', '.join(_RELEASES)}, not {__version__!r}"
    )


def _since(release: str) -> bool:
    return _RELEASES.index(__version__) >= _RELEASES.index(release)
