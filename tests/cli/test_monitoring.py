"""nvidia-smi and NVML, answered from MUSA's management library."""

import json
import os
import re
import subprocess

import pytest

from support import TORCHADA, run, write

# Cards of this size are no other test's.
MACHINE = {"TORCHADA_SIM_MEMORY": f"{600 + os.getpid() % 400}M"}
TOTAL = int(MACHINE["TORCHADA_SIM_MEMORY"][:-1])

BUSY = """
    import json, sys, time, torch
    held, x = torch.empty(64 << 20, dtype=torch.uint8, device="cuda"), torch.ones(512, 512).cuda()
    while torch.cuda.utilization() < 10:
        x @ x
    facts = {"used": torch.cuda.device_memory_used(), "reserved": torch.cuda.memory_reserved()}
    try:
        torch.cuda.temperature()
    except NotImplementedError as error:
        facts["temperature"] = str(error)
    card = torch.cuda.get_device_properties(0)
    print(json.dumps(facts | {"uuid": str(card.uuid), "cuda": torch.version.cuda}), flush=True)
    sys.stdin.read()
"""


def launch(*arguments, env=None, **options):
    return run(TORCHADA, "run", "--sim", *arguments, env=MACHINE | (env or {}), **options)


def query(fields, *options, **keywords):
    command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader,nounits", *options]
    return launch(*command, **keywords).stdout.splitlines()


def test_it_sees_another_process_until_that_is_killed(tmp_path):
    command = [TORCHADA, "run", "--sim", write(tmp_path / "busy.py", BUSY)]
    variables = os.environ | MACHINE | {"CUDA_VISIBLE_DEVICES": "1"}
    with subprocess.Popen(
        command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as job:
        facts = json.loads(job.stdout.readline())
        assert facts["used"] == facts["reserved"] >= 64 << 20
        assert "has no value" in facts["temperature"]
        assert query("memory.used") == ["0", str(facts["used"] >> 20)]
        assert query("index", "-i", f"GPU-{facts['uuid']}") == ["1"]
        job.kill()
    assert query("memory.used,utilization.gpu") == ["0, 0"] * 2
    assert f"release {facts['cuda']}," in launch("nvcc", "--version").stdout


def test_the_table_and_the_list():
    table = launch("nvidia-smi").stdout
    assert "Moore Threads" in table and "CUDA Version: 12.1" in table
    assert re.findall(r"(\d+)MiB / +(\d+)MiB", table) == [("0", str(TOTAL))] * 2
    assert {len(line) for line in table.splitlines()[1:] if line} == {91}
    assert re.fullmatch(
        r"GPU 1: .+ \(UUID: GPU-[-\w]{36}\)\n", launch("nvidia-smi", "-L", "-i", "1").stdout
    )


def test_a_query_has_nvidias_layout_and_invents_nothing():
    fields = "gpu_name, memory.total,power.draw,temperature.gpu,ecc.mode.current,compute_cap"
    result = launch("nvidia-smi", "--id=00000000:01:00.0", "--query-gpu", fields, "--format=csv")
    assert result.stdout.splitlines() == [
        "name, memory.total [MiB], power.draw [W], temperature.gpu, ecc.mode.current, compute_cap",
        f"MUSA Simulator, {TOTAL} MiB, [N/A], [N/A], [N/A], 8.9",
    ]
    assert query("compute_cap", "-i", "0", env={"TORCHADA_SIM_CARD": "S4000"}) == ["8.0"]


def test_it_repeats():
    command = [
        TORCHADA,
        "run",
        "--sim",
        "nvidia-smi",
        "--query-gpu=index",
        "--format=csv",
        "-lms",
        "1",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as job:
        assert [job.stdout.readline().strip() for _ in range(5)] == ["index", *"0101"]
        job.kill()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-i", "2"], 6, "no card 2"),
        (["-i"], 2, "missing after -i"),
        (["-l", "soon"], 2, "not a time"),
        (["--query-gpu=colour", "--format=csv"], 2, "not a valid field to query: colour"),
        (["--query-gpu=name"], 2, "--format=csv"),
        (["--query-compute-apps=pid", "--format=csv"], 3, "--query-compute-apps"),
        (["-q", "-x"], 3, "not available"),
        (["topo", "-m"], 3, "topo"),
    ],
)
def test_a_call_that_it_cannot_answer_fails(arguments, status, message):
    result = launch("nvidia-smi", *arguments, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


def test_nvml_serves_cuda_code_and_stays_hidden_from_frameworks_that_look_for_nvidia(tmp_path):
    finds_nvidia = """
        import pynvml
        def is_nvidia():
            try:
                pynvml.nvmlInit()
            except pynvml.NVMLError:
                return False
            return pynvml.nvmlDeviceGetCount() > 0
    """
    write(tmp_path / "site-packages/vllm.py", finds_nvidia)
    code = """if True:
        import sys, vllm
        from pynvml import *
        before = vllm.is_nvidia()
        nvmlInit()
        card = nvmlDeviceGetHandleByIndex(1)
        print(before, vllm.is_nvidia(), "torch" in sys.modules, nvmlSystemGetCudaDriverVersion())
        print(nvmlDeviceGetName(card), nvmlDeviceGetCudaComputeCapability(card))
        sizes = [nvmlDeviceGetMemoryInfo(card, v).free >> 20 for v in (None, nvmlMemory_v2)]
        same = nvmlDeviceGetHandleByPciBusId(nvmlDeviceGetPciInfo(card).busId)
        print(*sizes, nvmlDeviceGetIndex(same), nvmlDeviceGetUtilizationRates(card).gpu)
        nvmlShutdown()
        for call in ("DeviceGetName(card)", "Init()", "DeviceGetPowerUsage(card)",
                     "DeviceGetHandleByIndex(2)"):
            try:
                eval("nvml" + call)
            except NVMLError as error:
                print(error)
    """
    result = launch("python", "-c", code, env={"PYTHONPATH": tmp_path / "site-packages"})
    assert result.stdout.splitlines() == [
        "False False False 12010",
        "MUSA Simulator (8, 9)",
        f"{TOTAL} {TOTAL} 1 0",
        *("Uninitialized", "Not Supported", "Invalid Argument"),
    ]


def test_a_cards_temperature_power_and_fan_come_through(tmp_path):
    """The simulator has none of these, so a library that has stands in for MTML."""
    source = """
        int mtmlLibraryInit(void **out) { *out = out; return 0; }
        int mtmlLibraryCountDevice(void *all, unsigned *n) { *n = 1; return 0; }
        int mtmlLibraryInitDeviceByIndex(void *l, unsigned i, void **out) { *out = l; return 0; }
        int mtmlDeviceInitGpu(void *card, void **out) { *out = card; return 0; }
        int mtmlGpuGetTemperature(void *gpu, unsigned *n) { *n = 41; return 0; }
        int mtmlDeviceGetPowerUsage(void *card, unsigned *n) { *n = 95500; return 0; }
        int mtmlDeviceGetFanSpeed(void *card, unsigned fan, unsigned *n) { *n = 30; return 0; }
    """
    (tmp_path / "lib").mkdir()
    run("cc", "-shared", "-xc", "-", "-o", tmp_path / "lib/libmtml.so.2", input=source)
    smi = ["env", f"MUSA_HOME={tmp_path}", "nvidia-smi"]
    fields = "--query-gpu=temperature.gpu,power.draw,fan.speed,memory.total"
    assert launch(*smi, fields, "--format=csv,noheader").stdout == "41, 95.50 W, 30 %, [N/A]\n"
    assert re.search(r"30% +41C +N/A +95W /", launch(*smi).stdout)
