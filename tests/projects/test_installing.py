"""Each way of installing gives a package that trains and builds kernels, away from the checkout."""

import re
import shutil
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from support import ROOT, run

# The wheel is the optimised build. The others show that no file is missing, and compile quickly.
UNOPTIMISED = {"SKBUILD_CMAKE_BUILD_TYPE": "None"}


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.tar.gz"))


@pytest.fixture
def wheel():
    """The one that `make install` built."""
    (path,) = Path(sys.prefix).glob("wheel/torchada-*.whl")
    return path


@pytest.fixture
def git_url(sdist, tmp_path):
    """A repository of the working tree's files, so that uncommitted work is tested too."""
    with tarfile.open(sdist) as archive:
        archive.extractall(tmp_path, filter="data")
    repository = next(tmp_path.glob("torchada-*"))
    (repository / "PKG-INFO").unlink()
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the files"]):
        run(*git, *command)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", ["wheel", "sdist", "git_url"])
def test_the_installed_package_trains_the_demo_and_builds_a_kernel(source, request, tmp_path):
    home = tmp_path / "an env"
    venv.create(home, symlinks=True)
    pip = sys.executable, "-m", "pip", "--python", home / "bin/python"
    run(*pip, "install", request.getfixturevalue(source), env=UNOPTIMISED, cwd=tmp_path)
    # torch is borrowed. That folder comes later on the path, and its own .pth files are not run.
    packages = next(home.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    checkouts_own = f"{sysconfig.get_path('purelib')}/torchada/"
    for name in ("train.py", "saxpy.cu"):
        shutil.copy(ROOT / "examples" / name, tmp_path)

    def launch(*command, **env):
        return run(home / "bin/torchada", "run", "--sim", *command, cwd=tmp_path, env=env)

    trained = launch("train.py", "--steps", 10, "--log-every", 1, PYTHONVERBOSE="1")
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", trained.stdout)]
    assert "training on cuda:0" in trained.stdout and losses[-1] < losses[0]
    assert f"{packages}/torchada/_sim/torch_musa/" in trained.stderr
    assert checkouts_own not in trained.stderr

    built = launch("nvcc", "--verbose", "saxpy.cu", "-o", "saxpy")
    assert f"{packages}/torchada/_sim/sdk/bin/mcc" in built.stderr
    assert checkouts_own not in built.stderr
    assert launch("./saxpy").stdout == "y[999] = 1999: no error\n"
