"""Once warm, the view keeps no memory from frame to frame, or from view to view."""

import pytest

from support.view_memory import SIZE, growth_over_frames, growth_over_views

pytestmark = pytest.mark.slow

PICTURE_BYTES = 4 * SIZE[0] * SIZE[1]


def test_a_thousand_frames_leak_nothing():
    assert growth_over_frames(1000) < 1000 * PICTURE_BYTES / 100


def test_a_hundred_views_leak_nothing():
    assert growth_over_views(100) < 100 * PICTURE_BYTES / 100
