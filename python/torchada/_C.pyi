"""The C core of torchada."""

from collections.abc import Callable
from types import FrameType
from typing import Any, Literal

version: str

def redirect_install(library: str, cuda: int, musa: int, /) -> None:
    """Makes `library`'s device parser turn the first c10::DeviceType into the second."""

def redirect_rescan() -> None:
    """Extends the redirect to libraries loaded since the last scan."""

def redirect_undo() -> None: ...
def redirect_slots() -> int:
    """The number of linker slots that are redirected."""

def translate_device(device: Any, /) -> Any:
    """The MUSA form of a CUDA device or device string. Anything else passes through."""

def device_type_code(device: Any, /) -> int:
    """The c10::DeviceType of a torch.device, read from where the hooks expect it."""

def tensor_install(base: type, device_property: Any, to: Any, musa: Any, /) -> None:
    """Hooks is_cuda, cuda() and type() of torch's tensor base class. Undo even if it fails."""

def tensor_undo() -> None: ...
def audience_install(classify: Callable[[dict[str, Any]], bool], musa: Any, /) -> None:
    """Hooks torch.device.type. `classify` is asked once about each module's globals."""

def audience_undo() -> None: ...
def hears_cuda(module_globals: dict[str, Any] | None, /) -> bool:
    """Whether the module with these globals is told "this is CUDA"."""

def calling_module(frame: FrameType | None, /) -> dict[str, Any] | None:
    """The globals of the nearest module on the stack; exec'd code belongs to whoever runs it."""

def names_musa(source: bytes, /) -> bool:
    """Whether Python source names MUSA outside its comments and prose."""

def map_name(name: str, /) -> str | None:
    """The MUSA spelling of a CUDA name or header, or None if there is none."""

def torch_cuda_gaps() -> list[tuple[str, str]]:
    """The names in torch.cuda that do not work on MUSA, each with the rest of a sentence."""

def port(
    source: bytes,
    path: bytes,
    rules: tuple[tuple[str, bytes], ...],
    include_dirs: tuple[bytes, ...],
    /,
) -> tuple[bytes, list[tuple[str, Literal["note", "warning", "error"], int, int, bytes, bytes]]]:
    """The ported text, and each diagnostic's id, level, line, column, subject and message.

    `path` may be empty. Each of `rules` is a rule file's name and its contents.
    """

def bundled_rules(name: bytes, /) -> bytes | None: ...
def rotation_runtime_of(library: str, /) -> str | None:
    """The path of the runtime that `library` launches graphs on, if it is loaded and does."""

def rotation_install(library: str, cap: int, /) -> None:
    """Hooks `library`'s graph calls. RuntimeError says why it cannot."""

def rotation_undo() -> None:
    """Stops rotating new graphs. Those that rotate already go on working."""

def rotation_stats() -> dict[str, int]: ...
def rotation_pin(handle: int, /) -> int:
    """The runtime's own handle of an executable, which is then never evicted."""

def rotation_probe(runtime: str, most: int, /) -> int:
    """Makes executables until the driver refuses, and counts them. For a child process only."""

def moe_table_name(
    experts: int,
    width: int,
    card: str,
    dtype: str | None,
    block_n: int,
    block_k: int,
    per_channel: bool,
    down: bool,
    /,
) -> str:
    """The file name under which SGLang looks for a table."""

def moe_nearest_row(rows: dict[int, Any], tokens: int, /) -> Any:
    """The row whose key is nearest to `tokens`, or None if every key is smaller."""

def moe_default_row(
    tokens: int, experts: int, dtype: str | None, block_n: int, block_k: int, marlin: bool, /
) -> tuple[int, ...]:
    """The six launch settings for a batch that no table covers. Zero means unset."""
