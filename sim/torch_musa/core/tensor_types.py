"""torch.musa.FloatTensor and its kin, which the real package makes in C++."""

from typing import Any

import torch

_KINDS = ("BFloat16", "Bool", "Byte", "Char", "Double", "Float", "Half", "Int", "Long", "Short")


class tensortype(type):
    dtype: torch.dtype
    on_cpu: Any

    def __call__(cls, *args: Any, device: Any = None) -> torch.Tensor:
        return cls.on_cpu(*args).musa(device)

    def __instancecheck__(cls, value: object) -> bool:
        tensor: Any = value
        return isinstance(value, torch.Tensor) and tensor.is_musa and tensor.dtype == cls.dtype


def make_all() -> dict[str, type]:
    types: dict[str, type] = {}
    for name in (f"{kind}Tensor" for kind in _KINDS):
        on_cpu = getattr(torch, name)
        members = {"on_cpu": on_cpu, "dtype": on_cpu.dtype, "layout": torch.strided}
        # Tensor.type() reads a type's full C name.
        types[name] = tensortype(f"torch.musa.{name}", (), members)
    return types
