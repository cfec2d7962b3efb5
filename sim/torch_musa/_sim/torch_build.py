"""A card's torch is built without CUDA, and PyPI's default with it."""

import torch


def take_out_cuda() -> None:
    if not torch._C._has_cuda:
        return
    torch.version.cuda = None
    torch._C._has_cuda = torch._C._has_cudnn = False
    # torch.cuda has imported these, and on any other build makes classes that only raise.
    imported = {*vars(torch.cuda.memory), *vars(torch.cuda.graphs)}
    for name in [name for name in vars(torch._C) if name.startswith("_cuda_")]:
        delattr(torch._C, name)
        if name in imported:
            setattr(torch._C, name, torch._utils._dummy_type(name))
