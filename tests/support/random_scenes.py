"""Hypothesis strategies for the arguments of each model. Every scene that they draw is valid."""

import numpy as np
from hypothesis import strategies as st

import thalweg as tw

_SIDES = (1, 2, 3, 5, 7, 13, 16, 17, 31, 37)
_EDGES = {"west": np.s_[..., 0], "east": np.s_[..., -1], "south": np.s_[0], "north": np.s_[-1]}


def one_of(*values):
    return st.sampled_from(values)


class Drawing:
    """Draws a terrain, and then things that fit it. Lengths follow its cells and its relief."""

    def __init__(self, draw, *, may_be_1d=True, sides=_SIDES):
        self.draw = draw
        self.random = np.random.default_rng(draw(st.integers(0, 2**16)))
        is_1d = may_be_1d and draw(st.integers(0, 5)) == 5
        self.shape = tuple(self.pick(*sides) for _ in range(2 - is_1d))
        self.cell = self.pick(1.0, 0.05, 30.0)
        self.relief = self.cell * self.pick(0.3, 0.01, 3.0)
        #: About how long a step is.
        self.moment = self.cell / np.sqrt(9.81 * self.relief)
        self.datum = self.pick(0.0, -40.0, 3000.0)
        bed = self.datum + self.relief * self.pattern()
        gaps = self.random.random(self.shape) < self.pick(0, 0, 0.1, 0.5)
        gaps.flat[self.random.integers(gaps.size)] = False
        spacing = self.cell if is_1d else (self.cell, self.cell * self.pick(1, 0.4, 3))
        self.terrain = tw.Terrain(np.where(gaps, np.nan, bed), spacing)
        self.inside = ~gaps
        self.tracers = []

    def pick(self, *values):
        return self.draw(one_of(*values))

    def some(self, make, most):
        return [make() for _ in range(self.draw(st.integers(0, most)))]

    def pattern(self):
        """A map from 0 to 1."""
        noise = self.random.random(self.shape)
        ramp = sum(np.indices(self.shape)) / sum(self.shape)
        shapes = {
            "flat": 0 * noise,
            "ramp": ramp,
            "noise": noise,
            "cliff": 1.0 * (ramp > 0.4),
            "spikes": 1.0 * (noise > 0.8),
            "bowl": (2 * ramp - 1) ** 2,
        }
        return shapes[self.pick(*shapes)]

    def point(self):
        """Anywhere in a valid cell."""
        cell = self.random.permutation(np.argwhere(self.inside))[0][::-1]
        place = (cell + self.random.uniform(0.01, 0.99, len(cell))) * self.terrain.cell_size
        return tuple(place.tolist()) if len(place) == 2 else place.item()

    def vector(self, size):
        parts = (size * self.random.uniform(-1, 1, len(self.shape))).tolist()
        return tuple(parts) if len(parts) == 2 else parts[0]

    def strength(self, size, offset=0.0, *, maps=True):
        form = self.pick("number", "linear", "step", *["map"] * maps)
        if form in ("number", "map"):
            return offset + size * (self.pattern() if form == "map" else 1)
        times = self.moment * np.cumsum(self.random.uniform(0.1, 4, 4))
        return tw.Series(times, offset + size * self.random.random(4), form)

    def timing(self):
        return {
            "start": self.pick(None, None, 1.7 * self.moment),
            "duration": self.pick(None, None, 3.1 * self.moment),
        }

    def place(self):
        form = self.pick("everywhere", "point", "map")
        where = self.point() if form == "point" else 0.1 + self.pattern()
        return self.timing() | {"where": None if form == "everywhere" else where}

    def doses(self):
        return {name: 1.5 for name in self.tracers if self.pick(True, False)}

    def water(self):
        form = self.pick("level", "depth", "film", "dry")
        if form == "level":
            return {"level": self.datum + self.relief * self.pick(0.5, 1.0, 3.0)}
        depth = {"depth": self.relief, "film": self.pick(1e-4, 1e-6, 1e-9), "dry": 0}[form]
        return {"depth": depth * self.pattern()}

    def _flow(self):
        """In m³/s: a cell's worth in a few steps."""
        return 0.3 * self.relief * np.prod(self.terrain.cell_size) / self.moment

    def supply(self):
        """A forcing that adds or takes water."""
        rate = 3.6e6 * self.relief / self.moment * self.pick(1e-2, 1e-6)
        makers = {
            "rain": lambda: tw.Rain(self.strength(rate), tracers=self.doses(), **self.place()),
            "spring": lambda: tw.Source(
                self.strength(self._flow(), maps=False), tracers=self.doses(), **self.place()
            ),
            "drain": lambda: tw.Source(-self._flow(), **self.place()),
            "soil": lambda: tw.Infiltration(self.strength(rate), **self.place()),
            "sun": lambda: tw.Evaporation(self.strength(rate), **self.place()),
            "front": lambda: tw.GreenAmpt(rate, 110, 0.3, **self.place()),
            "clouds": lambda: tw.Clouds(
                self.vector(3 * self.cell / self.moment),
                rate,
                self.pick("linear", "exponential"),
                cover=2,
                over=self.pick(None, self.inside),
                **self.place(),
            ),
        }
        return makers[self.pick(*makers)]()

    def push(self):
        makers = {
            "force": lambda: tw.Force(self.vector(2), **self.place()),
            "pressure": lambda: tw.Pressure(self.strength(3000 * self.relief), **self.place()),
            "wind": lambda: tw.Wind(self.vector(30), **self.place()),
        }
        if len(self.shape) == 2:
            makers["turning"] = lambda: tw.Coriolis(self.pick(45, -90))
        return makers[self.pick(*makers)]()

    def boundary(self, kinds):
        def brought():
            return self.timing() | {"tracers": self.doses()}

        makers = {
            "wall": tw.Wall,
            "outflow": lambda: tw.Outflow(**self.timing()),
            "channel": lambda: tw.Outflow(slope=0.01),
            "absorbing": tw.Absorbing,
            "level": lambda: tw.Level(self.strength(self.relief, self.datum), **brought()),
            "wave": lambda: tw.Wave(self.strength(self.relief, self.datum), **brought()),
            "discharge": lambda: tw.Discharge(self.strength(self._flow(), maps=False), **brought()),
        }
        return makers[self.pick(*kinds)]()

    def boundaries(self, *kinds):
        if self.pick(False, False, True):
            return self.boundary(kinds)
        sides = {}
        for pair in (("west", "east"), ("south", "north"))[: len(self.shape)]:
            wraps = self.pick(False, False, True)
            for side in pair:
                if wraps or self.inside[_EDGES[side]].any():
                    sides[side] = tw.Periodic() if wraps else self.boundary(kinds)
        return sides

    def structure(self):
        ends = self.point(), self.point()
        height = self.datum + self.relief * self.pick(0.4, 0.9, 5)
        makers = {
            "weir": lambda: tw.Weir(tw.Line(ends), height),
            "gate": lambda: tw.Gate(tw.Line(ends), 0.3 * self.relief),
            "bridge": lambda: tw.Bridge(tw.Line(ends), height, height + self.relief, blockage=0.2),
            "culvert": lambda: tw.Culvert(*ends, diameter=0.5 * self.relief),
            "pump": lambda: tw.Pump(*ends, self._flow()),
        }
        return makers[self.pick(*makers)]()

    def body(self):
        extent = max(np.multiply(self.shape[::-1], self.terrain.cell_size))
        size = min(self.cell * self.pick(1, 0.3, 4), 0.9 * extent)
        start, form = self.point(), self.pick("afloat", "dropped", "path")
        options = {"density": self.pick(500, 50, 1000, 7800), "rotation": (20, 40, 60)}
        if form == "path":
            end = self.point()
            seconds = self.moment * (1 + 2 * np.hypot(*np.subtract(start, end)) / self.cell)
            options["position"] = tw.Series([0, seconds], [start, end])
        else:
            height = [self.datum + self.relief + size] * (form == "dropped")
            options |= {"position": (*start, *height), "velocity": self.vector(1)}
        if self.pick(True, False):
            return tw.Box((size, size / 2, size / self.pick(2, 10)), **options)
        return tw.Sphere(size / 2, **options)

    def ground(self):
        return {
            "slippage": self.pick(True, False),
            "soil_depth": self.pick(0, 0.05) * self.relief * self.pattern(),
            "hardness": 1 + self.pick(0, 50) * self.pattern(),
            "seed": self.pick(0, 2**64 - 1),
        }


_OPEN_KINDS = ("wall", "outflow", "absorbing", "level", "wave", "discharge")


@st.composite
def shallow_scenes(draw, *, tracers=False, bodies=False):
    return _shallow_scene(Drawing(draw, may_be_1d=not bodies), tracers, bodies)


@st.composite
def scenes_for_a_device(draw):
    """With any scheme, subgrid cells, structures and moving ground; some have tiles that sleep."""
    scene = Drawing(draw, sides=(*_SIDES, 64, 101))
    given = _shallow_scene(scene, scene.pick(False, True), False)
    given["scheme"] = scene.pick("staggered", "staggered", "muscl", "auto", "cir")
    if given["scheme"] == "cir":
        kept = [item for item in given["forcing"] if isinstance(item, tw.Wind | tw.Coriolis)]
        deep = {"depth": scene.relief * (9 + scene.pattern()), "boundaries": tw.Absorbing()}
        given.pop("level", None)
        return given | deep | {"tracers": {}, "forcing": kept}
    if len(scene.shape) == 2 and given["scheme"] == "staggered" and min(scene.shape) > 4:
        given["subgrid"] = scene.pick(1, 1, 2, 4)
        given["structures"] = dict(zip("abc", scene.some(scene.structure, 3), strict=False))
    if scene.pick(False, False, True):
        gradual = {"duration": 5 * scene.moment} if given.get("subgrid", 1) == 1 else {}
        rise = 0.2 * scene.relief * scene.pattern()
        given["forcing"].append(tw.Uplift(rise, start=scene.pick(0, scene.moment), **gradual))
    return given


def _shallow_scene(scene, tracers, bodies):
    scene.tracers = ["dye", "salt"][: scene.pick(1, 2)] * tracers
    manning = scene.pick(0, 0.03, 0.01 + 0.2 * scene.pattern())
    kinds = _OPEN_KINDS + ("channel",) * bool(np.any(manning))
    spills = [tw.Spill(name, 2, **scene.place()) for name in scene.tracers[1:]]
    return scene.water() | {
        "terrain": scene.terrain,
        "velocity": scene.vector(scene.pick(0, 1, 5) * scene.cell / scene.moment),
        "manning": manning,
        "boundaries": scene.boundaries(*kinds),
        "forcing": scene.some(scene.supply, 3) + scene.some(scene.push, 2) + spills,
        "dtype": scene.pick("float64", "float32"),
        "cfl": scene.pick(0.9, 1.0, 0.3),
        "max_step": 10 * scene.moment,
        "gauges": {"pier": scene.point()},
        "maxima": True,
        "tracers": {
            name: tw.Tracer(
                scene.pattern(),
                diffusion=scene.pick(0, 0.1, 30) * scene.cell**2 / scene.moment,
                decay=scene.pick(0, 1e-6, 1) / scene.moment,
            )
            for name in scene.tracers
        },
        "bodies": [scene.body(), *scene.some(scene.body, 3)] if bodies else [],
    }


@st.composite
def pipe_scenes(draw):
    scene = Drawing(draw)
    return (
        scene.water()
        | scene.ground()
        | {
            "terrain": scene.terrain,
            "boundaries": scene.boundaries(*_OPEN_KINDS, "channel"),
            "forcing": scene.some(scene.supply, 3),
            "transport": scene.pick(True, False),
            "manning": scene.pick(0.03, 0.005, 0.01 + 0.2 * scene.pattern()),
            "speedup": scene.pick(1, 100, 1e4),
            "creep": scene.pick(0, 1e-5) * scene.cell**2 / scene.moment,
            "wave_depth": scene.pick(None, 0.1 * scene.relief),
            "cfl": scene.pick(0.9, 1.0, 0.3),
            "max_step": 10 * scene.moment,
        }
    )


@st.composite
def drop_scenes(draw):
    scene = Drawing(draw)
    return scene.ground() | {
        "terrain": scene.terrain,
        "boundaries": scene.boundaries("wall", "outflow", "absorbing"),
        "sea_level": scene.pick(None, scene.datum + 0.3 * scene.relief),
        "rain": scene.pick(None, 0.01 + scene.pattern()),
        "inertia": scene.pick(0.2, 0, 0.99),
        "radius": scene.pick(2, 1, 8),
        "lifetime": scene.pick(30, 1, 256),
        "evaporation": scene.pick(0.005, 0, 1),
        "erodibility": scene.pick(0.0008, 0.1, 1),
        "settling": scene.pick(0.03, 0, 1),
    }


@st.composite
def voxel_scenes(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    shape = tuple(draw(one_of(*_SIDES)) for _ in range(3))

    def some_voxels(*shares):
        return random.random(shape) < draw(one_of(*shares))

    def spring():
        where = some_voxels(0, 0.01, 1)
        where.flat[random.integers(where.size)] = True
        rate = draw(one_of(0.3, 90.7, 1e6, tw.Series([0, 3, 50], [0, 700, 10])))
        options = {"where": where, "start": draw(one_of(None, 2))}
        liquid = draw(one_of(tw.WATER, tw.LAVA, None))
        return tw.Spring(rate, liquid, **options) if liquid else tw.Drain(rate, **options)

    solid = some_voxels(0.3, 0, 0.9, 1)
    fill = draw(one_of(random.integers(0, 256, shape), 255, 1))
    return {
        "solid": solid,
        "fill": fill * (some_voxels(0.4, 0, 1) & ~solid),
        "liquid": np.where(some_voxels(0, 0.05, 1), tw.LAVA, tw.WATER),
        "rule": draw(one_of("pressure", "classic")),
        "evaporation": draw(st.booleans()),
        "boundaries": {side: draw(one_of(tw.Wall(), tw.Outflow(start=3))) for side in _EDGES},
        "forcing": [spring() for _ in range(draw(st.integers(0, 3)))],
        "seed": draw(one_of(0, 2**64 - 1)),
    }
