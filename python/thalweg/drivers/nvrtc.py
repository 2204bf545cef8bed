"""Compiles the kernels for NVIDIA's cards. It needs no card."""

import re
from dataclasses import dataclass
from typing import Any

from cuda.bindings import nvrtc

from thalweg.drivers.base import LANES
from thalweg.drivers.cache import cached

PRELUDE = f"""\
typedef unsigned char uchar;
typedef unsigned int uint;
typedef unsigned long long ulong;
#define KERNEL extern "C" __global__ __launch_bounds__({LANES})
#define GLOBAL
#define RESTRICT __restrict__
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define GROUP_X ((int)blockIdx.x)
#define GROUP_Y ((int)blockIdx.y)
#define LANE_X ((int)threadIdx.x)
#define LANE_Y ((int)threadIdx.y)
#define AS_FLOAT(bits) __uint_as_float(bits)
#define AS_UINT(value) __float_as_uint(value)
#define AS_DOUBLE(bits) __longlong_as_double((long long)(bits))
#define AS_ULONG(value) ((ulong)__double_as_longlong(value))
#define ATOMIC_MAX(place, value) atomicMax(place, (ulong)(value))
#define ATOMIC_INC(place) atomicAdd(place, 1)
#line 1
"""
#: The processor's rounding, but that no card flushes float64's denormals.
_OPTIONS = ("--std=c++17", "--fmad=false", "--ftz=true", "--prec-div=true", "--prec-sqrt=true")


class CudaError(RuntimeError):
    """A call to NVRTC or to NVIDIA's driver has failed."""


@dataclass(frozen=True)
class Usage:
    """What one lane of a kernel takes: registers, and bytes that do not fit in them."""

    registers: int
    spill_stores: int
    spill_loads: int


def checked(answer: tuple[Any, ...]) -> Any:
    """The result, if any, that follows the status in each answer of cuda-bindings."""
    if answer[0]:
        raise CudaError(answer[0].name)
    return answer[1] if len(answer) == 2 else answer[1:]


def architectures() -> list[int]:
    """Those that it compiles for, such as 90; none if NVRTC is not installed."""
    try:
        return list(checked(nvrtc.nvrtcGetSupportedArchs()))
    except RuntimeError:
        return []


def _compiled(name: str, text: str, architecture: str, *more: str) -> tuple[bytes, str]:
    """The cubin and the log."""
    options = [each.encode() for each in (f"-arch={architecture}", "-w", *_OPTIONS, *more)]
    source = (PRELUDE + text).encode()
    program = checked(nvrtc.nvrtcCreateProgram(source, f"{name}.cu".encode(), 0, [], []))
    try:
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
        written = bytearray(checked(nvrtc.nvrtcGetProgramLogSize(program)))
        checked(nvrtc.nvrtcGetProgramLog(program, written))
        log = written.rstrip(b"\0").decode(errors="replace")
        if status:
            raise CudaError(f"{status.name}\n{log}")
        binary = bytearray(checked(nvrtc.nvrtcGetCUBINSize(program)))
        checked(nvrtc.nvrtcGetCUBIN(program, binary))
        return bytes(binary), log
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def cubin(name: str, text: str, architecture: str) -> bytes:
    """For an architecture such as "sm_90"."""
    key = repr((checked(nvrtc.nvrtcVersion()), architecture, _OPTIONS, PRELUDE, text))
    return cached(key, lambda: _compiled(name, text, architecture)[0])


def usage(name: str, text: str, architecture: str = "sm_90") -> Usage:
    """As ptxas reports it."""
    # With a card at hand NVRTC has a cache of its own, and what comes from that has no report.
    _, log = _compiled(name, text, architecture, "--ptxas-options=-v", "--no-cache")
    found = re.search(
        rf"properties for {name}\s.*?(\d+) bytes spill stores, (\d+) bytes spill loads"
        r".*?Used (\d+) registers",
        log,
        re.DOTALL,
    )
    if found is None:
        raise CudaError(f"ptxas did not report on {name}:\n{log}")
    stores, loads, registers = map(int, found.groups())
    return Usage(registers, stores, loads)
