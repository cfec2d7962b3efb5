"""Building extensions."""

from .changes import Changes
from .registry import patch

_BUILDER = "torch.utils.cpp_extension"


@patch("extensions", "CUDA sources are ported as they are compiled, for mcc", after=_BUILDER)
def _extensions(changes: Changes) -> None:
    import torch.utils.cpp_extension as builder

    from ..utils import _driver, _jit, _rules, _setuptools
    from ..utils import cpp_extension as ours

    changes.set(builder, "CUDA_HOME", ours.CUDA_HOME)
    for name in ("CUDAExtension", "include_paths", "library_paths"):
        changes.forward(getattr(builder, name), getattr(ours, name))
        changes.set(builder, name, getattr(ours, name))

    changes.wrap(builder.BuildExtension, "finalize_options", _setuptools.finalize_options)
    changes.set(builder.BuildExtension, "build_extensions", _setuptools.build_extensions)
    changes.set(builder.BuildExtension, "get_mapping_rule", _rules.get_mapping_rule)

    # `load` and `load_inline` stay torch's own, with this release's signatures.
    changes.set(builder, "_jit_compile", _jit.compile_and_load)
    changes.set(builder, "_maybe_write", _driver.write_if_changed)
    # use_pch=True would write a precompiled header into the installed torch.
    changes.set(builder, "_check_and_build_extension_h_precompiler_headers", lambda *_, **__: None)
