"""The vendor's package, which was written against the real torch_musa, on our simulator."""

import sys

from support import ROOT, run


def test_the_vendors_package_moves_tensors_on_the_simulator(tmp_path):
    # Its import tries to build an extension, and only warns if it cannot. That is not the point.
    env = {"TORCH_EXTENSIONS_DIR": tmp_path, "CXX": "false", "PYTORCH_MCC": "false"}
    result = run(sys.executable, ROOT / "tools/vendor_peer.py", env=env)
    assert result.stdout.splitlines()[-1] == "musa:0 musa:1 [[2.0, 3.0, 4.0]]"
