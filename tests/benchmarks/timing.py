"""Timing on a machine whose speed drifts."""

import time

import numpy as np


def seconds(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def in_turn(calls, rounds=7):
    """The median time of each of a dict of calls, made in turn so that drift hits all alike."""
    times = [[seconds(call) for call in calls.values()] for _ in range(rounds)]
    return dict(zip(calls, np.median(times, axis=0), strict=True))
