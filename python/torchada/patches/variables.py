"""CUDA's environment variables, which a script may set as late as its first use of the card."""

import os
import sys
from collections.abc import Callable
from typing import Any

import torch_musa
from _torchada import host

from .changes import Changes
from .registry import patch

_C10D = "torch.distributed.distributed_c10d"


def _translate() -> None:
    major, minor, *_ = [*torch_musa.__version__.split("."), "", ""]
    blocked = os.environ.get("MUSA_LAUNCH_BLOCKING") == "1"
    known = major.isdigit() and minor.isdigit()
    host.translate_variables((int(major), int(minor)) if known else (0, 0))
    if not blocked and os.environ.get("MUSA_LAUNCH_BLOCKING") == "1":
        text = "CUDA_LAUNCH_BLOCKING comes too late: set it before torch is imported"
        host.warn(text, "late-variable")


def _translate_first(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    _translate()
    return original(*args, **kwargs)


@patch("variables", "PYTORCH_CUDA_ALLOC_CONF and the like are copied to MUSA's names.")
def at_start_up(changes: Changes) -> None:
    changes.wrap(torch_musa._MUSAC, "_musa_init", _translate_first)


@patch("NCCL variables", "A new process group reads NCCL's under MCCL's names.", after=_C10D)
def for_each_group(changes: Changes) -> None:
    changes.wrap(sys.modules[_C10D], "_new_process_group_helper", _translate_first)
