"""Makes an environment that has the vendor's torchada, our simulated card, and nothing of ours.

Run as a script, it checks that the vendor's package moves tensors on the simulator. That package
was written against the real torch_musa, so this is evidence that the simulator is faithful.
"""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from _torchada import host

REQUIREMENT = "torchada==0.1.103"
FOLDER = Path(__file__).resolve().parent.parent / "build/vendor"

CHECK = """
import torchada, torch
assert torchada.__version__ == "0.1.103" and torchada.is_musa_platform()
x = torch.arange(3.0).cuda() + torch.ones(3, device="cuda") + torch.ones(3).to("cuda:0")
assert x.is_cuda and x.device == torch.device("cuda:0") and x.tolist() == [2, 3, 4]
layer = torch.nn.Linear(3, 1).cuda(1)
layer(x.cuda(1)).backward()
with torch.cuda.stream(torch.cuda.Stream()):
    torch.cuda.synchronize()
print(x.device, layer.weight.grad.device, layer.weight.grad.tolist())
"""


def interpreter() -> Path:
    """The environment's Python. It borrows this one's packages, which its own then hide."""
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(FOLDER)}))
    if not (packages / "torchada").is_dir():
        venv.create(FOLDER, clear=True, symlinks=True)
        install = ["pip", "install", "--quiet", "--no-deps", "--target", str(packages), REQUIREMENT]
        subprocess.run([sys.executable, "-m", *install], check=True)
    borrowed = (host.SIMULATOR, sysconfig.get_path("purelib"))
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    return FOLDER / "bin/python"


if __name__ == "__main__":
    sys.exit(subprocess.run([interpreter(), "-c", CHECK], check=False).returncode)
