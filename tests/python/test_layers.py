"""Imports and includes go one way, down the layers of docs/architecture.md."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE, CPP = ROOT / "python/thalweg", ROOT / "cpp"

# Lowest first. The parts on one line do not use one another. A file belongs to the longest part
# that its path starts with.
PYTHON_LAYERS = """
    _core _moved
    machine
    checks
    ranks io
    drivers scene
    models/fields models/flow_measures
    models/frame models/frame_times models/placing
    models/recording
    models
    models/erosion models/voxels models/shallow_water
    render/arguments render/framing render/space
    render/camera render/style
    render/gl render/sources
    render/painters
    render/tools
    render/ui
    render
    plot exact
    examples scene_file
    bmi __init__
    cli
    __main__
"""
CPP_LAYERS = """
    portable
    core
    forcing
    sampling
    processes boundaries observers structures
    bodies gis
    shallow_water erosion voxel
    surface device
    bindings
"""
#: The functions that may import what draws, when they are called.
DRAWERS = ("plot", "animate", "view")


def heights(layers):
    return {part: n for n, line in enumerate(layers.splitlines()) for part in line.split()}


def part_of(path, layers):
    parts = [part for part in heights(layers) if f"{path}/".startswith(f"{part}/")]
    assert parts, f"{path} is in no layer"
    return max(parts, key=len)


def is_allowed(user, used, layers):
    user, used = part_of(user, layers), part_of(used, layers)
    return user == used or heights(layers)[used] < heights(layers)[user]


def module_at(name):
    """The path of the module that is, or that holds, this dotted name."""
    parts = name.split(".")[1:]
    while parts and not any(PACKAGE.glob("/".join(parts) + ".py*")):
        if PACKAGE.joinpath(*parts).is_dir():
            break
        parts.pop()
    return "/".join(parts) or "__init__"


def imports(node, function=None):
    """Each name that is imported when the code runs, with the function that does it."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, function) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        yield from ((f"{node.module}.{alias.name}", function) for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, node.name if isinstance(node, ast.FunctionDef) else function)


def upward_imports(user, source):
    for name, function in imports(ast.parse(source)):
        if name.partition(".")[0] == "thalweg":
            used = module_at(name)
            draws = function in DRAWERS and used.startswith(("plot", "render"))
            if not (draws or is_allowed(user, used, PYTHON_LAYERS)):
                yield f"{user} imports {used}"


def upward_includes(user, source):
    for used in re.findall(r'#include (?:"(?:thalweg/)?|<thalweg/)(\w+/[^">]+)', source):
        drawn_solver = user.startswith("surface/") and used.startswith("shallow_water/")
        if drawn_solver or not is_allowed(user, used, CPP_LAYERS):
            yield f"{user} includes {used}"


def test_python_imports_go_down():
    sources = {
        path.relative_to(PACKAGE).with_suffix("").as_posix(): path.read_text(encoding="utf-8")
        for path in PACKAGE.rglob("*.py")
    }
    assert sources
    assert sorted({fault for each in sources.items() for fault in upward_imports(*each)}) == []


def test_cpp_includes_go_down():
    sources = [
        (re.sub("^(src|include/thalweg)/", "", path.relative_to(CPP).as_posix()), path)
        for path in CPP.rglob("*.[ch]pp")
    ]
    assert sources
    found = [upward_includes(user, path.read_text(encoding="utf-8")) for user, path in sources]
    assert sorted(fault for faults in found for fault in faults) == []


@pytest.mark.parametrize(
    ("check", "user", "source"),
    [
        (upward_imports, "io/paths", "from thalweg.scene import terrain"),
        (upward_imports, "io/paths", "from thalweg import Terrain"),
        (upward_imports, "models/model", "def run():\n    import thalweg.plot"),
        (upward_imports, "scene/terrain", "def plot():\n    from thalweg.models import model"),
        (upward_imports, "models/erosion/pipes", "from thalweg.models.voxels.space import x"),
        (upward_includes, "processes/wind.hpp", '#include "boundaries/condition.hpp"'),
        (upward_includes, "erosion/pipe_step.cpp", '#include "shallow_water/solver.hpp"'),
        (upward_includes, "surface/mesh.cpp", "#include <thalweg/shallow_water/settings.hpp>"),
    ],
)
def test_a_breach_is_found(check, user, source):
    assert len(list(check(user, source))) == 1
