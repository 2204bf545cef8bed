"""`thalweg info`: what a run file holds."""

import argparse
from pathlib import Path
from typing import Any

from thalweg.cli.report import print_budgets
from thalweg.models.load import load
from thalweg.models.shallow_water import ShallowWater


def register(commands: Any) -> None:
    parser = commands.add_parser("info", help="describe a run file")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from thalweg.io.run_frames import RunFrames

    sim, file = load(options.file), RunFrames(options.file)
    times, lattice = file.times, sim._lattice
    facts = {
        "model": repr(sim).strip("<>"),
        "cells": " × ".join(f"{size:g}" for size in lattice.spacing) + " m",
        "extent": lattice.describe(),
        "crs": lattice.crs
        and (lattice.crs.to_string() if lattice.crs.to_epsg() else lattice.crs.to_proj4()),
        "start date": sim.start_date,
        "frames": f"{len(times)}, from {times[0]:g} to {times[-1]:g} {sim._time_unit}",
        "fields": ", ".join(file.shown),
        "boundaries": sim.boundaries,
        "forcing": ", ".join(map(repr, sim._forcing)),
        "gauges": isinstance(sim, ShallowWater) and ", ".join(sim.gauges),
        "tracers": ", ".join(sim._tracers),
        "bodies": len(sim._bodies),
    }
    for name, fact in facts.items():
        print(f"{name:<12}{fact or 'none'}")
    print_budgets(sim)
