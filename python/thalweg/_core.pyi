from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Doubles = NDArray[np.float64]
_Singles = NDArray[np.float32]
_Bytes = NDArray[np.uint8]
_Mesh = tuple[_Singles, NDArray[np.int32]]
_Vector = Sequence[float] | _Doubles

dry_depth: float
track_width: int

class SimulationError(RuntimeError): ...

def instruction_sets() -> list[str]: ...
def cells_beside_exterior(
    grid: Grid, bed: _Doubles, communicator: Communicator, /
) -> list[int]: ...

class Portable:
    """Functions of numbers or arrays that give the same bits on every processor."""

    @staticmethod
    def exp(x: ArrayLike, /) -> Any: ...
    @staticmethod
    def power(base: ArrayLike, exponent: ArrayLike, /) -> Any: ...
    @staticmethod
    def cbrt(x: ArrayLike, /) -> Any: ...
    @staticmethod
    def tanh(x: ArrayLike, /) -> Any: ...
    @staticmethod
    def hypot(x: ArrayLike, y: ArrayLike, /) -> Any: ...
    @staticmethod
    def sin(angle: ArrayLike, /) -> Any: ...
    @staticmethod
    def cos(angle: ArrayLike, /) -> Any: ...
    @staticmethod
    def tan(angle: ArrayLike, /) -> Any: ...
    @staticmethod
    def atan2(y: ArrayLike, x: ArrayLike, /) -> Any: ...
    @staticmethod
    def hartley(values: _Doubles) -> None: ...

class Communicator:
    def __init__(self, ranks: object = ..., /) -> None: ...

class Grid:
    def __init__(
        self,
        dimensions: int,
        columns: int,
        rows: int,
        dx: float,
        dy: float,
        west: float,
        south: float,
        /,
    ) -> None: ...

class Budget:
    initial: float
    stored: float
    rain: float
    sources: float
    inflow: float
    outflow: float
    losses: float
    edits: float

class Stop(Enum):
    arrived = 0
    paused = 1
    out_of_wall_time = 2

class EntryLayout(Enum):
    cells = 0
    face_table = 1
    replicated = 2

class FieldInfo:
    name: str
    label: str
    units: str
    colormap: str

class Model:
    @property
    def time(self) -> float: ...
    @property
    def steps(self) -> int: ...
    @property
    def last_step(self) -> float: ...
    def side_copy(self) -> Self:
        """Each kind binds its own."""
    def next_step(self) -> float: ...
    def set_processes(self, specs: Sequence[Spec], clouds: Sequence[Clouds], /) -> None: ...
    def add_processes(self, specs: Sequence[Spec], /) -> None: ...
    def set_conditions(self, specs: Sequence[Spec], wraps_x: bool, wraps_y: bool, /) -> None: ...
    def fields(self) -> list[FieldInfo]: ...
    def layouts(self) -> dict[str, EntryLayout]: ...
    def read_field(self, name: str, shape: Sequence[int], /) -> _Doubles: ...
    def advance(
        self,
        threads: int,
        until: float = ...,
        steps: int = ...,
        pause_at: float = ...,
        wall_seconds: float = ...,
    ) -> Stop: ...

class Schedule:
    def __init__(
        self, start: float, end: float, knots: Sequence[float], stepwise: bool, /
    ) -> None: ...

class Pattern:
    def __init__(
        self, weights: _Doubles = ..., first_row: int = ..., first_column: int = ..., /
    ) -> None: ...
    def on_rank(self, first: int, count: int, total: int, window_rows: int, /) -> Pattern: ...

class Sampler:
    def __init__(
        self,
        grid: Grid,
        schedule: Schedule,
        values: _Doubles,
        where: Pattern,
        weighted: int,
        communicator: Communicator,
        /,
    ) -> None: ...

class Outside(Enum):
    nearest = 0
    centres = 1
    parts = 2

class Stencils:
    @staticmethod
    def on_grid(
        grid: Grid,
        centres: Sequence[Sequence[float]],
        edges: Sequence[Sequence[float]],
        ties: Sequence[Sequence[float]],
        tie_columns: int,
        averaged: bool,
        outside: Outside,
        /,
    ) -> Stencils: ...
    @staticmethod
    def among_gauges(
        grid: Grid,
        points: Sequence[Sequence[float]],
        nodes: Sequence[int],
        triangles: Sequence[Sequence[int]],
        segments: Sequence[Sequence[int]],
        /,
    ) -> Stencils: ...
    def nodes_under(
        self, chosen: NDArray[np.bool_], first_row: int, nodes: int, /
    ) -> NDArray[np.bool_]: ...

class Regridded:
    def __init__(
        self,
        stencils: Stencils,
        values: NDArray[np.floating],
        outside: float,
        factors: Sequence[float],
        used: Sequence[int],
        /,
    ) -> None: ...
    def sampler(
        self,
        grid: Grid,
        schedule: Schedule,
        where: Pattern,
        weighted: int,
        communicator: Communicator,
        /,
    ) -> Sampler: ...

class Stroke(Enum):
    set = 0
    move_to = 1
    move_by = 2

def rasterize(
    cells: _Doubles,
    ground: _Doubles,
    rows: int,
    first_row: int,
    points: _Doubles,
    starts: NDArray[np.int64],
    roles: NDArray[np.uint8],
    stroke: Stroke,
) -> _Doubles: ...

class Side(Enum):
    west = 0
    east = 1
    south = 2
    north = 3
    nodata = 4

class Spec:
    def __init__(
        self,
        kind: str,
        strength: Sampler,
        properties: Mapping[str, Sampler],
        sides: Sequence[Side],
        /,
    ) -> None: ...

class Gauges:
    def __init__(
        self,
        points: Sequence[Sequence[int]],
        sections: Sequence[Sequence[Sequence[int]]],
        every: float,
        /,
    ) -> None: ...

class Body:
    def __init__(
        self,
        is_box: bool,
        half: Sequence[float],
        density: float,
        friction: float,
        times: Sequence[float],
        points: Sequence[Sequence[float]],
        has_heights: bool,
        angles: Sequence[float],
        velocity: Sequence[float],
        spin: Sequence[float],
        /,
    ) -> None: ...

class Tracer:
    def __init__(self, diffusion: float, decay: float, /) -> None: ...

class Dose:
    def __init__(
        self, carrier: int, tracer: int, schedule: Schedule, values: Sequence[float], /
    ) -> None: ...

class Spill:
    def __init__(
        self, tracer: int, start: float, end: float, amount: float, where: Pattern, /
    ) -> None: ...

class TracerInputs:
    def __init__(
        self,
        forcing: Sequence[Dose],
        boundaries: Sequence[Dose],
        evaporation: Sequence[int],
        spills: Sequence[Spill],
        /,
    ) -> None: ...

class Structure:
    def __init__(
        self,
        kind: str,
        numbers: dict[str, float],
        schedule: Schedule,
        settings: Sequence[float],
        crossings: _Doubles,
        strips: _Doubles,
        /,
    ) -> None: ...

class Structures:
    @staticmethod
    def of(model: ShallowWater) -> Structures: ...
    def set_structures(self, structures: Sequence[Structure], /) -> None: ...
    def stranded_ground(self) -> tuple[int, int] | None: ...
    def joining_structures(self) -> list[bool]: ...
    def structure_table(self, first: int, /) -> _Doubles: ...

class Subgrid:
    @staticmethod
    def of(model: ShallowWater) -> Subgrid: ...
    def cells(self) -> Grid: ...
    def shape(self) -> tuple[int, int]: ...
    def own_cell_rows(self) -> tuple[int, int]: ...
    def gather(self, map: ArrayLike, /) -> _Doubles: ...
    def gather_stencils(self, fine: Stencils, weights: _Doubles, /) -> Stencils: ...
    def share_bed(self, bed: _Doubles, /) -> None: ...
    def share_manning(self, manning: _Doubles, /) -> None: ...
    def hidden_hollows(self) -> list[float]: ...
    def narrow_gap(self) -> list[int] | None: ...
    def measuring_sections(self) -> list[bool]: ...

def move_to_device(core: ShallowWater, driver: object, /) -> None: ...
def with_subgrid(
    terrain: Grid,
    k: int,
    bed: _Doubles,
    manning: _Doubles,
    single: bool,
    gravity: float,
    cfl: float,
    max_step: float,
    instruction_set: str,
    threads: int,
    communicator: Communicator,
    /,
) -> ShallowWater: ...

class ShallowWater(Model):
    def __init__(
        self,
        scheme: str,
        grid: Grid,
        bed: _Doubles,
        single_precision: bool,
        gravity: float,
        cfl: float,
        max_step: float,
        instruction_set: str,
        communicator: Communicator,
        /,
    ) -> None: ...
    @property
    def scheme(self) -> str: ...
    def set_depth(self, depth: _Doubles, /) -> None: ...
    def set_bed(self, bed: _Doubles, /) -> None: ...
    def set_manning(self, manning: _Doubles, /) -> None: ...
    def set_velocity(self, u: _Doubles, v: _Doubles, /) -> None: ...
    def level_open_sea(self) -> None: ...
    def lift(self, uplift: Spec, /) -> None: ...
    def open_budget(self) -> None: ...
    def set_tracers(self, tracers: Sequence[Tracer], /) -> None: ...
    def set_concentration(self, tracer: int, concentration: _Doubles, /) -> None: ...
    def set_tracer_inputs(self, inputs: TracerInputs, /) -> None: ...
    def add_tracer_inputs(self, inputs: TracerInputs, /) -> None: ...
    def spill(self, spill: Spill, /) -> None: ...
    def tracer_budget(self, tracer: int, /) -> Budget: ...
    def read_tracer(self, tracer: int, shape: Sequence[int], /) -> _Doubles: ...
    def add_bodies(self, bodies: Sequence[Body], /) -> None: ...
    def bodies(self) -> _Doubles: ...
    def body_tracks(self) -> _Doubles: ...
    def record_gauges(self, gauges: Gauges, /) -> None: ...
    def record_maxima(self, arrival_depth: float, /) -> None: ...
    def budget(self) -> Budget: ...
    def sample(self, stride: int, shape: Sequence[int], /) -> _Singles: ...
    def gauge_table(self, first: int = 0) -> _Doubles: ...
    def checkpoint_without_gauges(self) -> dict[str, _Doubles]: ...
    def checkpoint(self) -> dict[str, _Doubles]: ...
    def restore(self, state: Mapping[str, _Doubles], /) -> None: ...

class Clouds:
    def __init__(
        self,
        grid: Grid,
        schedule: Schedule,
        wind: _Doubles,
        everywhere: Pattern,
        where: Pattern,
        birthplace: Pattern,
        rate_radius_reach_cover_and_lake_area: Sequence[float],
        exponential: bool,
        seed: int,
        communicator: Communicator,
        /,
    ) -> None: ...

class Slippage:
    def __init__(self, enabled: bool, repose_slope: float, creep: float, /) -> None: ...

class Erosion(Model):
    def soil_flows(self) -> tuple[float, float, float]: ...
    def reshape(self, bed: _Doubles, soil: _Doubles, outflow: float, removed: float, /) -> None: ...
    def checkpoint(self) -> dict[str, _Doubles]: ...
    def restore(self, state: Mapping[str, _Doubles], /) -> None: ...

class ValleySettings:
    def __init__(
        self,
        steps: int,
        incision: float,
        channel_head: float,
        gullying: float,
        gully_length: float,
        retreat: float,
        bed_load: float,
        deposition: float,
        settling_length: float,
        sharpest_bend: float,
        sea_level: float,
        outlet_length: float,
        wraps_x: bool,
        wraps_y: bool,
        transport: bool,
        fills_lakes: bool,
        seed: int,
        slippage: Slippage,
        instruction_set: str,
        /,
    ) -> None: ...

def cut_valleys(
    grid: Grid,
    strata: Sequence[_Doubles],
    forcing: Sequence[_Doubles],
    settings: ValleySettings,
    threads: int,
    /,
) -> tuple[_Doubles, _Doubles, float, float]: ...
def find_drainage(grid: Grid, bed: _Doubles, /) -> tuple[_Doubles, _Doubles, _Indices]: ...
def trace_rivers(grid: Grid, bed: _Doubles, min_area: float, /) -> list[_Indices]: ...

class PipeSettings:
    def __init__(
        self,
        transport: bool,
        speedup: float,
        erodibility: float,
        capacity: float,
        settling: float,
        threshold: float,
        pool_depth: float,
        wave_depth: float,
        cfl: float,
        max_step: float,
        slippage: Slippage,
        instruction_set: str,
        /,
    ) -> None: ...

class PipeErosion(Erosion):
    def __init__(
        self,
        grid: Grid,
        strata: Sequence[_Doubles],
        manning: _Doubles,
        settings: PipeSettings,
        /,
    ) -> None: ...
    def set_depth(self, depth: _Doubles, /) -> None: ...
    def raise_bed(self, rise: _Doubles, /) -> None: ...
    def edited_soil(self) -> float: ...
    def push(self, u: _Doubles, v: _Doubles, /) -> None: ...
    def settle(self) -> None: ...
    def open_budget(self) -> None: ...
    def budget(self) -> Budget: ...

class DropSettings:
    def __init__(
        self,
        inertia: float,
        radius: float,
        lifetime: int,
        evaporation: float,
        erodibility: float,
        settling: float,
        capacity: float,
        typical_slope: float,
        sea_level: float,
        seed: int,
        slippage: Slippage,
        instruction_set: str,
        /,
    ) -> None: ...

class DropletErosion(Erosion):
    def __init__(
        self,
        grid: Grid,
        strata: Sequence[_Doubles],
        rain: _Doubles,
        settings: DropSettings,
        /,
    ) -> None: ...
    def trace(self, x: float, y: float, /) -> list[list[float]]: ...

class SurfaceSettings:
    def __init__(
        self,
        scale: float,
        film: float,
        gravity: float,
        half_speed: float,
        shore_reach: float,
        splash_depth: float,
    ) -> None: ...

class WaterSurface:
    def update(
        self,
        bed: _Singles,
        spacing: _Vector,
        depth: _Singles,
        u: _Singles,
        v: _Singles,
        settings: SurfaceSettings,
        /,
    ) -> tuple[_Singles, _Bytes, _Singles, _Bytes, _Singles]: ...

class FoamMap:
    def values(self) -> _Bytes: ...

def foam_streaks(
    surface: WaterSurface,
    bed: _Singles,
    spacing: _Vector,
    depth: _Singles,
    u: _Singles,
    v: _Singles,
    settings: SurfaceSettings,
    reach: float,
    /,
) -> FoamMap: ...
def partition_by_foam(
    surface: WaterSurface,
    bed: _Singles,
    spacing: _Vector,
    streaks: FoamMap,
    inshore: float,
    points: _Singles,
    triangles: NDArray[np.int32],
    /,
) -> int: ...
def mark_high_water(
    surface: WaterSurface,
    depth: _Singles,
    fringe: float,
    dried: float,
    trace: float,
    marks: _Singles,
    /,
) -> None: ...
def marked_parts(
    bed: _Singles,
    spacing: _Vector,
    marks: _Singles,
    cover: _Bytes,
    camera: Sequence[Sequence[float]],
    /,
) -> tuple[_Singles, NDArray[np.int32]]: ...
def exaggerate_waves(
    bed: ArrayLike, depth: _Singles, film: float, factor: float, /
) -> _Singles: ...

class Viewpoint:
    def __init__(
        self, eye: _Vector, forward: _Vector, half_angle: float, tolerance: float, most: int, /
    ) -> None: ...

class WaterBodySettings:
    def __init__(
        self,
        layers: int,
        bottom: float,
        top: float,
        shallow: _Vector,
        deep: _Vector,
        fade_depth: float,
        sun: _Vector,
        /,
    ) -> None: ...

def triangulate(
    heights: _Singles, spacing: _Vector, cover: _Bytes, viewpoint: Viewpoint, base: float, /
) -> tuple[_Mesh, _Mesh, float]: ...
def cast_rays(
    heights: _Singles, spacing: _Vector, origin: _Vector, rays: Sequence[_Vector], /
) -> _Singles: ...
def light_ground(heights: _Singles, spacing: _Vector, sun: _Vector, /) -> _Singles: ...
def water_body(
    level: _Singles, spacing: _Vector, bed: _Singles, settings: WaterBodySettings, /
) -> _Bytes: ...
def stamp_trail(trails: _Singles, start: _Vector, end: _Vector, radius: _Vector, /) -> None: ...

_Indices = NDArray[np.int64]

class Spring:
    def __init__(
        self, when: Schedule, rates: _Doubles, liquid: int, voxels: _Indices, weights: _Doubles, /
    ) -> None: ...

class Gate:
    def __init__(self, when: Schedule, is_open: bool, faces: Sequence[int], /) -> None: ...

class VoxelWater(Model):
    def __init__(
        self, fill: _Bytes, tags: _Bytes, pressure: bool, dries: bool, seed: int, splash: int, /
    ) -> None: ...
    def read(self) -> tuple[_Bytes, _Bytes]: ...
    def pour(self, voxels: _Indices, amount: int, liquid: int, /) -> None: ...
    def add_water(self, voxels: _Indices, units: _Indices, /) -> None: ...
    def dig(self, voxels: _Indices, /) -> None: ...
    def build(self, voxels: _Indices, /) -> None: ...
    def set_springs(self, springs: Sequence[Spring], /) -> None: ...
    def set_downhill(self, receivers: _Indices, /) -> None: ...
    def set_gates(self, gates: Sequence[Gate], /) -> None: ...
    def accounts(self) -> list[int]: ...
    def stored(self) -> int: ...
    def splashes(self) -> _Indices: ...
    def awake_chunks(self) -> int: ...
    def wake_all(self) -> None: ...
    def progress(self) -> tuple[list[float], list[int], _Indices]: ...
    def resume(
        self, ticks: int, sums: list[int], owed: _Doubles, awake: _Indices, splashes: _Indices, /
    ) -> None: ...

class VoxelMesher:
    def update(self, fill: _Bytes, tags: _Bytes, /) -> tuple[int, int]: ...
    def rock(self) -> _Singles: ...
    def liquid(self) -> tuple[_Singles, _Singles, _Singles, _Singles]: ...

def light_by_day(fill: _Bytes, tags: _Bytes, sun: _Vector, texture: _Bytes, /) -> None: ...
def light_by_lava(fill: _Bytes, tags: _Bytes, texture: _Bytes, /) -> bool: ...
def choose_materials(fill: _Bytes, tags: _Bytes, texture: _Bytes, /) -> bool: ...
