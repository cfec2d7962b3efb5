"""A simulated torch_musa, which keeps its tensors in host memory.

What it offers has the real package's names, modules, signatures and quirks. It knows no CUDA name
that the real one does not. What belongs to the simulation alone is in `_sim`.
"""

# ruff: noqa: E402, F401, F403


def _autoload() -> None:
    """torch's entry point. It comes first, since torch calls it while the import below runs."""


import os
import sys

import torch

from ._sim import torch_build as _torch_build
from .version import __version__, _since

if not _since("2.9.1"):
    from ._sim.layout import without_versions_file as _without_versions_file

    __path__ = [_without_versions_file()]
    __file__ = os.path.join(__path__[0], "__init__.py")

_torch_build.take_out_cuda()
torch.utils.rename_privateuse1_backend("musa")

from . import _MUSAC
from ._sim import operators as _operators

torch._register_device_module("musa", sys.modules[__name__])
torch.version.musa = _MUSAC._musa_version
_activity = torch._C._profiler.ProfilerActivity
_activity.MUSA = _activity.PrivateUse1
OutOfMemoryError = torch._C.OutOfMemoryError

_operators.bind_all()

from ._sim import collectives as _collectives
from ._sim import parallel as _parallel
from ._sim import sharing as _sharing
from .core import amp, mccl, memory, mudnn
from .core import tensor_types as _tensor_types
from .core import torch_patches as _torch_patches
from .core._lazy_init import (
    MusaError,
    _is_in_bad_fork,
    _lazy_call,
    _lazy_init,
    check_error,
    is_initialized,
    musart,
)
from .core.amp.common import amp_definitely_not_available, get_amp_supported_dtype
from .core.device import Device as device
from .core.device import DeviceOf as device_of
from .core.device import (
    _DeviceGuard,
    _exchange_device,
    _maybe_exchange_device,
    can_device_access_peer,
    current_device,
    device_count,
    get_arch_list,
    get_device_capability,
    get_device_name,
    get_device_properties,
    is_available,
    is_bf16_supported,
    is_tf32_supported,
    set_device,
    synchronize,
)
from .core.memory import *
from .core.module_attrs import set_module_attributes
from .core.random import *
from .core.random import fork_rng
from .core.reductions import init_reductions
from .core.serialization import register_deserialization
from .core.storage import set_storage_attributes
from .core.stream import (
    Event,
    ExternalStream,
    Stream,
    StreamContext,
    _set_stream_by_id,
    current_stream,
    default_stream,
    set_stream,
    stream,
)
from .core.tensor_attrs import set_torch_attributes
from .musa_graph import *
from .utils import *

# The real package patches these, so they are loaded before any adapter is.
# isort: split
import torch._inductor.ir
import torch.distributed.fsdp

from ._dynamo import MusaInterface
from ._inductor import _init_inductor_backend_registration
from ._inductor import register_when_needed as _register_inductor
from .core import sharding as _sharding

if _since("2.9.1"):
    from .core import musa as _backend

    torch.backends.musa = _backend
if _since("2.9.1.post1"):
    from .core.stream import get_stream_from_external
if _since("2.11.0.post2"):
    from .core.device import get_gencode_flags, get_sync_debug_mode, set_sync_debug_mode

    AcceleratorError = torch._C.AcceleratorError

    def __getattr__(name: str) -> bool:
        if name != "_initialized":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return sys.modules[f"{__name__}.core._lazy_init"]._initialized

else:
    # It is copied here once, and so stays False for good.
    from .core._lazy_init import _initialized
if _since("2.13.0"):
    from .core.device import _is_compiled


def _sleep(cycles: int) -> None:
    _MUSAC._musa_sleep(cycles)


def ipc_collect() -> None:
    _lazy_init()
    _sharing.collect()


def overwrite_cuda_api() -> None:
    torch.cuda._lazy_init = _lazy_init
    torch.cuda._lazy_call = _lazy_call


torch.random.fork_rng = fork_rng
torch.backends.mudnn = mudnn
amp.common._hook_autocast_common()
register_deserialization()
_torch_patches.apply()
set_torch_attributes()
set_module_attributes()
set_storage_attributes()
init_reductions()
globals().update(_tensor_types.make_all())
_collectives.register()
_parallel.register()
_sharding.apply()
_register_inductor()
overwrite_cuda_api()
