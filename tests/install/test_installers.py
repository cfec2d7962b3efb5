"""What holds for each release of pip, and for `uv pip`."""

import hashlib
from importlib import metadata

import pytest

from support import FETCHED, run


@pytest.fixture(params=["oldest pip", "newest pip", "uv"])
def installer(request):
    def call(site, *arguments, env=None, **options):
        if request.param == "uv":
            return site.run("uv", "pip", *arguments, env=env, **options)
        folder = FETCHED / request.param.replace(" ", "-")
        assert folder.is_dir()
        return site.run("python3", folder / "pip/__pip-runner__.py", *arguments, env=env, **options)

    call.is_uv = request.param == "uv"
    return call


def test_a_list_installs_as_written_and_the_summary_says_how(site, installer):
    (site.folder / "base.txt").write_text("torch==2.5.1+cu121\nnvidia-cublas-cu12==12.1.3.1\n")
    (site.folder / "requirements.txt").write_bytes(
        b"\xef\xbb\xbf-r base.txt\r\nFlash_Attn == 2.6.3  # fast\r\npainter\r\ntorchvision\r\n"
        b"torchaudio\r\nabsent; sys_platform == 'win32'\r\n"
    )
    said = installer(site, "install", "-r", "requirements.txt").stderr
    assert site.added() == {
        "flash_attn": "2.6.3+torchada",
        "xformers": "0.0.28.post3+torchada",
        "painter": "1.0",
        "helper": "1.0",
    }
    assert said[said.index("torchada: note") :].splitlines()[1:6] == [
        "  kept: torch 2.11.0.post2+musa5.2.0, torchvision 0.26.0+musa",
        "  left out: nvidia-cublas-cu12, nvidia-cudnn-cu12, torchaudio",
        "  stood in for: flash-attn 2.6.3, xformers 0.0.28.post3",
        "  overruled: torch<2.6, from painter 1.0",
        "  overruled: torch==2.5.1+cu121, from base.txt",
    ]
    assert "warning: torchaudio is not installed" in said
    assert "ERROR" not in said


@pytest.mark.parametrize(
    "arguments",
    [
        ["--upgrade", "torch", "torchvision", "torchada"],
        ["--force-reinstall", "torch==2.14.0"],
        ["index/torch-2.5.1-py3-none-any.whl"],
        ["torch @ https://127.0.0.1:9/whl/cu121/torch-2.5.1%2Bcu121-cp311-cp311-linux_x86_64.whl"],
    ],
    ids=lambda words: words[0][:20],
)
def test_no_way_of_asking_for_torch_replaces_it(site, installer, arguments):
    result = installer(site, "install", *arguments, "helper")
    assert site.added() == {"helper": "1.0"}
    assert "kept: torch 2.11.0.post2" in result.stderr and "markers" not in result.stdout


def test_a_wheel_for_nvidia_that_is_named_by_address_gets_the_stand_in(site, installer):
    file = "flash_attn-2.7.4.post1+cu12torch2.5cxx11abiFALSE-cp310-cp310-linux_x86_64.whl"
    (site.folder / "r.txt").write_text(f"https://user:secret@127.0.0.1:9/v2/{file}\n")
    said = installer(site, "install", "-r", "r.txt", "git+https://127.0.0.1:9/NVIDIA/apex.git@a")
    assert site.added() == {"flash_attn": "2.7.4.post1+torchada", "apex": "0.1+torchada"}
    assert "secret" not in said.stderr


def test_a_stand_in_stays_through_an_upgrade_and_can_be_removed(site, installer):
    installer(site, "install", "xformers<0.0.26")
    installer(site, "install", "--upgrade", "xformers")
    assert site.added() == {"xformers": "0.0.25+torchada"}
    installer(site, "uninstall", *["-y"] * (not installer.is_uv), "xformers", "torch")
    assert site.added() == {} and not (site.packages / "xformers").exists()


def test_a_real_build_for_musa_wins(site, installer):
    site.put("flash_attn", "2.6.3", source="import torch_musa")
    wheel = site.wheel("sageattention", "0.2+musa")
    said = installer(site, "install", "flash-attn==2.8.3", wheel).stderr
    assert site.added() == {"flash_attn": "2.6.3", "sageattention": "0.2+musa"}
    assert "kept: flash-attn 2.6.3" in said


def test_a_target_folder_gets_no_torch(site, installer):
    installer(site, "install", "--target", "there", "painter")
    assert set(site.installed(site.folder / "there")) == {"painter", "helper", "xformers"}
    assert site.added() == {}


def test_hashes_are_still_checked(site, installer):
    digest = hashlib.sha256((site.index / "helper-1.0-py3-none-any.whl").read_bytes()).hexdigest()
    others = "".join(
        f"{pin} \\\n --hash=sha256:{'0' * 64}\n" for pin in ("torch==2.5.1", "xformers==0.0.36")
    )
    (site.folder / "r.txt").write_text(f"{others}helper==1.0 --hash=sha256:{'1' * 64}\n")
    assert installer(site, "install", "-r", "r.txt", check=False).returncode
    (site.folder / "r.txt").write_text(f"{others}helper==1.0 --hash=sha256:{digest}\n")
    installer(site, "install", "-r", "r.txt")
    assert site.added() == {"helper": "1.0", "xformers": "0.0.36+torchada"}


def test_an_extension_is_built_from_source(site, installer):
    code = "built = os.environ['MAMBA_FORCE_BUILD']"
    for name in "mamba_ssm", "kernels":
        site.wheel(name, "1.0", source="built = False")
        site.project(name, "torch", code=code, archive=True)
    said = installer(site, "install", "mamba-ssm", "kernels==1.0+pt25cu121").stderr
    assert site.value("mamba_ssm.built, kernels.built", "mamba_ssm, kernels") == "TRUE TRUE"
    assert "built from source: kernels 1.0, mamba" in said


def test_one_option_replaces_the_stack(site, installer):
    installer(site, "install", "torch==2.5.1", options=["--replace-stack"])
    assert site.installed()["torch"] == "2.5.1" and "nvidia_cudnn_cu12" in site.installed()


def test_an_environment_without_torch_musa_is_left_alone(site, bare, installer):
    words = "--python", bare.python
    arguments = ["install", *words] if installer.is_uv else [*words, "install"]
    installer(site, *arguments, "torch==2.5.1", "--target", "there")
    assert set(site.installed(site.folder / "there")) == {"torch", "nvidia_cudnn_cu12"}


def test_a_project_adds_rows(site, installer):
    (site.folder / "pyproject.toml").write_text(
        "[tool.torchada.packages]\nHelper = { install = 'leave-out' }\n"
        "xformers.install = 'as-written'\n"
    )
    site.wheel("xformers", "0.0.28.post3", "torch")
    installer(site, "install", "painter")
    assert site.added() == {"painter": "1.0", "xformers": "0.0.28.post3"}


@pytest.mark.parametrize("requires", [[], ["torch==2.5.1"]], ids=["undeclared", "pinned"])
def test_an_isolated_build_sees_the_stack_once_it_imports_torch(simulated, installer, requires):
    simulated.wheel("torch", "2.5.1", source="raise SystemExit('this is the one for NVIDIA')")
    simulated.put("other", "1.0")
    code = (
        "import importlib.util as u; alone = not u.find_spec('other'); import torch; "
        "built = alone, torch.ones(1).cuda().is_cuda, torch.musa.device_count()"
    )
    folder = simulated.project("mine", "torch==2.5.1", requires=requires, code=code)
    installer(simulated, "install", "-e", folder)
    assert simulated.value("mine.built", "mine") == "(True, True, 2)"
    assert simulated.installed() == {"mine": "1.0", "other": "1.0"}


def test_a_built_wheel_is_used_again_only_for_the_same_card(simulated, installer):
    simulated.project("kernels", code="built = os.urandom(8).hex()", archive=True)

    def build(target, card=None):
        if card:
            installer(
                simulated, "install", "--target", target, "kernels", env={"TORCHADA_SIM_CARD": card}
            )
        else:
            plain = ["uv", "pip"] if installer.is_uv else [simulated.python, "-m", "pip"]
            variables = simulated.variables
            run(
                *plain,
                "install",
                "--target",
                target,
                "kernels",
                env=variables,
                cwd=simulated.folder,
            )
        return (simulated.folder / target / "kernels/__init__.py").read_text()

    first = build("a", "S5000")
    assert build("b", "S5000") == first
    assert len({first, build("c", "S4000"), build("d")}) == 3


def test_an_exact_pin_of_the_vendors_torchada_keeps_this_one(simulated, installer):
    """vllm-musa has such a pin among its dependencies, and its setup.py imports torchada."""
    pin = "torchada==0.1.111"
    simulated.wheel("torchada", "0.1.111", source="raise SystemExit('this is from the vendor')")
    code = "import torchada; built = torchada.__version__"
    folder = simulated.project("plugin", pin, requires=[pin], code=code)
    said = installer(simulated, "install", folder).stderr
    ours = metadata.version("torchada")
    assert simulated.installed() == {"plugin": "1.0"}
    assert simulated.value("plugin.built", "plugin") == ours
    assert f"torchada {ours}" in said and f"overruled: {pin}" in said
