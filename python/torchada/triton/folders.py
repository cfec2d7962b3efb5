"""Where tables are kept. `import torchada` runs this on MUSA, so it loads little else.

A base folder has SGLang's layout, configs/triton_<x>_<y>_<z>/<table>.json. vLLM is given one of
the release folders.
"""

import os
import re
import stat
import zlib
from importlib.util import find_spec

from .. import _C

SGLANG_VARIABLE = "SGLANG_MOE_CONFIG_DIR"
VLLM_VARIABLE = "VLLM_TUNED_CONFIG_FOLDER"
SHIPPED_RECIPE = os.path.join(os.path.dirname(__file__), "autotune/fused_moe/shipped.json")
STAMP = ".stamp"


def installed_triton_version() -> str | None:
    """The release in triton.__version__, as "3.2.0", read with no import of Triton."""
    spec = find_spec("triton")
    if spec is None or spec.origin is None:
        return None
    try:
        with open(spec.origin, "rb") as source:
            match = re.search(rb"__version__ *= *['\"](\d+(?:\.\d+)*)", source.read())
    except OSError:
        return None
    return match[1].decode() if match else None


def release_folder(base: str, release: str) -> str:
    return os.path.join(base, "configs", "triton_" + release.replace(".", "_"))


def releases(base: str, first: str | None = None) -> list[str]:
    """The Triton releases that have a folder, in order of look-up: `first`, then newest first."""
    try:
        with os.scandir(os.path.join(base, "configs")) as entries:
            names = [entry.name.split("_") for entry in entries if entry.is_dir()]
    except OSError:
        return []
    found = [
        ".".join(parts)
        for prefix, *parts in names
        if prefix == "triton" and parts and all(part.isdecimal() for part in parts)
    ]
    return sorted(found, key=lambda r: (r == first, *map(int, r.split("."))), reverse=True)


def fingerprint(base: str) -> bytes:
    """Changes when the shipped recipe does, or a table comes or goes."""
    with open(SHIPPED_RECIPE, "rb") as recipe:
        checksum = zlib.crc32(recipe.read())
    for release in releases(base):
        names = sorted(os.listdir(release_folder(base, release)))
        checksum = zlib.crc32(os.fsencode("/".join([release, *names])), checksum)
    return b"%08x\n" % checksum


def is_current(base: str) -> bool:
    try:
        with open(os.path.join(base, STAMP), "rb") as stamp:
            return stamp.read() == fingerprint(base)
    except OSError:
        return False


def _prepared(base: str) -> str:
    if not is_current(base):
        from .cache import fill

        try:
            fill(base)
        except OSError:
            # A cache that was whole once, as in a read-only image, may hold the user's tables.
            if not (os.path.exists(os.path.join(base, STAMP)) and releases(base)):
                raise
    return base


def _cache() -> str:
    return os.path.abspath(_C.cache_folder())


def _temporary_cache() -> str:
    import tempfile

    path = os.path.join(tempfile.gettempdir(), f"torchada-{os.geteuid()}")
    os.makedirs(path, mode=0o700, exist_ok=True)
    status = os.lstat(path)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o022:
        raise PermissionError(f"others can write to {path}")
    return path


def default_base() -> str:
    """The base folder in the user's cache, with the shipped tables in it."""
    causes = []
    for place in (_cache, _temporary_cache):
        try:
            return _prepared(os.path.join(place(), "moe"))
        except OSError as error:
            causes.append(str(error))
    raise OSError(
        f"torchada has nowhere to keep its MoE tables ({'; '.join(causes)}); "
        "set TORCHADA_CACHE_DIR to a writable folder"
    )


def current_base() -> str:
    """The base folder that the look-up reads and the tuner writes."""
    return os.environ.get(SGLANG_VARIABLE) or default_base()


def missing_variables() -> dict[str, str]:
    """Values for those of the frameworks' two variables that are unset."""
    missing = [name for name in (SGLANG_VARIABLE, VLLM_VARIABLE) if name not in os.environ]
    if not missing:
        return {}
    try:
        base = default_base()
    except OSError as error:
        import logging

        # Not a warning, which a filter could turn into a failed import.
        logging.getLogger(__name__).warning("%s", error)
        return {}
    found = releases(base)
    if len(found) > 1:
        found = releases(base, installed_triton_version())
    values = {SGLANG_VARIABLE: base, VLLM_VARIABLE: release_folder(base, found[0])}
    return {name: values[name] for name in missing}
