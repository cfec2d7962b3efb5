"""What the tests share."""

import contextlib
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parent.parent
TORCHADA = str(Path(sys.executable).parent / "torchada")
# What `make setup` has fetched.
FETCHED = Path(sys.prefix, "fetched")
SIM = {"TORCHADA_SIM": "1"}


def torch_is_before(release):
    import torch

    return torch.__version__ < release


def load_simulator():
    """Brings the simulated card and the adapter into this process, and not into its children."""
    with mock.patch.dict(
        os.environ, SIM, TORCHADA_SIM_VERSION=os.environ.get("TESTED_RELEASE", "")
    ):
        import torchada
    assert torchada.is_musa_platform()


@contextlib.contextmanager
def adapter_restarted(**environment):
    """Applies the patches afresh under these variables, and once more afterwards."""
    import torchada

    torchada.undo_patches()
    try:
        with mock.patch.dict(os.environ, environment):
            torchada.apply_patches()
        yield
    finally:
        torchada.undo_patches()
        torchada.apply_patches()


def run(*command, env=None, check=True, timeout=900, **options):
    """Runs a program, with `env` added to the environment, and captures its output."""
    result = subprocess.run(
        [str(word) for word in command],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )
    assert not check or result.returncode == 0, f"{result.stdout}\n{result.stderr}"
    return result


def python(code, **options):
    return run(sys.executable, "-c", textwrap.dedent(code), **options)


def torchrun(script, *arguments, env=None, **options):
    """Runs a script on each simulated card."""
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = [f"{sys.prefix}/bin/torchrun", "--nproc-per-node=gpu", *meeting, script, *arguments]
    env = {"GLOO_SOCKET_IFNAME": "lo", **(env or {})}
    return run(TORCHADA, "run", "--sim", *command, env=env, **options)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path
