"""The allocator's variables. Keys that tune a card's allocator are checked, and change nothing."""

import os
import re

from ..version import _since

_KEYS = {
    *("max_split_size_mb", "garbage_collection_threshold", "roundup_power2_divisions"),
    *("expandable_segments", "backend", "cpu", "release_lock_on_musamalloc"),
    *("pinned_use_musa_host_register", "pinned_num_register_threads"),
    "pinned_use_background_threads",
}
if _since("2.9.1"):
    _KEYS |= {"max_non_split_rounding_mb", "graph_capture_record_stream_reuse"}
if _since("2.11.0.post2"):
    _KEYS |= {"pinned_reserve_segment_size_mb", "per_process_memory_fraction"}
else:
    _KEYS |= {"release_lock_on_cudamalloc", "pinned_use_cuda_host_register"}
if _since("2.13.0"):
    _KEYS |= {"large_segment_size_mb", "pinned_max_round_threshold_mb", "pinned_max_cached_size_mb"}
_BACKENDS = ("native", "unified", *["musaMallocAsync"] * _since("2.11.0.post2"))

current = ""


def apply(text: str) -> dict[str, str]:
    """Makes such text as "a:1,b:[2:3,4:5]" the settings, and returns them by key."""
    global current
    refusal = ValueError if _since("2.11.0.post2") else RuntimeError
    found = {}
    for option in re.findall(r"(?:[^,\[]|\[.*?\])+", text.replace(" ", "")):
        key, _, value = option.partition(":")
        if key not in _KEYS and _since("2.11.0.post2"):
            raise ValueError(f"Unrecognized key '{key}' in MUSA allocator config.")
        if key not in _KEYS:
            raise RuntimeError(f"Unrecognized CachingAllocator option: {key}")
        if not value or (key == "backend" and value not in _BACKENDS):
            raise refusal(f"The MUSA allocator's {key} cannot be {value!r}")
        found[key] = value
    current = text
    return found


def from_environment() -> dict[str, str]:
    text = os.environ.get("PYTORCH_MUSA_ALLOC_CONF")
    if text is None and _since("2.11.0.post2"):
        text = os.environ.get("PYTORCH_ALLOC_CONF")
    return apply(text or "")
