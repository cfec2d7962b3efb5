"""What is particular to pip."""

import shutil

import pytest

from support import FETCHED

NEWEST = FETCHED / "newest-pip"


def changed_pip(site, old, new):
    """A release of pip in which one name is another."""
    folder = shutil.copytree(NEWEST, site.folder / "future", ignore=shutil.ignore_patterns("*.pyc"))
    for path in folder.glob("pip/_internal/**/*.py"):
        path.write_text(path.read_text().replace(old, new))
    for path in folder.glob(f"pip/_internal/*/{old}.py"):
        path.rename(path.with_stem(new))
    return "python3", folder / "pip/__pip-runner__.py"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("match_markers", "fits_markers", "[unknown-installer]"),
        ("req_install", "req_to_install", "[stack-replaced]"),
    ],
)
def test_a_release_that_defeats_the_hooks_is_stopped(site, old, new, message):
    pip = changed_pip(site, old, new)
    for command in ["install", "painter"], ["uninstall", "-y", "torch"]:
        result = site.run(*pip, *command, check=False)
        assert result.returncode and message in result.stderr
        assert site.added() == {}


def test_a_folder_that_turns_out_to_be_of_the_stack_is_not_installed(site):
    ours = site.project("torchvision", folder=site.folder / "vision")
    theirs = site.project("kernels", folder=site.folder / "torch")
    said = site.run("-m", "pip", "install", ours, theirs).stderr
    assert site.added() == {"kernels": "1.0"} and "kept: torchvision" in said


def test_a_missing_part_of_the_stack_can_be_built_from_its_source(site):
    site.run("-m", "pip", "install", site.project("torchaudio", folder=site.folder / "audio"))
    assert site.added() == {"torchaudio": "1.0"}


def test_the_summary_leaves_out_releases_that_were_given_up(site):
    site.wheel("picky", "2.0", "torch==1.0", "helper>1")
    site.wheel("picky", "1.0", "torch==2.11.0")
    said = site.run("-m", "pip", "install", "picky").stderr
    assert "kept: torch" in said and "overruled" not in said


def test_a_package_that_needs_more_than_installing_is_named(site):
    site.wheel("onnxruntime_gpu", "1.0")
    said = site.run("-m", "pip", "install", "--dry-run", "onnxruntime-gpu").stderr
    assert "runs the model on the CPU. On MUSA, install onnxruntime-musa" in said


def test_a_download_is_as_written(site):
    site.run("-m", "pip", "download", "--no-deps", "--dest", "got", "torch==2.5.1")
    assert [path.name for path in site.folder.glob("got/*")] == ["torch-2.5.1-py3-none-any.whl"]


def test_a_build_in_a_virtual_environment_sees_the_stack(simulated):
    folder = simulated.project(
        "mine", requires=["torch"], code="import torch; built = torch.musa.device_count()"
    )
    pip = "python3", NEWEST / "pip/__pip-runner__.py"
    simulated.run(*pip, "install", "--use-feature=venv-isolation", folder)
    assert simulated.value("mine.built", "mine") == "2"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a = { install = 'biuld' }", "install is keep, leave-out, build or as-written"),
        ("a = 'build'", "a package takes a table"),
        ("a = { setup = 'build' }", "takes install, cuda-available, check and module"),
        ("'a,b' = { install = 'build' }", "a package's name has"),
        ("a = {", "pyproject.toml: "),
    ],
)
def test_a_wrong_row_is_named(site, row, cause):
    (site.folder / "pyproject.toml").write_text(f"[tool.torchada.packages]\n{row}\n")
    result = site.run("true", check=False)
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize(
    ("code", "command"),
    [
        ("import flash_attn.bert_padding", "flash-attn"),
        ("raise ImportError('the package flash_attn seems to be not installed')", "flash-attn"),
        ("FLASH_ATTN_2_AVAILABLE = False\nassert FLASH_ATTN_2_AVAILABLE", "flash-attn"),
        ("from apex.normalization import FusedRMSNorm", "apex"),
    ],
)
def test_a_missing_stand_in_ends_with_the_command_that_installs_it(site, code, command):
    (site.folder / "a.py").write_text(code)
    said = site.run("a.py", check=False).stderr
    assert f"run `torchada run pip install {command}`" in said.splitlines()[-1]
