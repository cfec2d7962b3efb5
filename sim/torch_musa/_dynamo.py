"""Introduces the device to Dynamo."""

from typing import Any

import torch
from torch._dynamo.device_interface import DeviceInterface, register_interface_for_device

from . import _MUSAC
from .core import device as _device
from .core import stream as _stream
from .core._utils import DeviceUnion


class MusaInterface(DeviceInterface):
    device = _device.Device
    Event = _stream.Event
    Stream = _stream.Stream

    class Worker:
        set_device = staticmethod(_device.set_device)
        current_device = staticmethod(_device.current_device)

        @staticmethod
        def get_device_properties(device: DeviceUnion = None) -> Any:
            return _device.get_device_properties(device)

    current_device = staticmethod(_device.current_device)
    set_device = staticmethod(_device.set_device)
    device_count = staticmethod(_device.device_count)
    synchronize = staticmethod(_device.synchronize)
    get_device_properties = staticmethod(_device.get_device_properties)
    exchange_device = staticmethod(_device._exchange_device)
    maybe_exchange_device = staticmethod(_device._maybe_exchange_device)
    stream = staticmethod(_stream.stream)
    current_stream = staticmethod(_stream.current_stream)
    set_stream = staticmethod(_stream.set_stream)
    _set_stream_by_id = staticmethod(_stream._set_stream_by_id)
    get_raw_stream = staticmethod(_MUSAC._musa_getCurrentRawStream)

    @staticmethod
    def is_available() -> bool:
        return _device.is_available()

    @staticmethod
    def get_compute_capability(device: DeviceUnion = None) -> int:
        major, minor = _device.get_device_capability(device)
        return 10 * major + minor

    @staticmethod
    def is_bf16_supported(including_emulation: bool = False) -> bool:
        return _device.is_bf16_supported()


for _name in ["musa", *(f"musa:{index}" for index in range(_device.device_count()))]:
    register_interface_for_device(_name, MusaInterface)

torch._dynamo.trace_rules.torch_name_rule_map.append(
    {
        f"torch_musa.{name}": torch._dynamo.variables.TorchInGraphFunctionVariable
        for name in ("current_stream", "default_stream", "stream")
    }
)
torch._dynamo.trace_rules.get_torch_obj_rule_map.cache_clear()
