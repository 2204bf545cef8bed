"""Scenes for the tests of bodies, and the measures that are taken of them."""

import numpy as np

import thalweg as tw


def tank(*bodies, cells=(24, 24), cell_size=0.25, depth=1.0, **options):
    """Flat and closed; by default 6 m square."""
    terrain = tw.Terrain(np.zeros(cells), cell_size)
    return tw.ShallowWater(terrain, depth=depth, bodies=bodies, **options)


def held_at(*point):
    return tw.Series([0, 1], [point, point])


def tilt_of(state):
    """The angle of its own z axis from the vertical, in degrees."""
    return np.degrees(np.arccos(np.clip(state.orientation[2, 2], -1, 1)))


def jumble(**options):
    """Bodies of each kind tumble down a rough channel with a pillar, and some leave it."""
    y, x = np.mgrid[:20, :48] * 0.5
    bed = -0.02 * x + 0.25 * np.sin(x) * np.cos(1.3 * y)
    bed[9:12, 20:22] = np.nan
    wader = tw.Series([0, 10, 20], [(3, 2), (9, 3), (9, 8)])
    scene = {
        "level": 0.5,
        "manning": 0.03,
        "boundaries": {"west": tw.Discharge(8), "east": tw.Outflow()},
        "forcing": [tw.Pressure(300, where=tw.Circle((6, 5), 3), duration=2), tw.Wind((5, 1))],
        "bodies": [
            tw.Box((2, 0.4, 0.3), (5, 5), 600, rotation=70),
            tw.Box(0.6, (5.2, 5, 1.6), 300, rotation=(20, 30, 0)),
            tw.Sphere(0.4, (7, 5.3), 500),
            tw.Sphere(0.3, (8, 7, 2), 3000),
            tw.Box((0.4, 0.5, 1.7), wader, 1100),
            tw.Sphere(0.2, (22, 5), 200),
        ],
    }
    return tw.ShallowWater(tw.Terrain(bed, 0.5), **scene | options)


def wake_of(froude=2.0, cell_size=0.5):
    """The half-angle in degrees of a towed boat's wedge, and its highest wave over the depth."""
    speed, length = froude * np.sqrt(9.81), 80
    path = tw.Series([0, (length - 10) / speed], [(5, 0), (length - 5, 0)])
    terrain = tw.Terrain(
        np.zeros((round(60 / cell_size), round(length / cell_size))), cell_size, (0, -30)
    )
    sim = tw.ShallowWater(terrain, depth=1, bodies=tw.Box((3, 1.5, 0.3), path, 150))
    sim.run(path.times[-1])
    rise, x, y = sim.level - 1, terrain.x, terrain.y
    behind = (x > length - 40) & (x < length - 12)
    crest = y[y > 0][rise[y > 0][:, behind].argmax(axis=0)]
    return np.degrees(np.arctan(-np.polyfit(x[behind], crest, 1)[0])), np.abs(rise).max()
