"""torch.backends.musa, which has the switch for matrix products."""

import os
from typing import Any, NoReturn

from ._switches import switch


class muBLASModule:
    allow_tf32 = switch(os.environ.get("TORCH_ALLOW_TF32_MUBLAS_OVERRIDE") == "1")

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"Unknown attribute {name}")

    def __setattr__(self, name: str, value: Any) -> None:
        getattr(self, name)
        super().__setattr__(name, value)


matmul = muBLASModule()
