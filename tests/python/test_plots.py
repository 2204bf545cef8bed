import matplotlib.pyplot as plt
import numpy as np
import pytest

import thalweg as tw
from support.scenes import OBSERVERS, coast, flat, hills


def test_a_profile_shows_the_level_over_the_bed():
    sim = tw.ShallowWater(tw.Terrain([0, 1, 3], 10), level=2)
    ax = sim.plot()
    level, bed = ax.lines
    np.testing.assert_array_equal(level.get_xydata(), [[5, 2], [15, 2], [25, np.nan]])
    np.testing.assert_array_equal(bed.get_ydata(), [0, 1, 3])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x (m)", "elevation (m)")
    assert next(sim.frames(1, 1)).plot("depth").get_ylabel() == "water depth (m)"
    assert sim.plot("speed").get_ylabel() == "speed (m/s)"


def test_a_map_puts_the_water_where_it_is():
    terrain = flat((20, 30), 10, origin=(1000, 5000))
    pond = terrain.mask(tw.Circle((1250, 5150), 30))
    ax = tw.ShallowWater(terrain, depth=pond * 1.0).plot()
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1].astype(int)

    def blueness(x, y):
        column, row = ax.transData.transform((x, y)).astype(int)
        return pixels[row, column, 2] - pixels[row, column, 0]

    assert blueness(1250, 5150) > 40 > 0 > max(blueness(1250, 5050), blueness(1050, 5150))


@pytest.mark.parametrize(
    ("field", "caption"),
    [
        (None, "water depth (m)"),
        ("level", "water level (m)"),
        ("bed", "bed elevation (m)"),
        ("velocity", "speed (m/s)"),
        ("max_depth_speed", "greatest depth times speed (m²/s)"),
        ("arrival_time", "arrival time (s)"),
    ],
)
@pytest.mark.parametrize("wet", [True, False])
def test_a_map_has_a_scale_with_units(field, caption, wet):
    sim = coast(**OBSERVERS) if wet else tw.ShallowWater(hills((1, 5)), maxima=True)
    sim.run(5)
    figure, ax = plt.subplots()
    assert sim.plot(field, ax) is ax
    figure.canvas.draw()
    assert figure.axes[1].get_ylabel() == caption


def test_gauges_plot():
    sim = coast(**OBSERVERS)
    sim.run(5)
    (line,) = sim.gauges.plot().lines
    np.testing.assert_array_equal(line.get_ydata(), sim.gauges["pier"].level)
    assert sim.gauges["bay"].plot().get_ylabel() == "discharge (m³/s)"


def test_an_unknown_field_is_refused():
    with pytest.raises(ValueError, match="did you mean 'depth'"):
        coast().plot("dept")
