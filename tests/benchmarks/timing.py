"""Timing on a machine whose speed drifts."""

import time
from dataclasses import dataclass

import numpy as np


def seconds(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def samples(calls, rounds):
    """The times of each of a dict of calls, made in turn so that drift hits all alike."""
    times = [[seconds(call) for call in calls.values()] for _ in range(rounds)]
    return dict(zip(calls, np.transpose(times), strict=True))


def in_turn(calls, rounds=7):
    return {name: np.median(times) for name, times in samples(calls, rounds).items()}


def ratio(times, above, below):
    return np.median(times[above] / times[below])


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    least: float | None = None
    most: float | None = None

    @property
    def is_met(self):
        return (self.least or 0) <= self.measured <= (self.most or np.inf)


def report(targets):
    """Prints a table, and returns the exit status."""
    print("\n| Measure | Result | Target |\n| --- | --- | --- |")
    status = 0
    for target in targets:
        bound = (
            f"≥ {target.least:g}" if target.least else f"≤ {target.most:g}" if target.most else ""
        )
        missed = "" if target.is_met else ", **missed**"
        print(f"| {target.name} | {target.measured:.3g} | {bound}{missed} |", flush=True)
        status |= not target.is_met
    return status
