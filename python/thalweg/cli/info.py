"""`thalweg info`: what a run file holds."""

import argparse
from pathlib import Path
from typing import Any

from thalweg.models.load import load


def register(commands: Any) -> None:
    parser = commands.add_parser("info", help="describe a run file")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from thalweg.io.run_file import read_run

    sim = load(options.file)
    with read_run(options.file) as file:
        times, fields = file["time"][...], sorted(file["VTKHDF/PointData"])
    lattice = sim.terrain._lattice
    facts = {
        "model": repr(sim).strip("<>"),
        "cells": " × ".join(f"{size:g}" for size in lattice.spacing) + " m",
        "extent": lattice.describe(),
        "crs": lattice.crs
        and (lattice.crs.to_string() if lattice.crs.to_epsg() else lattice.crs.to_proj4()),
        "start date": sim.start_date,
        "frames": f"{len(times)}, from {times[0]:g} to {times[-1]:g} s",
        "fields": ", ".join(fields),
        "boundaries": sim.boundaries,
        "forcing": ", ".join(map(repr, sim.forcing)),
        "gauges": ", ".join(sim.gauges),
        "tracers": ", ".join(getattr(sim, "tracers", ())),
        "bodies": len(getattr(sim, "bodies", ())),
    }
    for name, fact in facts.items():
        print(f"{name:<12}{fact or 'none'}")
    print(f"\n{sim.budget}")
