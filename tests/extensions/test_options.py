"""nvcc's options against NVIDIA's own list, the host's against clang 14, and their meaning."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time

import pytest

from support import SIM, run

CLANG = "clang-14", "--driver-mode=g++"


def command_of(result):
    return shlex.split(re.findall(r"^#\$ (.*)", result.stderr, re.MULTILINE)[-1])


def test_every_option_in_nvidias_help_is_known_with_its_value(nvcc, files):
    real = shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin")
    if not real or "torchada" in run(real, "--version").stdout:
        pytest.skip("NVIDIA's nvcc is not installed")
    files({"k.cu": "", "value": ""})
    listed = re.findall(
        r"^(--[\w-]+) *(\S.*?)?? *(?:\((-[\w-]+)\)|\1)? *$", run(real, "-h").stdout, re.M
    )
    assert len(listed) > 100
    wrong = []
    for full, kind, brief in listed:
        choices = re.findall(r"\{(.*?)[|}]", kind)
        choices += ["all-warnings"] * (full == "--Werror")
        value = choices[:1] or ["value"] * bool(kind)
        for name in filter(None, (full, brief)):
            result = nvcc("--dryrun", "-c", "k.cu", name, *value, check=False)
            passed_on = "#$" in result.stderr and full in command_of(result)
            taken_for_a_file = "'value' is not" in result.stderr or result.stderr.count("#$ /") > 1
            unexplained = result.returncode and f"'{name}" not in result.stderr
            if passed_on or taken_for_a_file or unexplained:
                wrong.append(name)
        if (
            brief
            and not result.returncode
            and "[dropped-option]" in nvcc("--dryrun", "-c", "k.cu", full, *value).stderr
        ):
            assert "[dropped-option]" in result.stderr, brief
    assert wrong == []


def test_what_only_gcc_knows_reaches_gcc_and_not_mcc(nvcc, files):
    files({"k.cu": "", "h.cpp": ""})
    options = ["-Xcompiler", "-fno-gnu-unique,-fwrapv,-Werror,-Wno-class-memaccess", "-c"]
    result = nvcc("--verbose", *options, "k.cu")
    assert "-fwrapv" in command_of(result) and "-fno-gnu-unique" not in command_of(result)
    assert "'-fno-gnu-unique' [dropped-option]" in result.stderr
    assert "-fno-gnu-unique" in command_of(nvcc("--verbose", *options, "h.cpp"))


def test_clang_14_takes_every_host_option_that_reaches_mcc(nvcc, files, tmp_path):
    known = run("g++-12", "--completion=-").stdout.split("\n")
    wanted = [each for each in known if re.fullmatch(r"-([fmgW]|std=[cg]\w*\+\+)[\w=+.-]*\w", each)]
    wanted = [each for each in wanted if not re.match("-finput-charset|-fsyntax-only", each)]
    files({"k.cu": "", "options": "\n".join(f"-Xcompiler {each}" for each in wanted)})
    passed = command_of(nvcc("--dryrun", "-O0", "-c", "k.cu", "@options"))
    passed = [word for word in passed[1 : passed.index("-x")] if "--offload-arch" not in word]
    assert 1000 < len(passed) < len(wanted) - 1000
    # clang stops at unknown options, before it finds that others do not go together.
    said = run(*CLANG, "-###", "-c", "-xc++", "k.cu", *passed, cwd=tmp_path, check=False)
    assert re.findall(r".*(?:unknown argument|optimization flag).*", said.stderr) == []
    some = ["-Werror", "-Wno-class-memaccess", "-Wlogical-op", "-std=c++23", "-fno-gnu-unique"]
    passed = command_of(nvcc("--dryrun", "-O0", "-c", "k.cu", "-Xcompiler", ",".join(some)))
    host = [
        word
        for word in passed[1 : passed.index("-x")]
        if not re.search("--offload|-include|/", word)
    ]
    run(*CLANG, *host, "-fsyntax-only", "-xc++", "k.cu", cwd=tmp_path)


def test_device_code_is_linked_as_the_vendor_does(nvcc, files):
    files({"k.cu": ""})
    command = command_of(nvcc("--dryrun", "-rdc=true", "k.cu"))
    assert command[0].endswith("/mcc") and "-fgpu-rdc" not in command
    assert {"-rdc=true", "--offload-arch=mp_31"} <= set(command)


def test_macros_of_the_command_line_are_ported(nvcc, fake_mcc, files, tmp_path):
    text = "SYNC A B USE_MUSA __CUDACC_EXTENDED_LAMBDA__ __CUDACC_RDC__ TAG"
    files({"k.cu": text})
    options = ["-DSYNC=cudaDeviceSynchronize", "-DA=2,B=3", "-DUSE_CUDA", '-DTAG="cudaFree"']
    nvcc(*options, "--extended-lambda", "-dc", "k.cu", env=fake_mcc)
    assert (tmp_path / "k.o").read_text().strip() == 'musaDeviceSynchronize 2 3 1 1 1 "cudaFree"'


def test_with_a_default_stream_for_each_thread_a_capture_sees_all_work(nvcc, files, tmp_path):
    program = """
        #include <cstdio>
        __global__ void bump(int *p) { ++*p; }
        int main() {
            int *count, seen = 0;
            size_t nodes = 0;
            cudaGraph_t graph;
            cudaStream_t none = nullptr;
            cudaMalloc(&count, sizeof seen);
            cudaMemset(count, 0, sizeof seen);
            cudaStreamBeginCapture(none, cudaStreamCaptureModeGlobal);
            bump<<<1, 1>>>(count);
            bump<<<dim3(1, 1), 1, 0>>>(count);
            bump<<<1, 1, 0, none>>>(count);
            cudaMemsetAsync(count, 1, sizeof seen);
            int error = cudaStreamEndCapture(cudaStreamPerThread, &graph);
            cudaGraphGetNodes(graph, nullptr, &nodes);
            cudaMemcpy(&seen, count, sizeof seen, cudaMemcpyDeviceToHost);
            printf("%d %zu %d", error, nodes, seen);
        }
    """
    files({"k.cu": program})
    assert nvcc("--default-stream", "per-thread", "k.cu").stderr == ""
    assert run(tmp_path / "a.out").stdout == "0 4 0"


def test_sigterm_ends_the_compiler_and_what_it_started(package, files, tmp_path):
    _, mcc = files(
        {"k.cu": "", "mcc": "#!/bin/sh\nsh -c 'echo $$ >started; exec sleep 300' &\nwait\n"}
    )
    mcc.chmod(0o755)
    command, started = [package / "toolkit/bin/nvcc", "-c", "k.cu"], tmp_path / "started"
    env = os.environ | SIM | {"PYTORCH_MCC": str(mcc)}
    with subprocess.Popen(command, cwd=tmp_path, env=env) as driver:
        while driver.poll() is None and not (started.exists() and started.read_text()):
            time.sleep(0.01)
        driver.terminate()
    assert driver.returncode == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), signal.SIGKILL)
