"""What the commands that run a model share."""

import argparse
import math
from pathlib import Path
from time import perf_counter
from typing import Any

from thalweg.models.erosion.base import Erosion
from thalweg.models.model import Model
from thalweg.models.shallow_water import ShallowWater
from thalweg.models.voxels.model import VoxelWater
from thalweg.models.water_model import WaterModel


def add_threads_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, metavar="N", help="by default, one for each core")


def add_device_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device", metavar="DEVICE", help="cpu, gpu, or a name or a number from tw.devices()"
    )


def print_budgets(sim: Model[Any, Any]) -> None:
    if isinstance(sim, WaterModel | VoxelWater):
        print(f"\n{sim.budget}")
    if isinstance(sim, Erosion):
        print(f"\n{sim.soil_budget}")


def run_and_report(sim: Model[Any, Any], output: Path, **options: Any) -> None:
    first_step, began = sim.steps, perf_counter()
    sim.run(output=output, **options)
    seconds, steps = perf_counter() - began, sim.steps - first_step
    print_budgets(sim)
    print()
    if isinstance(sim, VoxelWater):
        print(
            f"{steps:,} ticks in {seconds:.1f} s, writing included; {sim.awake_chunks:,} chunks "
            f"are awake (threads: {sim.threads})"
        )
    else:
        cells = math.prod(sim.terrain._whole.shape)
        ranks = f"ranks: {sim._ranks.size}, " if sim._ranks.size > 1 else ""
        where = f"on {sim._driver.device.name}" if sim._driver else f"threads: {sim.threads}"
        print(
            f"{steps:,} steps of {cells:,} cells in {seconds:.1f} s, writing included: "
            f"{steps * cells / seconds / 1e6:.1f} million cell updates a second "
            f"({ranks}{where})"
        )
    print(f"Wrote {output}, for ParaView, xarray or tw.load")


def save_picture(sim: ShallowWater, path: Path, field: str | None = None) -> None:
    from matplotlib.figure import Figure

    from thalweg.io.drafts import replacing
    from thalweg.plot.maps import figure_size

    figure = Figure(figsize=figure_size(sim.terrain), layout="compressed")
    sim.plot(field, ax=figure.subplots())
    with replacing(path) as draft:
        figure.savefig(draft, dpi=150, bbox_inches="tight")
    print(f"Wrote {path}")
