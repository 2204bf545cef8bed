"""`thalweg demo`: a storm on real terrain."""

import argparse
from pathlib import Path
from typing import Any

from thalweg import examples
from thalweg.cli.report import (
    add_device_option,
    add_threads_option,
    run_and_report,
    save_picture,
)
from thalweg.cli.view import save_views
from thalweg.drivers import device_named


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "demo", help="rain on real terrain; write a run file, pictures and a film"
    )
    parser.add_argument(
        "--output", type=Path, default=Path(), metavar="FOLDER", help="by default, this one"
    )
    add_threads_option(parser)
    add_device_option(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    options.output.mkdir(parents=True, exist_ok=True)
    run_file, picture = (options.output / f"thalweg-demo.{end}" for end in ("vtkhdf", "png"))
    sim = examples.storm(threads=options.threads, device=device_named(options.device))
    print("An hour of rain at 50 mm/h on the Jacksboro fault, Tennessee.")
    run_and_report(sim, until=3600, output=run_file, every=120, overwrite=True)
    save_picture(sim, picture)
    save_views(run_file)
