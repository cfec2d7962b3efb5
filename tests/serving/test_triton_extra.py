"""triton.language.extra.cuda, on a real Triton that is made to look like MUSA's."""

from support import SIM, python, write

KERNELS = """
    import triton
    import triton.language as tl

    @triton.jit
    def kernel(out, USE_PDL: tl.constexpr):
        if USE_PDL:
            tl.extra.cuda.gdc_wait()
            tl.extra.cuda.gdc_launch_dependents()
        tl.store(out, 1)
"""

CODE = """
    import sys, traceback, types
    import pytest, torchada, triton.language as tl
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource, compile

    def lowered(use_pdl):
        from kernels import kernel
        return compile(
            ASTSource(kernel, {"out": "*i32", "USE_PDL": "constexpr"}, {"USE_PDL": use_pdl}),
            GPUTarget("cuda", 80, 32),
        ).asm["ttir"]

    torchada.undo_patches()
    name = "triton.language.extra"
    nvidia = vars(tl.extra).pop("cuda")
    del sys.modules[f"{name}.cuda.libdevice"]
    sys.modules[f"{name}.cuda"] = None
    with pytest.raises(ImportError):
        from triton.language.extra import cuda

    torchada.apply_patches()
    from triton.language.extra.cuda import gdc_launch_dependents
    with pytest.raises(NotImplementedError, match="gdc_launch_dependents has no counterpart"):
        gdc_launch_dependents()

    torchada.undo_patches()
    tl.extra.musa = musa = types.ModuleType(f"{name}.musa")
    vars(musa).update({k: v for k, v in vars(nvidia).items() if not k.startswith(("__", "gdc"))})
    sys.modules[f"{name}.musa.libdevice"] = musa.libdevice
    torchada.apply_patches()
    from triton.language.extra.cuda.libdevice import tanh
    assert tl.extra.cuda is musa and tanh is musa.libdevice.tanh
    assert "tt.store" in lowered(False)
    with pytest.raises(Exception) as failure:
        lowered(True)
    report = "".join(traceback.format_exception(failure.value))
    assert "tl.extra.cuda.gdc_wait has no counterpart on MUSA" in report, report
    print("checked")
"""


def test_a_kernel_may_name_it_and_fails_only_if_it_calls_what_musa_lacks(tmp_path):
    write(tmp_path / "kernels.py", KERNELS)
    env = SIM | {"TRITON_CACHE_DIR": tmp_path, "TRITON_INTERPRET": "0"}
    assert python(CODE, env=env, cwd=tmp_path).stdout == "checked\n"
