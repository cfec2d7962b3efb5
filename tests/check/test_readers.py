"""Each kind of file that `check` reads, as people really save it."""

import json
import os
import shutil

import pytest

from support import TORCHADA, run

PTX = 'asm volatile("wgmma.fence.sync.aligned;");'


def notebook(*cells, **members):
    """A cell is code, unless it is given as (kind, text)."""
    pairs = [cell if isinstance(cell, tuple) else ("code", cell) for cell in cells]
    listed = [{"source": text.splitlines(True), "cell_type": kind} for kind, text in pairs]
    return json.dumps({"cells": listed, "nbformat": 4, **members}, indent=1)


# A file's name, its text, and what follows "name:" in each finding.
CASES = {
    "script": ("train", "#!/usr/bin/env python3\nimport cupy\n", ["2 error nvidia-package"]),
    "f-string": (
        "a.py",
        'x = f"{d["#"]:#x} {torch.cuda.list_gpu_processes()} {\'"\'}"\nimport cupy\n',
        ["1 error torch-cuda-gap", "2 error nvidia-package"],
    ),
    "jinja": ("k.cu.jinja", f"__global__ void k_{{{{ n }}}}() {{\n{PTX} }}\n", ["2 error ptx"]),
    "configure": ("k.h.in", "#define N @N@\nCUtensorMap m;\n", ["2 error no-counterpart"]),
    "def": ("ops.def", f"OP(a)\n__device__ void f() {{ {PTX} }}\n", ["2 error ptx"]),
    "load_inline": (
        "a.py",
        f"load_inline('e', '', '''\n__global__ void k() {{\n  {PTX} }}''')\n",
        ["3 error ptx"],
    ),
    "joined strings": (
        "a.py",
        's = ("// c\\n__global__ void k() {"\n f"asm(\\"wgmma.{kind};\\"); }}")\n',
        ["2 error ptx"],
    ),
    "docstring": ("a.py", f"'''__global__ void k() {{ {PTX} }}'''\n", []),
    "cmake": (
        "CMakeLists.txt",
        "#[[ CUDA::nppc\n]]\ntarget_link_libraries(a CUDA::cublas # CUDA::cupti\n CUDA::nppc)\n"
        "if(TRT)\n  target_link_libraries(a nvinfer)\nendif()\nfind_package(TensorRT)\n",
        ["4 error nvidia-library", "6 warning nvidia-library", "8 warning nvidia-package"],
    ),
    "requirements": (
        "requirements.txt",
        "# cupy\nnumpy\nCuPy_cuda12x>=13 \\\n  --hash=sha256:0\ntorch==2.5.1+cu121  # why\n"
        "--extra-index-url https://download.pytorch.org/whl/cu121\napex\n"
        "-e git+https://github.com/NVIDIA/apex.git@main\ntensorrt; sys_platform == 'win32'\n"
        "nvidia-cublas-cu12==12.1\njax[cuda12]\ntorchvision==0.20.1+cu121\ntorch==2.13.0+cpu\n",
        [
            "3 error nvidia-package",
            "5 note nvidia-wheel",
            "6 note nvidia-wheel",
            "7 note musa-build",
            "8 note musa-build",
            "9 note nvidia-package",
            "10 note nvidia-wheel",
            "11 error nvidia-package",
            "12 warning musa-build",
        ],
    ),
    "requirements of tests": ("requirements-dev.txt", "cupy\n", ["1 note nvidia-package"]),
    "more requirements": ("requirements/gpu.in", "cupy\n", ["1 warning nvidia-package"]),
    "pyproject": (
        "pyproject.toml",
        "[project]\n# xformers\ndependencies = [\n  'numpy',\n  \"xformers\",\n]\n"
        "[project.optional-dependencies]\ngpu = ['cupy']\n"
        "[[tool.uv.index]]\nurl = 'https://download.pytorch.org/whl/cu124'\n",
        ["5 note musa-build", "8 note nvidia-package", "10 note nvidia-wheel"],
    ),
    "poetry": (
        "pyproject.toml",
        "[tool.poetry.dependencies]\ntorch = '^1.13'\ncupy = {version = '*', optional = true}\n"
        "pycuda = '*'\n",
        ["2 note torch-release", "3 note nvidia-package", "4 error nvidia-package"],
    ),
    "Pipfile": ("Pipfile", '[packages]\ncupy = "*"\n', ["2 error nvidia-package"]),
    "setup.py": (
        "setup.py",
        "setup(install_requires=['cupy'],\n extras_require={'cuda': ['pycuda']},\n"
        " ext_modules=[E(libraries=['cublas', 'nppc'])])\n",
        ["1 error nvidia-package", "2 note nvidia-package", "3 warning nvidia-library"],
    ),
    "setup.cfg": (
        "setup.cfg",
        "[options]\ninstall_requires =\n  cupy\npackages = cupy\n[options.extras_require]\n"
        "a = pycuda\n",
        ["3 error nvidia-package", "6 note nvidia-package"],
    ),
    "metadata": (
        "PKG-INFO",
        "Name: a\nRequires-Dist: cupy (>=13)\nRequires-Dist: pycuda; extra == 'a'\n\n"
        "Requires-Dist: tensorrt\n",
        ["2 error nvidia-package", "3 note nvidia-package"],
    ),
    "conda": (
        "env.yml",
        "dependencies:\n  - pytorch::pytorch=2.9=*cuda*\n  - pytorch-cuda=12.1\n  - pip:\n"
        "    - 'cupy'\nchannels:\n  - cuda\n",
        ["2 error nvidia-wheel", "3 warning nvidia-wheel", "5 error nvidia-package"],
    ),
    "conda, flow style": ("a.yaml", "dependencies: [a,\n cupy]\n", ["2 error nvidia-package"]),
    "Dockerfile": (
        "Dockerfile.gpu",
        "ARG BASE=nvcr.io/nvidia/pytorch:24.01\nFROM --platform=linux nvidia/cuda:12.1 AS a\n"
        "RUN true && pip install -U \\\n  # why\n  'flash-attn>=2' numpy; echo cupy\nFROM ubuntu\n",
        ["1 warning nvidia-image", "2 warning nvidia-image", "5 note musa-build"],
    ),
    "shell": (
        "go",
        "#!/bin/sh\n# nsys\necho it's pip install cupy\nA=1 nsys profile python a.py\n"
        "docker run --gpus all a\npython a.py --gpus 2 # pip install cupy\nncu a\n",
        ["4 warning nvidia-tool", "5 warning nvidia-image", "7 warning nvidia-tool"],
    ),
    "Makefile": ("Makefile", "a:\n\t@nvcc a.cu -lcublas -lnppc\n", ["2 warning nvidia-library"]),
    "compose": ("compose.yml", "a:\n  runtime: nvidia\n", ["2 warning nvidia-image"]),
    "notebook": (
        "a.ipynb",
        notebook(
            ("markdown", "import cupy"),
            "",
            "import torch as th\n%pip install -q \\\n  cupy-cuda12x\n!echo it's (",
            "if a:\n    %time import pycuda\n%time from tensorrt import b\nth.cuda.gds",
            "%%bash\nnsys profile a\nimport cupy",
            f"%%writefile k.cu\n{PTX}",
            "%%time\nimport xformers  # torchada: ignore\nimport cupy",
        ),
        [
            "3:3 warning nvidia-package",
            "4:2 note nvidia-package",
            "4:3 error nvidia-package",
            "4:4 error torch-cuda-gap",
            "5:2 warning nvidia-tool",
            "6:2 error ptx",
            "7:3 error nvidia-package",
        ],
    ),
    "cell of no known type": (
        "a.ipynb",
        notebook((None, "import cupy")),
        ["1:1 error nvidia-package"],
    ),
    "another language": ("k.jl", "# a\nusing CUDA\n", ["2 warning not-read"]),
    "a formatter's settings": (".clang-format", "AttributeMacros: [__device__]\n", []),
    "PTX": ("k.ptx", ".version 8.0\n", ["1 warning nvidia-wheel"]),
}
SAVED = {
    "clean": str.encode,
    "CRLF and a BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no last line end": lambda text: text.rstrip("\n").encode() + b"\n" * ("CUDA\n" in text),
}


@pytest.mark.parametrize("case", CASES)
def test_a_file_gives_the_same_findings_however_it_is_saved(found, case):
    name, text, expected = CASES[case]
    for save in SAVED.values():
        assert found({name: save(text)}) == [f"{name}:{each}" for each in expected]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.py", "import cupy".encode("utf-16"), "it is UTF-16"),
        ("requirements.txt", "cupy".encode("utf-16-le"), "has NUL bytes"),
        ("a.ipynb", notebook("import cupy").encode("utf-16"), "it is UTF-16"),
        ("a.ipynb", notebook("import cupy")[:-9], "is not valid JSON: "),
        ("a.ipynb", '{"worksheets": []}', "no notebook of format 4"),
        ("a.ipynb", "[" * 100_000, "nested more than 64 deep"),
        ("a.ipynb", "[" * 70 + "]" * 70, "nested more than 64 deep"),
        ("pyproject.toml", "[project\n", "is not valid TOML: "),
        ("pyproject.toml", b"a = '\xe9'", "'utf-8' codec can't decode"),
        ("pyproject.toml", "a." * 2000 + "a = 1", "more than 1,000 dots"),
        ("pyproject.toml", "#" * 2**20 + "\n", "larger than 1 MiB"),
        ("a.py", "".join(" " * n + "if a:\n" for n in range(200)), "more than 128 others"),
        ("a.py", "x = " + 'f"{' * 40 + '}"' * 40, "more than 32 others"),
        ("a.py", "x = '''\nimport cupy\n", "never closed"),
        ("tests/a.sh", "cat >k.cu <<E\n__global__ void k() {}\nE\n", "inside this script"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_what_cannot_be_read_is_named_and_never_passes(cli, found, name, text, cause):
    settings = "[tool.torchada.check]\nignore = ['not-read']\n"
    (finding,) = found({"main.py": "", "pyproject.toml": settings, name: text})
    assert finding.startswith(name) and finding.endswith("warning not-read")
    assert cause in found.report["findings"][0]["message"]
    assert found.report["verdict"] == "incomplete"
    assert b"Not read: 1 unreadable file" in cli("check", "--strict", ".", status=1).stdout


def test_many_notebooks_each_get_their_own_findings(found):
    names = [f"{number:03} -.ipynb" for number in range(450)]
    books = {name: notebook(*[""] * (i % 3), "import cupy") for i, name in enumerate(names)}
    books[names[7]] = "{"
    expected = [f"{name}:{i % 3 + 1}:1 error nvidia-package" for i, name in enumerate(names)]
    expected[7] = f"{names[7]}:1 warning not-read"
    assert found(books | {"json.py": "raise SystemExit(3)", "new.ipynb": ""}) == expected


def test_with_no_python_a_notebook_is_not_read(files, tmp_path):
    files({"project/a.ipynb": notebook("pass")})
    alone = shutil.copy(TORCHADA, tmp_path)
    result = run(
        alone, "check", "--strict", tmp_path / "project", env={"PATH": os.devnull}, check=False
    )
    assert result.returncode == 1 and "needs the parsers of Python" in result.stdout
