"""What the compiler is shown: each source and the project's headers, ported, and nothing else."""

import os
from pathlib import Path

import pytest

from support import run, write

STREAM = "#pragma once\nstruct T { cudaStream_t s; };\n"
PORTED = "struct T { musaStream_t s; };"


@pytest.fixture
def seen(nvcc, fake_mcc, tmp_path):
    """Compiles the files given, and returns the text that reached the compiler."""

    def compile_files(files, *arguments, env=None):
        for name, text in files.items():
            write(tmp_path / name, text)
        nvcc(*arguments, "-c", next(iter(files)), "-o", "k.o", env=fake_mcc | (env or {}))
        return (tmp_path / "k.o").read_text().strip()

    return compile_files


@pytest.mark.parametrize("source", ["a/k.cu", "a/k.mu"])
def test_c12_a_header_reached_in_two_ways_is_one_header(seen, source):
    text = '#include "../common/t.cuh"\n#include <t.cuh>\n'
    assert seen({source: text, "common/t.cuh": STREAM}, "-Icommon") == PORTED


def test_native_sources_keep_their_text(seen):
    files = {"k.mu": '#include "n.muh"\ncudaFree', "n.muh": "cudaMalloc\n"}
    assert seen(files).split() == ["cudaMalloc", "cudaFree"]


def test_links_lead_where_they_did(seen, tmp_path):
    write(tmp_path / "real/deep/up.h", '#include "../t.cuh"\n')
    write(tmp_path / "real/t.cuh", STREAM)
    (tmp_path / "inc").symlink_to("real/deep")
    (tmp_path / "alias.cuh").symlink_to(tmp_path / "real/t.cuh")
    assert seen({"k.cu": '#include <up.h>\n#include "alias.cuh"\n'}, "-Iinc") == PORTED


@pytest.mark.parametrize(
    "folder", ["build/_deps/lib/include", "third_party", "opt/app/include", "site-packages/dep"]
)
@pytest.mark.parametrize("option", ["-I", "-isystem", "-iquote", "-idirafter"])
def test_a_dependency_is_ported_wherever_it_lies(seen, folder, option):
    files = {"src/k.cu": '#include "t.cuh"\n', f"{folder}/t.cuh": STREAM}
    assert seen(files, option, folder) == PORTED


@pytest.mark.parametrize("mark", ["c10/macros/Macros.h", "torch_musa/csrc/x", "musa_runtime.h"])
def test_the_headers_of_torch_and_the_sdk_are_not(seen, mark):
    files = {"k.cu": "#include <t.cuh>\n", ".venv/t.cuh": STREAM, f".venv/{mark}": ""}
    assert "cudaStream_t" in seen(files, "-I.venv", "-I.")


def test_excluded_folders_are_not_even_below_a_source(seen):
    files = {"k.cu": '#include "vendor/t.cuh"\ncudaFree\n', "vendor/t.cuh": STREAM}
    text = seen(files, env={"TORCHADA_EXCLUDE_DIRS": "vendor"})
    assert "cudaStream_t" in text and "musaFree" in text


def test_a_projects_own_header_is_never_swapped_for_another(seen):
    names = ["math.cuh", "my_cutlass_utils.h", "cuda_fp16.h"]
    files = {"k.cu": "".join(f'#include "{name}"\n' for name in names)}
    files |= {name: f"cudaFree({index})\n" for index, name in enumerate(names)}
    assert seen(files).split() == ["musaFree(0)", "musaFree(1)", "musaFree(2)"]


@pytest.mark.parametrize(
    "text, options",
    [
        ("#include HEADER", ["-DHEADER=<t.cuh>", "-Iinc"]),
        ('#define HEADER "inc/t.cuh"\n#include HEADER', []),
        ('#define HEADER "inc/again.h"\n#include HEADER', []),
        ('#include "ROOT/inc/t.cuh"', []),
        ("#include <t.cuh>", ["-Iwrap", "-Iinc"]),
        ("", ["-include", "inc/t.cuh"]),
        ("", ["--pre-include=t.cuh", "-Iinc"]),
        ('#if __has_include("inc/mark.h")\n#include "inc/t.cuh"\n#endif', []),
        ('#if 0\n#include "gone.h"\n#else\n#include "inc/t.cuh"\n#endif', []),
    ],
)
def test_every_way_to_include_reaches_the_ported_header(seen, tmp_path, text, options):
    files = {
        "k.cu": text.replace("ROOT", str(tmp_path)),
        "inc/t.cuh": STREAM,
        "inc/mark.h": "",
        "inc/again.h": '#define AGAIN "t.cuh"\n#include AGAIN\n',
        "wrap/t.cuh": "#include_next <t.cuh>\n",
    }
    assert seen(files, *options) == PORTED


def test_nvidias_own_headers_are_never_seen(nvcc, fake_mcc, tmp_path):
    for name in ("crt/host_config.h", "mma.h"):
        write(tmp_path / "cuda/include" / name, "")
    write(tmp_path / "k.cu", "#include <mma.h>\n")
    result = nvcc("-Icuda/include", "-c", "k.cu", env=fake_mcc, check=False)
    assert result.returncode == 1 and "which is NVIDIA's toolkit" in result.stderr


def test_encodings_and_line_ends_do_not_shift_lines(nvcc, fake_mcc, tmp_path):
    (tmp_path / "t.h").write_bytes(b"// \xd6\xd0\xce\xc4\r\ncudaMalloc __LINE__")
    (tmp_path / "k.cu").write_bytes(b'\xef\xbb\xbf#include "t.h"\r\ncudaFree __LINE__ __FILE__\r\n')
    nvcc("-c", "k.cu", env=fake_mcc | {"LANG": "C"})
    assert (tmp_path / "k.o").read_text().split() == ["musaMalloc", "2", "musaFree", "2", '"k.cu"']


@pytest.mark.parametrize("source", ["k.cu", "k.cpp"])
def test_c12_errors_name_the_original_file_and_line(nvcc, tmp_path, source):
    write(tmp_path / "my 源码" / source, '\n#include "../common/t.cuh"\n')
    write(tmp_path / "common/t.cuh", "\n\nint x = undeclared;\n")
    result = nvcc("-c", f"my 源码/{source}", check=False)
    assert result.returncode == 1 and not (tmp_path / "k.o").exists()
    assert f"from my 源码/{source}:2" in result.stderr
    assert "\nmy 源码/../common/t.cuh:3:9: error" in result.stderr
    assert os.environ["TORCHADA_CACHE_DIR"] not in result.stderr


def test_what_cannot_be_ported_is_reported(nvcc, fake_mcc, tmp_path):
    write(tmp_path / "k.cu", '\nvoid f() { asm("wgmma.fence.sync.aligned;"); }\n')
    assert "k.cu:2:12: warning: " in nvcc("-c", "k.cu", env=fake_mcc).stderr


@pytest.mark.parametrize(
    "options, depfile",
    [("-MD -c", "k.d"), ("-MMD -MP -MF x.d -c", "x.d"), ("-M -MT k.o -o x.d", "x.d")],
)
def test_make_reads_the_originals_from_a_depfile(nvcc, fake_mcc, tmp_path, options, depfile):
    header = write(tmp_path / "a b#$中/t.cuh", STREAM)
    write(tmp_path / "k.cu", "#include <t.cuh>\n")
    write(tmp_path / "Makefile", f"k.o:\n\ttouch k.o\ninclude {depfile}\n")
    nvcc("-I", header.parent, *options.split(), "k.cu", env=fake_mcc)
    assert os.environ["TORCHADA_CACHE_DIR"] not in (tmp_path / depfile).read_text()
    run("make", cwd=tmp_path)
    assert run("make", "-q", cwd=tmp_path, check=False).returncode == 0
    os.utime(header, (2**32, 2**32))
    assert run("make", "-q", cwd=tmp_path, check=False).returncode == 1


def test_debug_information_names_the_original(nvcc, tmp_path):
    write(tmp_path / "k.cpp", "int x;\n")
    nvcc("-g", "-c", "k.cpp")
    assert os.environb[b"TORCHADA_CACHE_DIR"] not in (tmp_path / "k.o").read_bytes()


def test_the_cache_holds_only_the_last_step_and_for_a_day_what_was_kept(nvcc, fake_mcc, tmp_path):
    write(tmp_path / "k.cu", "cudaFree\n")
    env = fake_mcc | {"TORCHADA_CACHE_DIR": tmp_path / "my cache"}
    note = nvcc("--keep", "-c", "k.cu", env=env).stderr
    copy = Path(note.partition("copy is ")[2].partition(" [kept]")[0])
    [kept] = (tmp_path / "my cache/shadow").iterdir()
    stranger = write(kept.parent / "notes/mine", "")
    for index in range(3):
        nvcc("-c", "k.cu", "-o", f"{index}.o", env=env)
    assert "musaFree" in copy.read_text() and len(list(kept.parent.iterdir())) == 3
    for folder in (kept, stranger.parent):
        os.utime(folder, (0, 0))
    nvcc("-c", "k.cu", "-o", "last.o", env=env)
    assert not kept.exists() and stranger.exists()
