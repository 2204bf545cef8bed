"""Which devices there are, and which one a `device=` argument means."""

import functools
from importlib import import_module
from typing import Any

from thalweg import checks
from thalweg.drivers.base import Driver, owner, refuse_after_fork
from thalweg.drivers.device import Device, DeviceError
from thalweg.ranks import ALONE, Ranks

#: Best first. Each is the name of a module here and of an extra, with the library that it needs.
_KINDS = {"cuda": "cuda-bindings", "opencl": "PyOpenCL"}


@functools.cache
def _survey(kind: str) -> tuple[tuple[Device, ...], str]:
    """The devices of one kind, or why there are none."""
    owner()
    try:
        return import_module(f"thalweg.drivers.{kind}").find_devices(), ""
    except ImportError as error:
        return (), f'{_KINDS[kind]} cannot be loaded ({error}): pip install "thalweg[{kind}]"'
    except DeviceError as error:
        return (), str(error)


def devices() -> tuple[Device, ...]:
    """The devices that CUDA and OpenCL offer here, best first, for `ShallowWater(device=)`.

    There are none without the extra `thalweg[cuda]` or `thalweg[opencl]` and its maker's driver.
    """
    found = (device for kind in _KINDS for device in _survey(kind)[0])
    return tuple(sorted(found, key=lambda device: (bool(device._flaw), not device.is_gpu)))


def choose(value: Any, ranks: Ranks = ALONE) -> Device | None:
    """For a `device=` argument; None is the processor."""
    if not isinstance(value, str | Device):
        raise TypeError(
            f'device must be "cpu", "gpu" or an entry of tw.devices(), not {checks.brief(value)}'
        )
    if isinstance(value, str) and value not in ("cpu", "gpu"):
        raise ValueError(
            f"unknown device {checks.brief(value)}: {checks.suggest(value, ('cpu', 'gpu'))}, or "
            "pass an entry of tw.devices()"
        )
    ranks.require_same("whether the model is on a device", value != "cpu")
    if value == "cpu":
        return None
    turn = ranks.place_on_host()
    if isinstance(value, str):
        gpus = [device for device in devices() if device.is_gpu and not device._flaw]
        if not gpus:
            raise DeviceError(_why_no_gpu())
        best = [device for device in gpus if device.kind == gpus[0].kind]
        return best[turn % len(best)]
    if value not in devices():
        raise DeviceError(f"{value} is not among this machine's tw.devices()")
    if value._flaw:
        raise DeviceError(f"{value} cannot run the solver: {value._flaw}")
    return value


def device_named(text: str | None) -> str | Device:
    """For a command or a scene file. Of two entries with one name, the better."""
    if text is None or text in ("cpu", "gpu"):
        return text or "cpu"
    found = devices()
    for number, device in enumerate(found):
        if text in (str(number), device.name):
            return device
    listed = "".join(f", {number} for {device}" for number, device in enumerate(found))
    raise ValueError(f"unknown device {checks.brief(text)}: choose from cpu, gpu{listed}")


def _why_no_gpu() -> str:
    lines = ['device="gpu" found no GPU to run on:']
    for kind in _KINDS:
        found, why = _survey(kind)
        flaws = [f"{device}: {device._flaw}" for device in found if device.is_gpu]
        lines += flaws or [f"{kind}: {why or 'its drivers offer no GPU'}"]
    lines += [
        f"tw.devices()[{index}] is {device}, which is no GPU but can be passed as the device"
        for index, device in enumerate(devices())
        if not device._flaw
    ]
    return "\n  ".join(lines)


def open_driver(device: Device) -> Driver:
    """A new queue on the device, for one model."""
    refuse_after_fork()
    driver: Driver = import_module(f"thalweg.drivers.{device.kind}").open_driver(device)
    return driver
