"""What the core asks of a device, with the counts and the errors that are the same for all."""

import functools
import gc
import os
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

from thalweg.drivers.device import Device, DeviceError
from thalweg.machine import TooLargeError, require_memory

#: The lanes of every work-group.
LANES = 256
#: A write of up to this many bytes is queued from a copy, and so many may be, without a wait.
_SMALL_WRITE, _MOST_QUEUED = 1 << 16, 64
_CURE = 'use larger cells, a smaller area, dtype="float32" or more devices'

#: The bytes that all the models of this process hold on each device.
_held: Counter[Device] = Counter()
#: Re-entrant, since the garbage collector may free a buffer in the middle of anything.
_held_lock = threading.RLock()


@functools.cache
def owner() -> int:
    """The process that first looked for devices."""
    return os.getpid()


def refuse_after_fork() -> None:
    if os.getpid() != owner():
        raise DeviceError(
            "a forked process cannot use a device once its parent has looked for one; start the "
            'workers with multiprocessing.get_context("spawn")'
        )


class Buffer:
    """Memory on a device, freed with its last reference."""

    __slots__ = ("_driver", "handle", "size")

    def __init__(self, driver: "Driver", handle: Any, size: int) -> None:
        self._driver, self.handle, self.size = driver, handle, size
        driver._book(size)

    def __del__(self) -> None:
        with suppress(Exception):  # a lost device has nothing left to free
            refuse_after_fork()
            self._driver._book(-self.size)
            self._driver._free(self.handle)


class Driver(ABC):
    """One model's queue on a device. Everything on it happens in order."""

    #: What the library raises.
    _failures: ClassVar[type[Exception]]

    def __init__(self, device: Device, largest_buffer: int) -> None:
        self.device = device
        self.launches = 0
        self.bytes_written = 0
        self.bytes_read = 0
        self.largest_transfer = 0
        #: The name and the text of each kernel, without the prelude.
        self.texts: list[tuple[str, str]] = []
        #: The bytes that this driver's buffers hold.
        self.allocated = 0
        self._largest_buffer = largest_buffer
        self._kernels: dict[tuple[str, str], Any] = {}
        #: What keeps the host's side of each queued write alive.
        self._queued: list[object] = []

    def compile(self, name: str, text: str) -> Any:
        refuse_after_fork()
        if (name, text) not in self._kernels:
            try:
                self._kernels[name, text] = self._compile(name, text)
            except self._failures as error:
                raise self._explained(f"compile the kernel {name}", error) from error
            self.texts.append((name, text))
        return self._kernels[name, text]

    def require_room(self, what: str, size: int) -> None:
        if size > self.device.memory - _held[self.device]:
            gc.collect()  # a model that was dropped may still be in a cycle
        if size > (free := self.device.memory - _held[self.device]):
            raise TooLargeError(
                f"{what} needs {_amount(size)} on {self.device}, which has {_amount(free)} left "
                f"of {_amount(self.device.memory)}; {_CURE}"
            )
        if not self.device.is_gpu:
            require_memory(f"{what} on {self.device}", size)

    def allocate(self, size: int) -> Buffer:
        """Filled with zeros."""
        refuse_after_fork()
        self.require_room("the model's next array", size)
        if size > self._largest_buffer:
            raise TooLargeError(
                f"the model needs an array of {_amount(size)}, but {self.device} allows none over "
                f"{_amount(self._largest_buffer)}; {_CURE}"
            )
        try:
            buffer = Buffer(self, self._allocate(size), size)
            self._clear(buffer.handle, size)
        except self._failures as error:
            raise self._explained(f"allocate {_amount(size)}", error) from error
        return buffer

    def write(self, buffer: Buffer, offset: int, data: memoryview) -> None:
        if not (size := self._checked_size(buffer, offset, data)):
            return
        self.bytes_written += size
        try:
            if size <= _SMALL_WRITE and len(self._queued) < _MOST_QUEUED:
                self._queued.append(self._write(buffer.handle, offset, memoryview(bytes(data))))
            else:
                self._write(buffer.handle, offset, data)
                self._finish()
                self._queued.clear()
        except self._failures as error:
            raise self._explained("take data", error) from error

    def read(self, buffer: Buffer, offset: int, out: memoryview) -> None:
        """Returns once the data are there."""
        if not (size := self._checked_size(buffer, offset, out)):
            return
        self.bytes_read += size
        try:
            self._read(buffer.handle, offset, out)
        except self._failures as error:
            raise self._explained("give its results", error) from error
        self._queued.clear()

    def copy(self, source: Buffer, target: Buffer, size: int) -> None:
        if size > min(source.size, target.size):
            raise IndexError(f"a copy of {size} bytes overruns its buffers")
        try:
            if size:
                self._copy(source.handle, target.handle, size)
        except self._failures as error:
            raise self._explained("copy an array", error) from error

    def launch(
        self,
        kernel: Any,
        groups: tuple[int, int],
        lanes: tuple[int, int],
        buffers: Sequence[Buffer],
        numbers: bytes,
    ) -> None:
        """Does not wait. `numbers` is the kernel's last argument, a struct."""
        if 0 in groups:  # an error to CUDA, though not to OpenCL
            return
        refuse_after_fork()
        self.launches += 1
        try:
            self._launch(kernel, groups, lanes, [buffer.handle for buffer in buffers], numbers)
        except self._failures as error:
            raise self._explained("launch a kernel", error) from error

    def _checked_size(self, buffer: Buffer, offset: int, memory: memoryview) -> int:
        refuse_after_fork()
        size = memory.nbytes
        if not 0 <= offset <= buffer.size - size:
            raise IndexError(f"{size} bytes at {offset} overrun a buffer of {buffer.size}")
        self.largest_transfer = max(self.largest_transfer, size)
        return size

    def _book(self, size: int) -> None:
        with _held_lock:
            _held[self.device] += size
            self.allocated += size

    def _explained(self, task: str, error: Exception) -> Exception:
        if self._is_out_of_memory(error):
            return TooLargeError(
                f"{self.device} ran out of memory with {_amount(_held[self.device])} of its "
                f"{_amount(self.device.memory)} in this program's use; close others that use it, "
                f"or {_CURE}"
            )
        return DeviceError(f"{self.device} failed to {task}: {error}")

    @abstractmethod
    def _is_out_of_memory(self, error: Exception) -> bool: ...

    @abstractmethod
    def _compile(self, name: str, text: str) -> Any: ...

    @abstractmethod
    def _allocate(self, size: int) -> Any: ...

    @abstractmethod
    def _clear(self, handle: Any, size: int) -> None: ...

    @abstractmethod
    def _free(self, handle: Any) -> None:
        """Kernels that use it may still be queued."""

    @abstractmethod
    def _write(self, handle: Any, offset: int, data: memoryview) -> object:
        """Need not wait. What it returns is kept until the data have gone."""

    @abstractmethod
    def _read(self, handle: Any, offset: int, out: memoryview) -> None: ...

    @abstractmethod
    def _copy(self, source: Any, target: Any, size: int) -> None: ...

    @abstractmethod
    def _launch(
        self,
        kernel: Any,
        groups: tuple[int, int],
        lanes: tuple[int, int],
        handles: list[Any],
        numbers: bytes,
    ) -> None: ...

    @abstractmethod
    def _finish(self) -> None:
        """Waits for all that is queued."""


def _amount(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"
