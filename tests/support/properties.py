"""Runs a Hypothesis test twice: on a few examples by default, and on many under `slow`."""

import copy
import warnings

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers

# Hypothesis also draws the constants of whichever modules are loaded, which no seed fixes.
providers._get_local_constants = lambda: providers._local_constants


def for_all(*strategies, few, many):
    """The test takes a value of each strategy. Its examples are the same in every run."""

    def decorate(check):
        slow = pytest.param(many, id="many", marks=pytest.mark.slow)

        @pytest.mark.parametrize("examples", [pytest.param(few, id="few"), slow])
        def test(examples):
            @seed(examples)
            @settings(
                max_examples=examples,
                database=None,
                deadline=None,
                suppress_health_check=list(HealthCheck),
            )
            @given(st.tuples(*strategies))
            def each(values):
                with warnings.catch_warnings():
                    # Random input earns thalweg's advice. Any other warning is a fault.
                    warnings.simplefilter("error")
                    warnings.simplefilter("ignore", UserWarning)
                    check(*values)

            each()

        return test

    return decorate


@st.composite
def mangled(draw, texts, pieces):
    """A text in which a few stretches are cut out, or replaced by some of `pieces`."""
    text = draw(texts)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.sampled_from(range(len(text) + 1)))
        end = start + draw(st.sampled_from((0, 1, 2, 5, 16, 60)))
        text = text[:start] + draw(st.sampled_from(("", *pieces))) + text[end:]
    return text


def _places(node):
    """Each list or dict within `node`, with each of its keys."""
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])


@st.composite
def replaced_within(draw, document, values):
    """Nested lists and dicts, with one entry removed or replaced by one of `values`."""
    changed = copy.deepcopy(document)
    places = list(_places(changed))
    node, key = places[draw(st.sampled_from(range(len(places))))]
    if (choice := draw(st.sampled_from(range(len(values) + 1)))) < len(values):
        node[key] = values[choice]
    else:
        del node[key]
    return changed
