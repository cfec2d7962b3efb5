"""Which CUDA this is, for code that is told that it is CUDA. The table is in src/identity."""

import ctypes
import functools
from typing import Any, NamedTuple

import torch

import torch_musa
from _torchada import host

from .. import _C
from .._errors import TorchadaError
from .by_caller import by_caller, caller_has
from .changes import Changes
from .facade import bind
from .registry import patch

# Fields that torch_musa has only from 2.11.0.post2, and their numbers in musaDeviceAttr.
_ATTRIBUTES = {
    "max_threads_per_block": 1,
    "shared_memory_per_block": 8,
    "clock_rate": 13,
    "pci_bus_id": 33,
    "pci_device_id": 34,
    "memory_clock_rate": 36,
    "memory_bus_width": 37,
    "L2_cache_size": 38,
    "max_threads_per_multi_processor": 39,
    "pci_domain_id": 50,
    "shared_memory_per_multiprocessor": 81,
    "regs_per_multiprocessor": 82,
    "shared_memory_per_block_optin": 97,
}


class Identity(NamedTuple):
    cuda: tuple[int, int]
    capability: tuple[int, int]
    cudnn: int
    nccl: int


def _identity(major: int = 0, minor: int = 0) -> Identity:
    try:
        return Identity(*_C.identity_of(major, minor))
    except ValueError as error:
        raise TorchadaError(str(error)) from None


@functools.cache
def _attribute(name: str, index: int) -> int:
    value = ctypes.c_int()
    runtime = ctypes.CDLL("libcudart.so")
    if runtime.musaDeviceGetAttribute(ctypes.byref(value), _ATTRIBUTES[name], index):
        runtime.musaGetLastError()
        raise AttributeError(f"MUSA's runtime does not give a card's {name}")
    return value.value


class CudaDeviceProperties:
    """The card's own properties, but for the capability and the warp."""

    warp_size = 32

    def __init__(self, card: Any, index: int) -> None:
        self._card, self._index = card, index
        self.major, self.minor = _identity(card.major, card.minor).capability

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if hasattr(self._card, name) or name not in (*_ATTRIBUTES, "gcnArchName"):
            return getattr(self._card, name)
        return self._card.name if name == "gcnArchName" else _attribute(name, self._index)

    def __dir__(self) -> list[str]:
        own = [name for name in dir(self._card) if not name.startswith("_")]
        return sorted({*own, *_ATTRIBUTES, "gcnArchName", "warp_size"})

    def __repr__(self) -> str:
        return (
            f"_CudaDeviceProperties(name={self.name!r}, major={self.major}, minor={self.minor}, "
            f"total_memory={self.total_memory >> 20}MB, "
            f"multi_processor_count={self.multi_processor_count})"
        )


@functools.cache
def _properties_of(index: int) -> CudaDeviceProperties:
    return CudaDeviceProperties(torch_musa.get_device_properties(index), index)


def _properties(device: Any = None) -> CudaDeviceProperties:
    return _properties_of(torch.cuda._get_device_index(device, optional=True))


def _capability(device: Any = None) -> tuple[int, int]:
    card = _properties(device)
    return card.major, card.minor


def _arch_numbers() -> list[str]:
    """From the targets of torch_musa's build, which it gives without starting the card."""
    targets = [divmod(int(target.removeprefix("mp_")), 10) for target in torch_musa.get_arch_list()]
    return sorted({"{}{}".format(*_identity(*target).capability) for target in targets}, key=int)


def _gencode_flags() -> str:
    return " ".join(f"-gencode compute=compute_{n},code=sm_{n}" for n in _arch_numbers())


def _nccl_version() -> tuple[int, int, int]:
    major, rest = divmod(_identity().nccl, 10000)
    return major, *divmod(rest, 100)


def cuda_version() -> str:
    return "{}.{}".format(*_identity().cuda)


def _version_attribute(name: str) -> str | None:
    if name != "cuda":
        raise AttributeError(f"module 'torch.version' has no attribute {name!r}")
    return cuda_version() if caller_has(_C.TOLD_RELEASE) else None


@patch("identity", "Under `torchada run`, code sees one NVIDIA capability and one CUDA version.")
def identity(changes: Changes) -> None:
    if not host.is_on("TORCHADA_RUN"):
        return
    cudnn_version = _identity().cudnn
    changes.on_undo(_properties_of.cache_clear)
    for name, answer in (
        ("get_device_properties", _properties),
        ("get_device_capability", _capability),
        ("get_arch_list", lambda: [f"sm_{number}" for number in _arch_numbers()]),
        ("get_gencode_flags", _gencode_flags),
    ):
        bind(changes, name, by_caller(changes, answer, getattr(torch.cuda, name)))
    cudnn = torch.backends.cudnn.m  # the module behind the object that stands in for it
    changes.set(cudnn, "version", by_caller(changes, lambda: cudnn_version, cudnn.version))
    changes.set(cudnn, "is_available", by_caller(changes, lambda: True, cudnn.is_available))
    nccl = torch.cuda.nccl
    changes.rebind(nccl, "version", by_caller(changes, _nccl_version, nccl.version))
    if torch.version.cuda is None:
        changes.on_undo(functools.partial(setattr, torch.version, "cuda", None))
        del torch.version.cuda
        changes.set(torch.version, "__getattr__", _version_attribute)
