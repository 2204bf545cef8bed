"""`thalweg resume`: go on with a run in its own file."""

import argparse
from pathlib import Path
from typing import Any

from thalweg.cli.launch import on_all_ranks
from thalweg.cli.report import add_device_option, add_threads_option, run_and_report
from thalweg.drivers import device_named
from thalweg.models.load import load


def _moment(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def register(commands: Any) -> None:
    parser = commands.add_parser("resume", help="go on with a run from its last checkpoint")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--until", type=_moment, required=True, metavar="T", help="on the model's clock, or a date"
    )
    parser.add_argument(
        "--every", type=float, metavar="SECONDS", help="between frames; by default, as before"
    )
    add_threads_option(parser)
    add_device_option(parser)
    parser.set_defaults(execute=execute)


@on_all_ranks
def execute(options: argparse.Namespace, comm: Any) -> None:
    from thalweg.io.checkpoint_store import read_document
    from thalweg.io.run_file import read_run

    sim = load(options.file, options.threads, comm, device_named(options.device))
    with read_run(options.file) as file:
        every = read_document(file)["every"] if options.every is None else options.every
    run_and_report(sim, options.file, until=options.until, every=every)
