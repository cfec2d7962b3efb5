"""Puts all that the tests install or load in the folder given, so that they need no network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

ROOT = Path(__file__).resolve().parent.parent
LOCKS = ROOT / "tests/compat/projects"

# Other releases than the environment's own, by the name of their folder.
UNPACKED = {
    "oldest-pip": "pip==23.0",
    "newest-pip": "pip==26.3.1",
    "older-cmake": "cmake==3.25.2",
}
VENDORS_PACKAGE = "torchada==0.1.103"
MODEL, REVISION = "distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa"
MODEL_FILES = (
    *("config.json", "generation_config.json", "model.safetensors"),
    *("merges.txt", "tokenizer.json", "tokenizer_config.json", "vocab.json"),
)


def pip(*arguments: str | Path, **variables: str) -> None:
    command = [sys.executable, "-m", "pip", "--quiet", *map(str, arguments)]
    subprocess.run(command, env=os.environ | variables, check=True)


def fetch_wheels(folder: Path) -> None:
    constraints = (ROOT / "constraints.txt").as_uri()
    wheel = "wheel", "--wheel-dir", folder, "--find-links", folder.as_uri()
    pip(*wheel, "-c", constraints, "-r", ROOT / "requirements-build.txt")
    # gpustat has only an sdist. Only these variables reach its build: the second, from pip 26.2 on.
    locked = {"PIP_CONSTRAINT": constraints, "PIP_BUILD_CONSTRAINT": constraints}
    pip(*wheel, "--no-deps", "-c", LOCKS / "gpustat.lock", "gpustat", **locked)
    pip(*wheel, "-c", LOCKS / "gpustat.lock", "gpustat")
    pip(*wheel, "--no-deps", "-c", LOCKS / "ignite.lock", "pytorch-ignite", VENDORS_PACKAGE)


def fetch_model(folder: Path) -> None:
    """The files stay in the user's cache of Hugging Face, which other checkouts share."""
    folder.mkdir()
    for name in MODEL_FILES:
        (folder / name).symlink_to(hf_hub_download(MODEL, name, revision=REVISION))


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "wheels").mkdir(parents=True)
    fetch_wheels(folder / "wheels")
    for name, pin in UNPACKED.items():
        pip("install", "--no-deps", "--target", folder / name, pin)
    fetch_model(folder / "distilgpt2")


if __name__ == "__main__":
    main()
