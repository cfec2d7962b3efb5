"""Rotary position embedding. The kernel is in csrc/, and is built at the first call."""

import torch
from torch import Tensor

_library = torch.library.Library("torchada", "FRAGMENT")
_library.define(
    "apply_rope_inplace(Tensor(a!) query, Tensor(b!) key, Tensor cos_sin_cache, Tensor positions, "
    "bool is_neox, int rope_dimension) -> ()"
)
_operator = torch.ops.torchada.apply_rope_inplace.default


def _build_and_call(query: Tensor, *rest: object) -> None:
    """Serves every device that has no kernel of its own, and so MUSA until the build."""
    if not getattr(query, "is_musa", False):
        raise RuntimeError(f"apply_rope_inplace needs MUSA tensors, but query is on {query.device}")
    from ._cpp_ops import load_cpp_ops

    load_cpp_ops()
    if not _operator.has_kernel_for_dispatch_key(torch.DispatchKey.PrivateUse1):
        raise RuntimeError(
            "apply_rope_inplace needs torchada's C++ operators, which did not build; "
            "an earlier warning has the compiler's output"
        )
    _operator(query, *rest)


_library.impl("apply_rope_inplace", _build_and_call, "CompositeExplicitAutograd")
# With this, torch.compile can trace a call.
_library.impl("apply_rope_inplace", lambda *args: None, "Meta")


def apply_rope_inplace(
    query: Tensor,
    key: Tensor,
    cos_sin_cache: Tensor,
    positions: Tensor,
    *,
    is_neox: bool,
    rope_dim: int = 0,
) -> None:
    """Rotates `query` and `key`, each [tokens, heads, dim], by their tokens' `positions`.

    A row of `cos_sin_cache` holds a position's cosines, then its sines. Element i pairs with
    i + dim/2 if `is_neox`, and else with its neighbour. `rope_dim` is 0 or the cache's width.
    """
    _operator(query, key, cos_sin_cache, positions, is_neox, rope_dim or cos_sin_cache.size(-1))
