"""What is particular to a model on a device: what it refuses, and what it tries out first."""

import numpy as np

from thalweg import _core
from thalweg.drivers import Device, DeviceError, Driver, HostOnlyError, open_driver
from thalweg.models.water_inputs import Settings
from thalweg.ranks import Ranks
from thalweg.scene.forcing import Forcing
from thalweg.scene.own_grid import series_in
from thalweg.scene.terrain import Terrain
from thalweg.scene.uplift import Uplift

#: The fewest numbers that a step keeps for each cell that it solves: staggered, and otherwise.
_STAGGERED_PLANES, _PLANES = 34, 12


def driver_for(device: Device, terrain: Terrain, subgrid: int, settings: Settings) -> Driver:
    """Refuses a grid that is plainly too large, before the host has built anything for it."""
    driver = open_driver(device)
    bed, scheme = terrain.elevation, settings.scheme
    is_staggered = scheme == "staggered" or (scheme == "auto" and (subgrid > 1 or np.ptp(bed) != 0))
    planes = _STAGGERED_PLANES if is_staggered else _PLANES
    # A frame between two steps is taken from a second copy.
    size = 2 * planes * np.dtype(settings.dtype).itemsize * bed.size // subgrid**2
    driver.require_room(f"a model of shape {terrain.shape}", size)
    return driver


def refuse_bodies_on(driver: Driver | None) -> None:
    if driver:
        raise HostOnlyError(
            f'bodies run only on the processor, not on {driver.device}; use device="cpu"'
        )


def refuse_gradual_uplift(driver: Driver | None, subgrid: int, forcing: Forcing) -> None:
    if not (driver and subgrid > 1 and isinstance(forcing, Uplift)):
        return
    is_stepwise = all(series.interpolation == "step" for series in series_in(forcing.metres))
    if forcing.duration is not None or not is_stepwise:
        raise HostOnlyError(
            f"{forcing!r} moves the ground gradually, which with subgrid={subgrid} cannot run on "
            f"{driver.device}: the processor would build the tables again at every step; make it "
            'sudden, or use subgrid=1 or device="cpu"'
        )


def rehearse(core: _core.ShallowWater, ranks: Ranks) -> None:
    """Steps copies, so that a kernel that does not compile or a lack of memory shows now."""
    try:
        with ranks.together("trying the device"):
            # Two at once, as when a frame is taken.
            first = core.side_copy()
            first.advance(1, steps=1)
            first.side_copy().advance(1, steps=1)
    except DeviceError:
        raise
    except _core.SimulationError:
        return  # a fault of the scene: the model's own step reports it, unless it is mended first
