import os
import subprocess

import pytest

from support import TORCHADA


@pytest.fixture
def cli(tmp_path):
    """Runs the command in an empty folder, on bytes, and holds it to an exit status."""

    def run(*arguments, status=0, env=None, **options):
        result = subprocess.run(
            [TORCHADA, *arguments],
            cwd=tmp_path,
            env=os.environ | {"MUSA_HOME": "", "LC_ALL": "C"} | (env or {}),
            timeout=60,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def files(tmp_path):
    """Writes files, given as {path: text or bytes}, into that folder."""

    def write(contents):
        for name, text in contents.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    return write
