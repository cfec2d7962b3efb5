"""The compiler reads the headers that it would read without the driver, and reads them ported."""

import os
import pty
import random
import subprocess

import pytest

from support import SIM, TORCHADA, run, write

OWN = ["src", "src/sub", "inc", "inc/sub", "lib/inc", "other"]
NAMES = ["a.h", "b.h", "c.h", "d.h"]
# An installed header may ask for any of the project's, and for a macro's worth of searching.
INSTALLED = {"musa_runtime.h": "", "has.h": "#define HAS(x) __has_include(x)\n"}


def random_lookup(rng, hidden):
    name = rng.choice(["", "", "", "sub/", "../", "../other/", "link/", "sub/../"]) + rng.choice(
        NAMES
    )
    header = rng.choice(['"{}"', "<{}>"]).format(name)
    ways = [
        f"#if __has_include({header})\n#include {header}\n#endif",
        f"#if __has_include({header})\nfound\n#endif",
        f"#include <asks_for_{rng.choice(NAMES)}>",
    ]
    if hidden:
        ways += [
            f"#undef H\n#define H {header}\n#if __has_include(H)\n#include H\n#endif",
            f"#if HAS({header})\nprobed\n#endif",
            f"#if __has_include_next({header})\n#include_next {header}\n#endif",
        ]
    return rng.choice(ways)


def random_tree(rng, root):
    """Each header says where it is, once, and has a name that porting changes."""
    hidden = rng.random() < 0.6
    for name, text in INSTALLED.items():
        write(root / "sdk" / name, text)
    for name in NAMES:
        write(
            root / f"sdk/asks_for_{name}",
            f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n",
        )
        if rng.random() < 0.5:
            write(root / "sdk" / name, f"installed {name}\n")
    for folder in OWN:
        (root / folder).mkdir(parents=True, exist_ok=True)
        for name in rng.sample(NAMES, rng.randrange(4)):
            lookups = "\n".join(random_lookup(rng, hidden and rng.random() < 0.5) for _ in range(2))
            write(root / folder / name, f"#pragma once\n{folder}/{name} cudaFree\n{lookups}\n")
    (root / rng.choice(["src", "inc"]) / "link").symlink_to(root / rng.choice(OWN))
    lookups = [random_lookup(rng, hidden).replace("_next", "") for _ in range(5)]
    write(root / "src/main.cpp", "\n".join(["#include <has.h>", *lookups, ""]))
    folders = [*rng.sample(["inc", "lib/inc", "other", "src/sub"], rng.randrange(4)), "sdk"]
    rng.shuffle(folders)
    kinds = ["-I", "-I", "-iquote", "-isystem", "-idirafter"]
    return [
        word
        for folder in folders
        for word in (
            "-I" if folder == "sdk" else rng.choice(kinds),
            rng.choice(["", f"{root}/"]) + folder,
        )
    ]


@pytest.mark.parametrize("batch", range(int(os.environ.get("TESTED_BATCHES", "3"))))
def test_random_trees_give_the_plain_compilers_text(nvcc, tmp_path, batch):
    with_headers = 0
    for seed in range(batch * 50, batch * 50 + 50):
        root = tmp_path / str(seed)
        options = [
            *random_tree(random.Random(seed), root),
            "-idirafter/usr/include",  # #include_next is an error in the last folder
            "-nostdinc",
            "-w",
            "-E",
            "-P",
            "src/main.cpp",
        ]
        plain = run("c++", *options, cwd=root).stdout
        ours = nvcc("--torchada-host=c++", *options, cwd=root).stdout
        assert ours.split() == plain.replace("cudaFree", "musaFree").split(), (seed, options)
        with_headers += "cudaFree" in plain
    assert with_headers > 20


def test_a_projects_copy_of_a_header_that_the_system_includes_is_ported(nvcc, files, tmp_path):
    copy = "#include <cuda_runtime.h>\n#include_next <stdint.h>\n#define MINE cudaSuccess\n"
    files({"inc/stdint.h": copy, "k.cpp": "#include <cstdint>\nint main() { return MINE; }\n"})
    nvcc("-Iinc", "-MMD", "-MF", "k.d", "-c", "k.cpp")
    assert (tmp_path / "k.d").read_text().split()[-1].endswith("inc/stdint.h")


def test_a_header_that_a_macro_names_by_its_whole_path_is_ported(nvcc, fake_mcc, files, tmp_path):
    _, header = files({"k.cu": "#include CONFIG\n", "far/config.h": "cudaFree\n"})
    nvcc(f'-DCONFIG="{header}"', "-c", "k.cu", env=fake_mcc)
    assert (tmp_path / "k.o").read_text().strip() == "musaFree"


def test_a_header_that_appears_for_a_hidden_search_rebuilds(nvcc, fake_mcc, files, tmp_path):
    files({"k.cu": '#define HAS(x) __has_include(x)\n#if HAS("tuned.h")\ntuned\n#endif\n'})
    command = ["--torchada-incremental", "-c", "k.cu"]
    assert nvcc(*command, env=fake_mcc).stdout and not nvcc(*command, env=fake_mcc).stdout
    files({"tuned.h": ""})
    nvcc(*command, env=fake_mcc)
    assert (tmp_path / "k.o").read_text().strip() == "tuned"


def test_macros_of_one_file_paste_and_quote_the_names_of_another(nvcc, fake_mcc, files, tmp_path):
    macros = "int fn_cudaFree;\n#define SLOT(name) fn_##name\n#define TEXT(name) #name\n"
    files({"k.cu": '#include "m.h"\nSLOT(cudaFree)\nTEXT(cudaMalloc)\n', "m.h": macros})
    warning = nvcc("-c", "k.cu", env=fake_mcc).stderr
    assert (tmp_path / "k.o").read_text().split()[1:3] == ["fn_musaFree;", "fn_musaFree"]
    assert warning.startswith("k.cu:3:6: warning") and warning.endswith("[quoted-name]\n")


def test_a_source_in_gbk_is_read_as_its_option_says(nvcc, fake_mcc, tmp_path):
    (tmp_path / "k.cu").write_bytes('// 誠\ncudaFree "誠"\n'.encode("gbk"))
    assert nvcc("-Xcompiler=-finput-charset=GBK", "-c", "k.cu", env=fake_mcc).stderr == ""
    assert (tmp_path / "k.o").read_text().split() == ["musaFree", '"誠"']
    failure = nvcc("-Xcompiler=-finput-charset=ASCII", "-c", "k.cu", env=fake_mcc, check=False)
    assert "cannot read 'k.cu' as ASCII" in failure.stderr


@pytest.mark.parametrize("command", [["nvcc", "-c"], ["check"], ["port", "--diff"]])
def test_a_terminal_is_shown_the_line_and_a_caret(fake_mcc, files, tmp_path, command):
    files({"k.cu": "\n/* 中\x1b */\t__cluster_dims__;\n"})
    reader, terminal = pty.openpty()
    env = os.environ | SIM | fake_mcc
    subprocess.run(
        [TORCHADA, *command, "k.cu"], stdout=terminal, stderr=terminal, cwd=tmp_path, env=env
    )
    shown = os.read(reader, 4096).decode()
    os.close(reader)
    os.close(terminal)
    assert f"]\r\n    2 | /* 中  */ __cluster_dims__;\r\n      | {' ' * 10}^\r\n" in shown
    piped = run(TORCHADA, *command, "k.cu", env=env, cwd=tmp_path, check=False)
    assert "^" not in piped.stdout + piped.stderr
