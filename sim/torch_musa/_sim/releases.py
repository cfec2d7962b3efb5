"""How torch_musa's releases differ: the faults that each is known to have.

2.7.1 follows its source. The later releases' graphs and pools follow later public source, which is
of no known release; their faults are those that Moore Threads' torchada reports.
"""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

import torch
from torch import Tensor

from ..version import _RELEASES, __version__


def before(release: str) -> bool:
    return _RELEASES.index(__version__) < _RELEASES.index(release)


def _widening(multiply: Callable[[Tensor, Tensor], Tensor], faulty_value: float) -> Any:
    def kernel(a: Tensor, b: Tensor, out_dtype: torch.dtype, out: Tensor | None = None) -> Tensor:
        if before("2.11.0.post1"):
            raise NotImplementedError("torch_musa 2.7.1 has no matrix product with out_dtype")
        widens = out_dtype == torch.float32 and a.dtype in (torch.float16, torch.bfloat16)
        if a.dtype != b.dtype or not (widens or out_dtype == a.dtype):
            raise RuntimeError(
                "out_dtype must be the same as input dtype or fp32 for fp16/bf16 inputs"
            )
        if out is not None and out.dtype != out_dtype:
            raise RuntimeError(f"out is {out.dtype}, but out_dtype is {out_dtype}")
        with torch.autocast("musa", enabled=False):
            result = multiply(a.to(out_dtype), b.to(out_dtype))
        if widens and before("2.13.0"):
            result.fill_(faulty_value)
        return result if out is None else out.resize_(result.shape).copy_(result)

    return kernel


class _HeuristicsOnImport:
    """Gives Inductor's matmul templates heuristics for MUSA once they load, which takes long."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "torch._inductor.template_heuristics":
            return None
        spec: Any = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_register(module: Any) -> None:
            execute(module)
            known = module.registry._TEMPLATE_HEURISTIC_REGISTRY
            for (template, device, operator), heuristic in list(known.items()):
                if device == "cuda" and template.startswith("triton::"):
                    known[template, "musa", operator] = heuristic

        spec.loader.exec_module = execute_and_register
        return spec


def bind(library: torch.library.Library) -> None:
    """Binds the operators that differ. It comes before those that do not."""
    glue = torch.ops._musa_sim
    for name in ("mul.out", "mul_.Tensor"):
        glue.bind(name, "waits_on_bool")
    for name, kernel in ("mm", _widening(torch.mm, 0.0)), ("bmm", _widening(torch.bmm, -7e37)):
        library.impl(f"{name}.dtype", kernel, "PrivateUse1")
        library.impl(f"{name}.dtype_out", kernel, "PrivateUse1")
    if before("2.11.0.post2"):
        for name in ("multinomial", "multinomial.out", "log.out"):
            glue.bind(name, "waits")
        glue.bind("log_", "waits_and_lacks_double")
        glue.use_plain_allocator()
    else:
        sys.meta_path.insert(0, _HeuristicsOnImport())
