"""The faults of older releases, as Moore Threads' torchada reports them."""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

import torch

from ..version import _since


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


def bind() -> None:
    """Binds the operators that differ. It comes before those that do not."""
    glue = torch.ops._musa_sim
    for name in ("mul.out", "mul_.Tensor"):
        glue.bind(name, "waits_on_bool")
    if not _since("2.11.0.post2"):
        for name in ("multinomial", "multinomial.out", "log.out"):
            glue.bind(name, "waits")
        glue.bind("log_", "waits_and_lacks_double")
        glue.use_plain_allocator()
    else:
        sys.meta_path.insert(0, _HeuristicsOnImport())
