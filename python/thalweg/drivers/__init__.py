"""What runs the core's printed kernels on a device. No library is loaded until one is asked for."""

from thalweg.drivers.base import Driver
from thalweg.drivers.choosing import choose, device_named, devices, open_driver
from thalweg.drivers.device import Device, DeviceError, HostOnlyError

__all__ = [
    "Device",
    "DeviceError",
    "Driver",
    "HostOnlyError",
    "choose",
    "device_named",
    "devices",
    "open_driver",
]
