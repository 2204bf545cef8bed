"""NVIDIA's cards, through the driver's own interface in cuda-bindings."""

import functools
import struct
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from cuda.bindings import driver as cu

from thalweg.drivers import nvrtc
from thalweg.drivers.base import Driver
from thalweg.drivers.device import Device, DeviceError
from thalweg.drivers.nvrtc import CudaError, checked

#: Of CUDA: a cubin needs a driver of its own major version, or a later one.
_MAJOR = cu.CUDA_VERSION // 1000


def _architecture(card: Any) -> int:
    names = cu.CUdevice_attribute
    major = cu.cuDeviceGetAttribute(names.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, card)
    minor = cu.cuDeviceGetAttribute(names.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, card)
    return int(10 * checked(major) + checked(minor))


def _flaw(card: Any) -> str:
    other_way = 'or use the card through OpenCL: pip install "thalweg[opencl]"'
    if (major := checked(cu.cuDriverGetVersion()) // 1000) < _MAJOR:
        return f"its driver is for CUDA {major}; update it to CUDA {_MAJOR}, {other_way}"
    if not (known := nvrtc.architectures()):
        return 'NVRTC, which compiles the kernels, is missing: pip install "thalweg[cuda]"'
    if (own := _architecture(card)) > max(known):
        return f"this NVRTC is older than sm_{own}; upgrade nvidia-cuda-nvrtc, {other_way}"
    return (
        "" if own in known else f"CUDA {_MAJOR} does not serve sm_{own}; take another, {other_way}"
    )


def _entry(number: int) -> Device:
    card = checked(cu.cuDeviceGet(number))
    name = checked(cu.cuDeviceGetName(256, card)).partition(b"\0")[0].decode(errors="replace")
    return Device(name, "cuda", True, checked(cu.cuDeviceTotalMem(card)), number, _flaw(card))


def find_devices() -> tuple[Device, ...]:
    """In CUDA's order, which has the fastest first."""
    try:
        checked(cu.cuInit(0))
        return tuple(map(_entry, range(checked(cu.cuDeviceGetCount()))))
    except CudaError as error:
        raise DeviceError(f"NVIDIA's driver offers no card ({error})") from error
    except RuntimeError as error:
        raise DeviceError("NVIDIA's driver (libcuda) is not installed, or is too old") from error


@functools.cache
def _context(number: int) -> Any:
    """The one that other libraries in the process use too."""
    return checked(cu.cuDevicePrimaryCtxRetain(checked(cu.cuDeviceGet(number))))


def _within(context: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls it from any thread, and leaves that thread's own context as it was."""
    checked(cu.cuCtxPushCurrent(context))
    try:
        return checked(function(*arguments))
    finally:
        cu.cuCtxPopCurrent()


@functools.cache
def _function(number: int, name: str, text: str) -> Any:
    binary = nvrtc.cubin(name, text, f"sm_{_architecture(checked(cu.cuDeviceGet(number)))}")
    module = _within(_context(number), cu.cuModuleLoadData, binary)
    return _within(_context(number), cu.cuModuleGetFunction, module, name.encode())


def _destroy(context: Any, stream: Any) -> None:
    with suppress(CudaError):
        _within(context, cu.cuStreamDestroy, stream)


class _Kernel:
    """A function, and room for its arguments, which a launch copies before it returns."""

    def __init__(self, function: Any) -> None:
        self.function = function
        self._layout: struct.Struct | None = None

    def arguments(self, handles: list[int], numbers: bytes) -> int:
        """The address of a table of the arguments' addresses."""
        if self._layout is None:
            self._layout = struct.Struct(f"{len(handles)}Q{len(numbers)}s")
            self._values = np.zeros(-(-self._layout.size // 8), np.uint64)
            self._table = self._values.ctypes.data + 8 * np.arange(len(handles) + 1)
            self._address: int = self._table.ctypes.data
        self._layout.pack_into(self._values.data, 0, *handles, numbers)
        return self._address


def open_driver(device: Device) -> Driver:
    try:
        return CudaDriver(device)
    except CudaError as error:
        raise DeviceError(f"{device} cannot be opened: {error}") from error


class CudaDriver(Driver):
    _failures = CudaError

    def __init__(self, device: Device) -> None:
        super().__init__(device, device.memory)
        context = _context(device._number)
        self._call = functools.partial(_within, context)
        self._stream = self._call(cu.cuStreamCreate, cu.CUstream_flags.CU_STREAM_NON_BLOCKING)
        weakref.finalize(self, _destroy, context, self._stream).atexit = False

    def _is_out_of_memory(self, error: Exception) -> bool:
        return str(error) == "CUDA_ERROR_OUT_OF_MEMORY"

    def _compile(self, name: str, text: str) -> _Kernel:
        return _Kernel(_function(self.device._number, name, text))

    def _allocate(self, size: int) -> int:
        return int(self._call(cu.cuMemAlloc, size))

    def _clear(self, handle: int, size: int) -> None:
        self._call(cu.cuMemsetD8Async, handle, 0, size, self._stream)

    def _free(self, handle: int) -> None:
        self._finish()
        self._call(cu.cuMemFree, handle)

    def _write(self, handle: int, offset: int, data: memoryview) -> object:
        self._call(cu.cuMemcpyHtoDAsync, handle + offset, data, data.nbytes, self._stream)
        return data

    def _read(self, handle: int, offset: int, out: memoryview) -> None:
        self._call(cu.cuMemcpyDtoHAsync, out, handle + offset, out.nbytes, self._stream)
        self._finish()

    def _copy(self, source: int, target: int, size: int) -> None:
        self._call(cu.cuMemcpyDtoDAsync, target, source, size, self._stream)

    def _launch(
        self,
        kernel: _Kernel,
        groups: tuple[int, int],
        lanes: tuple[int, int],
        handles: list[int],
        numbers: bytes,
    ) -> None:
        table = kernel.arguments(handles, numbers)
        self._call(
            cu.cuLaunchKernel, kernel.function, *groups, 1, *lanes, 1, 0, self._stream, table, 0
        )

    def _finish(self) -> None:
        self._call(cu.cuStreamSynchronize, self._stream)
