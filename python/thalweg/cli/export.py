"""`thalweg export`: a run file for a ParaView that is too old to open it."""

import argparse
from pathlib import Path
from typing import Any


def register(commands: Any) -> None:
    parser = commands.add_parser("export", help="copy a run file to .pvd and .vti, for ParaView 5")
    parser.add_argument("file", type=Path, metavar="FILE", help="a run file")
    parser.add_argument(
        "--output", type=Path, metavar="NAME.pvd", help="by default, beside the run file"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export")
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from thalweg.io.pvd import export_pvd

    index = options.output or options.file.with_suffix(".pvd")
    for path in export_pvd(options.file, index, overwrite=options.overwrite):
        print(f"Wrote {path}")
