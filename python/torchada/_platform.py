"""Finds out whose GPU this host has, and loads the MUSA stack if it is Moore Threads'."""

import enum
import functools
import importlib
import os
import sys
import warnings
from typing import Any

import _torchada_boot as boot

from ._errors import TorchadaError


class Platform(enum.Enum):
    CUDA = "cuda"
    MUSA = "musa"
    CPU = "cpu"


_CUDA, _MUSA, _CPU = Platform  # reading a member from its enum is slow


def _mirror_before_start() -> None:
    before = os.environ.get("MUSA_VISIBLE_DEVICES")
    boot.mirror_visible_devices()
    wanted = os.environ.get("MUSA_VISIBLE_DEVICES")
    if wanted != before and "torch_musa" in sys.modules:
        warnings.warn(
            f"CUDA_VISIBLE_DEVICES={wanted} comes too late: torch_musa chose its devices when "
            "torch was imported. Import torchada before torch, use `torchada run`, or set "
            "MUSA_VISIBLE_DEVICES.",
            stacklevel=2,
        )


@functools.cache
def load_musa() -> bool:
    """Imports torch_musa if this is a MUSA host, and says whether it is."""
    switch = os.environ.get("TORCHADA_SIM", "")
    if switch.strip().lower() not in ("", *boot.ON, *boot.OFF):
        raise TorchadaError(f"TORCHADA_SIM must be 1 or 0, not {switch!r}")
    if not boot.expects_musa():
        if boot.forced_platform() == "musa":
            raise TorchadaError(
                f"TORCHADA_PLATFORM is 'musa', but {sys.executable} has no torch_musa. "
                "Install it, or set TORCHADA_SIM=1 to use the simulated card."
            )
        return False
    _mirror_before_start()
    try:
        location = getattr(importlib.import_module("torch_musa").__spec__, "origin", None) or ""
    except ImportError as error:
        if boot.forced_platform() or boot.is_on("TORCHADA_SIM") or boot.is_on("TORCHADA_RUN"):
            raise TorchadaError(f"torch_musa cannot be imported: {error}") from error
        warnings.warn(f"torchada is off, as torch_musa cannot be imported: {error}", stacklevel=2)
        return False
    if boot.is_on("TORCHADA_SIM") and not location.startswith(boot.SIMULATOR):
        raise TorchadaError(
            f"TORCHADA_SIM was set after {location} had been imported; set it before Python starts"
        )
    return True


@functools.cache
def detect_platform() -> Platform:
    if (forced := boot.forced_platform()) in ("cuda", "cpu"):
        return Platform(forced)
    if load_musa():
        return Platform.MUSA
    try:
        import torch
    except ImportError:
        return Platform.CPU
    return Platform.CUDA if torch.cuda.is_available() else Platform.CPU


def is_musa_platform() -> bool:
    return detect_platform() is _MUSA


def is_cuda_platform() -> bool:
    return detect_platform() is _CUDA


def is_cpu_platform() -> bool:
    return detect_platform() is _CPU


def get_platform() -> Platform:
    return detect_platform()


def get_device_name() -> str:
    """The device type: "musa", "cuda" or "cpu". It is not the card's name."""
    return detect_platform().value


def get_torch_device_module() -> Any:
    """torch.musa or torch.cuda."""
    if is_cpu_platform():
        raise RuntimeError("No GPU platform is available: this host has neither MUSA nor CUDA")
    return getattr(importlib.import_module("torch"), get_device_name())


def get_backend() -> Any:
    return get_torch_device_module()
