"""Any maker's device, through PyOpenCL."""

import functools
import sqlite3
from contextlib import suppress
from typing import Any

import numpy as np
import pyopencl as cl

from thalweg.drivers.base import LANES, Driver
from thalweg.drivers.device import Device, DeviceError

PRELUDE = """\
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define KERNEL __kernel
#define GLOBAL __global
#define RESTRICT restrict
#define SHARED __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define GROUP_X ((int)get_group_id(0))
#define GROUP_Y ((int)get_group_id(1))
#define LANE_X ((int)get_local_id(0))
#define LANE_Y ((int)get_local_id(1))
#define AS_FLOAT(bits) as_float((uint)(bits))
#define AS_UINT(value) as_uint((float)(value))
#define AS_DOUBLE(bits) as_double((ulong)(bits))
#define AS_ULONG(value) as_ulong((double)(value))
#define ATOMIC_MAX(place, value) atom_max(place, (ulong)(value))
#define ATOMIC_INC(place) atomic_inc(place)
#line 1
"""
#: The processor's rounding. Warnings are off, since printed text has unused values.
_OPTIONS = ("-cl-fp32-correctly-rounded-divide-sqrt", "-cl-denorms-are-zero", "-w")


@functools.cache
def _handles() -> list[Any]:
    """Those with memory of their own come first, and then the largest."""
    found = []
    with suppress(cl.Error):  # no platform
        for platform in cl.get_platforms():
            with suppress(cl.Error):  # a driver without its card
                found += [each for each in platform.get_devices() if each.available]
    return sorted(found, key=lambda each: (_shares_memory(each), -each.global_mem_size))


def _shares_memory(handle: Any) -> bool:
    with suppress(cl.Error):  # optional since OpenCL 2
        return bool(handle.host_unified_memory)
    return False


def _flaw(handle: Any) -> str:
    extensions = handle.extensions.split()
    if "cl_khr_fp64" not in extensions:
        return "it has no float64, which the budget's sums need even in a float32 model"
    if "cl_khr_int64_extended_atomics" not in extensions:
        return "it has no 64-bit atomics (cl_khr_int64_extended_atomics)"
    if not handle.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT:
        return "it has no correctly rounded float32 division and square root"
    if handle.max_work_group_size < LANES:
        return f"its work-groups have {handle.max_work_group_size} lanes, and {LANES} are needed"
    return ""


def find_devices() -> tuple[Device, ...]:
    if not _handles():
        raise DeviceError("no OpenCL driver offers a device; install the one from the card's maker")
    return tuple(
        Device(
            handle.name.strip(),
            "opencl",
            bool(handle.type & cl.device_type.GPU),
            handle.global_mem_size,
            number,
            _flaw(handle),
        )
        for number, handle in enumerate(_handles())
    )


@functools.cache
def _context(number: int) -> Any:
    return cl.Context([_handles()[number]])


@functools.cache
def _program(number: int, text: str) -> Any:
    """PyOpenCL keeps it on disk, unless the platform does."""
    return cl.Program(_context(number), PRELUDE + text).build(_OPTIONS)


def open_driver(device: Device) -> Driver:
    try:
        return OpenClDriver(device)
    except cl.Error as error:
        raise DeviceError(f"{device} cannot be opened: {error}") from error


class OpenClDriver(Driver):
    _failures = cl.Error

    def __init__(self, device: Device) -> None:
        super().__init__(device, _handles()[device._number].max_mem_alloc_size)
        self._context = _context(device._number)
        self._queue = cl.CommandQueue(self._context)

    def _is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, cl.MemoryError)

    def _compile(self, name: str, text: str) -> Any:
        try:
            # A kernel holds its arguments, so threads can share only the program.
            return cl.Kernel(_program(self.device._number, text), name)
        except (OSError, sqlite3.Error) as error:
            raise DeviceError(
                f"PyOpenCL cannot keep its cache ({error}); set XDG_CACHE_HOME to a folder that "
                "can be written, or PYOPENCL_NO_CACHE=1"
            ) from error

    def _allocate(self, size: int) -> Any:
        return cl.Buffer(self._context, cl.mem_flags.READ_WRITE, size)

    def _clear(self, handle: Any, size: int) -> None:
        zero = np.zeros(1 if size % 4 else 4, np.uint8)
        cl.enqueue_fill_buffer(self._queue, handle, zero, 0, size)

    def _free(self, handle: Any) -> None:
        # Or a loop could queue more copies of the state than there is memory for.
        self._finish()
        handle.release()

    def _write(self, handle: Any, offset: int, data: memoryview) -> object:
        return cl.enqueue_copy(self._queue, handle, data, dst_offset=offset, is_blocking=False)

    def _read(self, handle: Any, offset: int, out: memoryview) -> None:
        cl.enqueue_copy(self._queue, out, handle, src_offset=offset, is_blocking=True)

    def _copy(self, source: Any, target: Any, size: int) -> None:
        cl.enqueue_copy(self._queue, target, source, byte_count=size)

    def _launch(
        self,
        kernel: Any,
        groups: tuple[int, int],
        lanes: tuple[int, int],
        handles: list[Any],
        numbers: bytes,
    ) -> None:
        kernel.set_args(*handles, numbers)
        cl.enqueue_nd_range_kernel(self._queue, kernel, groups, lanes, None, None, True)

    def _finish(self) -> None:
        self._queue.finish()
