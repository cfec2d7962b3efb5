"""Like the real package, this replaces torch's loader of CUDA storages by one that refuses."""

import torch


def _cuda_deserialize(storage: object, location: str) -> None:
    if location.startswith("cuda"):
        raise RuntimeError(
            f"Attempting to deserialize object on a CUDA device ({location}), and there is none; "
            "pass map_location='musa' or map_location='cpu' to torch.load"
        )


def register_deserialization() -> None:
    registry = torch.serialization._package_registry
    priority, tagger, _ = registry[1]
    registry[1] = (priority, tagger, _cuda_deserialize)
