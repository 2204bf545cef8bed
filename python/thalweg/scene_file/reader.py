"""A scene file: a model and its run in TOML. docs/scenes.md gives the keys."""

import inspect
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thalweg import checks
from thalweg.drivers import Device, device_named
from thalweg.models.shallow_water import ShallowWater
from thalweg.models.shallow_water.maxima import NOT_RECORDED
from thalweg.ranks import as_ranks
from thalweg.scene.action import Action
from thalweg.scene.boundaries import Boundary
from thalweg.scene.dates import as_duration
from thalweg.scene.forcing import Forcing
from thalweg.scene.terrain import Terrain, strip_of
from thalweg.scene_file.document import read_toml
from thalweg.scene_file.things import read_arguments, read_bodies, read_structures, read_tracers
from thalweg.scene_file.values import Values, beside, call, check_keys, under

_SECTIONS = (
    "terrain",
    "burn",
    "model",
    "boundaries",
    "forcing",
    "structures",
    "gauges",
    "tracers",
    "bodies",
    "run",
    "export",
)
_RASTER_ENDINGS = (".tif", ".tiff", ".asc", ".asc.gz", ".png")
_EXPORTS = {
    "gauges": (".csv", ".txt"),
    "structures": (".csv", ".txt"),
    "tracks": (".csv", ".txt"),
    "picture": (".png", ".jpg", ".pdf", ".svg"),
}


@dataclass(frozen=True)
class Scene:
    model: ShallowWater
    until: float
    every: float | None
    output: Path
    #: What to write at the end, and under which names.
    exports: dict[str, Path]
    #: Every file that the scene reads, itself included.
    inputs: set[Path]
    #: The ending of the report's figures; None for none.
    figures: str | None = "png"


def read_scene(
    path: Path, threads: int | None, comm: Any = None, device: str | Device | None = None
) -> Scene:
    """Checks all that can be checked before the run. `threads` and `device` overrule the file's."""
    given = {"threads": threads, "device": device}
    overruling = {key: value for key, value in given.items() if value is not None}
    try:
        return _build(read_toml(path), path, overruling, comm)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from error


def _build(document: dict[str, Any], path: Path, overruling: dict[str, Any], comm: Any) -> Scene:
    check_keys(document, _SECTIONS, required=("terrain", "run"))
    run = document["run"]
    with under("run"):
        check_keys(run, ("until", "every", "output", "figures"), required=("until",))
    with under("terrain"):
        values = Values(path.parent, _terrain(document["terrain"], path.parent, comm))
    values = _burned(document.get("burn", []), values)
    model = _model(document, values, overruling)
    with under("run"):
        until = model._check_until(run["until"])
        every = as_duration("every", run["every"]) if "every" in run else None
        output = beside(Path(), run.get("output", f"{path.stem}.vtkhdf"))
        figures = _figure_ending(run.get("figures", True))
    with under("export"):
        exports = _exports(document.get("export", {}), model)
    texts = _texts([item for key, item in document.items() if key not in ("run", "export")])
    inputs = {path.resolve(), *(beside(path.parent, text).resolve() for text in texts)}
    return Scene(model, until, every, output, exports, inputs, figures)


def _figure_ending(value: Any) -> str | None:
    if isinstance(value, bool):
        return "png" if value else None
    return checks.choice("format of figures", value, ("png", "pdf", "svg"))


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _texts(item)]
    return [value] if isinstance(value, str) else []


def _keys_of(function: Any) -> list[str]:
    return [key for key in inspect.signature(function).parameters if key != "comm"]


def _terrain(table: Any, folder: Path, comm: Any) -> Any:
    if isinstance(table, dict) and "elevation" in table:
        return strip_of(call(Terrain, table), as_ranks(comm))
    check_keys(table, ("file", *_keys_of(Terrain.read)[1:]), ("file",))
    keys: dict[str, Any] = {
        key: tuple(item) if isinstance(item, list) else item for key, item in table.items()
    }
    return Terrain.read(beside(folder, keys.pop("file")), **keys, comm=comm)


def _burned(entries: Any, values: Values) -> Values:
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        with under(f"burn[{number}]"):
            check_keys(entry, entry, required=("shapes",))
            keys = {name: item for name, item in entry.items() if name != "shapes"}
            terrain = call(values.terrain.burn, keys, values.shapes(entry["shapes"]))
            values = Values(values.folder, terrain)
    return values


def _model(document: dict[str, Any], values: Values, overruling: dict[str, Any]) -> ShallowWater:
    settings = document.get("model", {})
    with under("model"):
        known = [key for key in _keys_of(ShallowWater) if key not in _SECTIONS]
        check_keys(settings, known)
        keys = values.read_all(settings)
        if "device" in settings and "device" not in overruling:
            keys["device"] = device_named(str(settings["device"]))
        keys |= overruling
    if "boundaries" in document:
        keys["boundaries"] = _boundaries(document["boundaries"], values)
    if "forcing" in document:
        keys["forcing"] = _actions("forcing", document["forcing"], Forcing, values)
    with under("gauges"):
        gauges = document.get("gauges", {})
        check_keys(gauges, gauges)
        keys["gauges"] = values.read_all(gauges)
    keys["tracers"] = read_tracers(document.get("tracers", {}), values)
    keys["structures"] = read_structures(document.get("structures", {}), values)
    keys["bodies"] = read_bodies(document.get("bodies", []), values)
    return ShallowWater(values.terrain, **keys)


def _boundaries(table: Any, values: Values) -> Any:
    if not isinstance(table, dict) or "kind" in table:
        return _actions("boundaries", table, Boundary, values)
    with under("boundaries"):
        return {side: _actions(side, entry, Boundary, values) for side, entry in table.items()}


def _actions(key: str, entries: Any, base: type[Action], values: Values) -> list[Any]:
    """Forcings or boundaries: each a table with a `kind`, or the kind's name alone."""
    kinds = {
        name: kind
        for name, kind in Action._kinds.items()
        if issubclass(kind, base) and kind is not base and not name.startswith("_")
    }
    several, actions = isinstance(entries, list), []
    for number, entry in enumerate(entries if several else [entries], 1):
        with under(f"{key}[{number}]" if several else key):
            table = {"kind": entry} if isinstance(entry, str) else entry
            check_keys(table, table, required=("kind",))
            arguments = {name: item for name, item in table.items() if name != "kind"}
            kind = kinds[checks.choice("kind", table["kind"], kinds)]
            actions.append(call(kind, read_arguments(arguments, values)))
    return actions


def _exports(table: Any, model: ShallowWater) -> dict[str, Path]:
    fields = model._named_fields()
    endings = dict.fromkeys(fields, _RASTER_ENDINGS) | _EXPORTS
    del endings["velocity"]  # only a GeoTIFF could hold it
    check_keys(table, endings)
    exports = {what: beside(Path(), name) for what, name in table.items()}
    for what, path in exports.items():
        if not path.name.lower().endswith(endings[what]):
            raise ValueError(f"{what} = '{path}' must end in one of {', '.join(endings[what])}")
        if what in fields and fields[what].label == NOT_RECORDED:
            raise ValueError(f"{what} needs maxima = true under [model]")
        if what == "gauges" and not model.gauges:
            raise ValueError("there are no [gauges] to export")
        if what == "structures" and not model.structures:
            raise ValueError("there are no [structures] to export")
        if what == "tracks" and not model.bodies:
            raise ValueError("there are no [[bodies]] whose tracks to export")
        if endings[what] is _RASTER_ENDINGS and model.bed.ndim == 1:
            raise ValueError(f"{what} is written as a raster, which needs a 2-D terrain")
    return exports
