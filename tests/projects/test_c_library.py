"""`cmake --install` gives a library and a command that need no Python."""

import re
import shlex
import venv

import pytest

from support import ROOT, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    build, prefix = tmp_path_factory.mktemp("build"), tmp_path_factory.mktemp("prefix")
    no_python = "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON"
    run("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug", no_python)
    run("cmake", "--build", build)
    run("cmake", "--install", build, "--prefix", prefix)
    return prefix


def test_the_example_links_through_pkg_config(prefix, tmp_path):
    (description,) = prefix.rglob("torchada.pc")
    env = {"PKG_CONFIG_PATH": description.parent, "LD_LIBRARY_PATH": description.parent.parent}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "torchada", env=env).stdout)
    program = tmp_path / "port_line"
    run("cc", "-std=c11", "-Wall", "-Werror", ROOT / "examples/port_line.c", *flags, "-o", program)
    result = run(program, "cudaFree(p); int v = CUDA_VERSION; CUtensorMap m;", env=env)
    assert result.stdout == "musaFree(p); int v = 12010; CUtensorMap m;\n"
    assert result.stderr.startswith("1:36: ")


def test_the_library_exports_what_its_headers_declare_and_needs_only_libc(prefix):
    (library,) = prefix.rglob("libtorchada.so")
    headers = "".join(header.read_text() for header in (prefix / "include").glob("*.h"))
    declared = set(re.findall(r"\b(ada_\w+)\(", headers))
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).stdout
    assert set(exported.split()) == declared
    needed = re.findall(r"NEEDED +(lib[^.]+)", run("objdump", "-p", library).stdout)
    assert set(needed) <= {"libc", "libpthread", "libdl", "libgcc_s"}


def test_the_command_works_with_no_python_in_reach(prefix):
    command, nowhere = prefix / "bin/torchada", {"PATH": prefix / "bin"}
    assert run(command, "port", "-", input="cudaFree(p);", env=nowhere).stdout == "musaFree(p);"
    for arguments in (["doctor"], ["run", "train.py"]):
        result = run(command, *arguments, env=nowhere, check=False)
        assert result.returncode == 1
        assert "[no-python]" in result.stderr


def test_a_python_without_the_package_is_named(prefix, tmp_path):
    venv.create(tmp_path)
    bare = {"PATH": tmp_path / "bin", "TORCHADA_SIM": "1"}
    for arguments in (["run", "train.py"], ["nvcc", "--version"]):
        result = run(prefix / "bin/torchada", *arguments, env=bare, check=False)
        assert result.returncode == 1
        assert "python3 cannot import torchada" in result.stderr
