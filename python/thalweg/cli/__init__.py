"""The `thalweg` command. Each module here adds one of its subcommands."""

import argparse
import sys
from collections.abc import Sequence

import thalweg
from thalweg.cli import demo

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="thalweg", description="Water on terrain.")
    parser.add_argument("--version", action="version", version=thalweg.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (demo,):
        command.register(commands)
    options = parser.parse_args(arguments)
    try:
        options.execute(options)
    except (ValueError, TypeError, OSError, ImportError, thalweg.SimulationError) as error:
        print(f"thalweg: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("thalweg: interrupted", file=sys.stderr)
        return _INTERRUPTED
    return 0
