"""Only what needs action is above a note."""

import pytest

from support import SIM, TORCHADA, run


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("import cupy", "error"),
        ("importlib.import_module('cupy')", "error"),
        ("from numba import jit, cuda", "error"),
        ("if __name__ == '__main__':\n    import cupy", "error"),
        ("if torch.cuda.is_available(): import cupy", "error"),
        ("if not use_cuda:\n    pass\nelse:\n    import cupy", "error"),
        ("try:\n    import cupy\nexcept ImportError:\n    raise SystemExit('no')", "error"),
        ("try:\n    import cupy\nexcept KeyboardInterrupt:\n    pass", "error"),
        ("try:\n    import cupy\nfinally:\n    pass", "error"),
        ("try: pass\nexcept ImportError: pass\nimport cupy", "error"),
        ("pipe.enable_xformers_memory_efficient_attention()", "note"),
        ("def main():\n    import cupy", "warning"),
        ("try:\n    import a\nexcept ImportError:\n    import cupy", "warning"),
        ("import cupy, torch_musa", "warning"),
        ("import transformer_engine.pytorch", "warning"),
        ("load(attn_implementation='flash_attention_2')", "note"),
        ("Session(a, providers=['CUDAExecutionProvider'])", "warning"),
        ("try:\n    import cupy\nexcept KeyError: raise\nexcept (A, ImportError): pass", "note"),
        ("try:\n    import cupy\nexcept:\n    def f(): raise A", "note"),
        ("with suppress(ImportError):\n    import cupy", "note"),
        ("if is_cupy_available():\n    import cupy", "note"),
        ("if torch.cuda.is_available() and args.fast:\n    import cupy", "note"),
        ("import bitsandbytes", "note"),
    ],
)
def test_an_import_counts_by_whether_it_must_run(found, text, level):
    findings = [each for each in found({"a.py": text}) if "cuda-available" not in each]
    assert [each.split()[1] for each in findings] == [level]


@pytest.mark.parametrize(
    ("opening", "level"),
    [
        ("#ifdef HOPPER", "warning"),
        ("#if defined(HOPPER) && __CUDA_ARCH__ >= 800", "warning"),
        ("#ifndef HOPPER\n#else", "warning"),
        ("#ifndef K_CUH\n#define K_CUH", "error"),
        ("#ifdef HOPPER\n#else", "error"),
        ("#if defined(HOPPER) || __CUDA_ARCH__ >= 800", "error"),
        ("#ifdef __cplusplus", "error"),
        ("#ifdef USE_ROCM", "note"),
    ],
)
def test_ptx_counts_by_whether_the_project_must_turn_it_on(found, opening, level):
    trap = '__device__ void f() { asm("wgmma.fence.sync.aligned;"); }'
    findings = found({"k.cu": f"{opening}\n{trap}\n#endif\n{trap}\n"})
    assert [each.split()[1:] for each in findings] == [[level, "ptx"], ["error", "ptx"]]


def test_a_file_counts_by_its_part_in_the_project(found):
    names = ["examples/a", "pkg/a/b", "pkg/core", "pkg/extra", "pkg/used", "test_a", "tests/a"]
    project = {f"{name}.py": "import cupy\n" for name in names} | {
        "pkg/__init__.py": "from .a import b\ntry:\n    from . import extra\nexcept: pass\n",
        "pkg/a/__init__.py": "from ..core import *\ndef f():\n    import cupy\n",
        "pkg/jit.cu": "CUtensorMap m;",
        "train.py": "import pkg.used\n",
    }
    assert [each.removesuffix(" nvidia-package") for each in found(project)] == [
        "examples/a.py:1 warning",
        "pkg/a/__init__.py:3 note",
        "pkg/a/b.py:1 error",
        "pkg/core.py:1 error",
        "pkg/extra.py:1 warning",
        "pkg/jit.cu:1 warning no-counterpart",
        "pkg/used.py:1 error",
        "test_a.py:1 note",
        "tests/a.py:1 note",
    ]
    assert "pkg/jit.cu:1 error no-counterpart" in found({"setup.py": ""})


def test_a_copy_of_cutlass_has_code_for_every_card(found):
    project = {"setup.py": "", "csrc/cutlass/tma.hpp": "CUtensorMap m;"}
    assert found(project) == ["csrc/cutlass/tma.hpp:1 warning no-counterpart"]


def test_a_package_may_be_the_folder_that_is_checked(cli, files):
    files({"pkg/__init__.py": "import pkg.a", "pkg/a.py": "import cupy", "pkg/cupy.py": ""})
    assert b"pkg/a.py:1:8: error" in cli("check", "pkg", status=1).stdout


def test_a_folder_of_tests_alone_is_judged_as_code(found):
    assert found({"test_a.py": "import cupy"}) == ["test_a.py:1 error nvidia-package"]


def test_the_projects_own_package_is_not_nvidias(found):
    assert found({"src/apex/__init__.py": "", "cudnn.py": "", "a.py": "import apex.b, cudnn"}) == []


def test_a_card_narrows_the_verdict(found):
    project = {
        "a.py": "import flash_attn_interface\nx.to(torch.float8_e4m3fn)",
        "k.cu": "int lanes = warpSize;\n#if __CUDA_ARCH__ >= 890\nCUtensorMap m;\n#endif\n",
    }
    assert found(project, "--card", "MTT S5000") == [
        "a.py:1 warning musa-build",
        "k.cu:3 error no-counterpart",
    ]
    assert found(project, "--card=s4000") == [
        "a.py:1 error nvidia-package",
        "a.py:2 warning card-lacks",
        "k.cu:3 note no-counterpart",
    ]


@pytest.mark.parametrize(
    ("pin", "releases"),
    [
        ("torch", "2.7.1 2.9.1 2.11.0 2.13.0"),
        ("torch[opt] >= 2.9, <2.13", "2.9.1 2.11.0"),
        ("torch>2.7.1,!=2.11.*,<=2.13", "2.9.1 2.13.0"),
        ("torch~=2.9.0", "2.9.1"),
        ("torch~=2.10", "2.11.0 2.13.0"),
        ("torch (==2.11)", "2.11.0"),
        ("torch==2.9", ""),
        ("pytorch=2.9", "2.9.1"),
    ],
)
def test_a_release_narrows_the_pins_of_torch(found, pin, releases):
    project = {"requirements.txt": pin}
    assert bool(found(project)) == (not releases)
    for release in ("2.7.1", "2.9.1", "2.11.0", "2.13.0"):
        assert bool(found(project, f"--torch-musa={release}.post1")) == (release not in releases)


def test_comments_silence(found):
    project = {
        "a.py": "import cupy  # torchada: ignore[ptx, nvidia-package]\nimport pycuda\n"
        "import cudf  # torchada: ignore[ptx]\nimport cuml; a = 'torchada: ignore'\n",
        "b.py": "import cupy, triton\n# torchada: ignore-file[musa-build]\n",
        "Dockerfile": "# torchada: ignore\nFROM nvidia/cuda\nFROM nvidia/cuda\n",
        "k.cu": "CUtensorMap a; // torchada: ignore\nCUtensorMap b; /* torchada: ignore */\n",
    }
    assert [each.split()[0] for each in found(project)] == [
        *("Dockerfile:3", "a.py:2", "a.py:3", "a.py:4", "b.py:1")
    ]
    assert found.report["coverage"]["silenced"] == 5


def test_settings_hold_for_all_below_them_and_options_overrule_them(cli, found):
    settings = (
        "[tool.torchada.check]\ncard = 'S5000'\nignore = ['musa-build']\nexclude = ['old/']\n"
        "[tool.torchada.check.per-file-ignores]\n'app/trt_*.py' = ['nvidia-package']\n"
    )
    names = ["app/old/a.py", "app/trt_a.py", "app/train.py"]
    project = dict.fromkeys(names, "import triton, cupy") | {"k.cu": "__nv_fp8_e4m3 x;"}
    kept = "app/train.py:1 error nvidia-package"
    assert found(project | {"pyproject.toml": settings}) == [kept]
    assert found({}, "--card=S4000") == [kept, "k.cu:1 warning card-lacks"]
    cli("check", "--strict", "app/trt_a.py")
    assert b"Not read: 1 excluded file." in cli("check", "app", status=1).stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ignore = ['pxt']", "no finding has the id pxt"),
        ("silence = []", "got silence"),
        ("card = 'H100'", "card is one of S5000"),
        ("torch-musa = 2.9", "put quotes around"),
        ("per-file-ignores = ['ptx']", "a table of patterns"),
        ("card = ", "line 2"),
    ],
)
def test_a_wrong_setting_is_named(cli, files, line, cause):
    files({"pyproject.toml": f"[tool.torchada.check]\n{line}\n"})
    message = cli("check", ".", status=2).stderr.decode()
    assert cause in message and "pyproject.toml" in message and "[bad-setting]" in message


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("import cupy", "CuPy calls NVIDIA's libraries itself. On MUSA, use torch tensors"),
        ("import xformers", "On MUSA, run `torchada run pip install xformers`"),
        ("try: import cupy\nexcept ImportError: 1 / 0", None),
    ],
)
def test_a_program_that_dies_in_such_a_package_is_told_what_to_use(files, tmp_path, code, advice):
    files({"a.py": code, "xformers.py": "raise OSError('libcudart.so.12')"})
    result = run(TORCHADA, "run", "a.py", env=SIM, cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert advice in result.stderr if advice else "torchada: note" not in result.stderr
