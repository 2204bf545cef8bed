"""Notices levees, walls and channels that are too narrow to outlast averaging.

Such a feature stands out from the ground on both sides of it, as that ground would run on if it
were straight. Slopes, steps, rounded hills and V-shaped ridges and valleys do not. A crest counts
only if water can stand against it: on one side at least, the ground at its foot is level or rises.
A ridge falls away on both sides, so it sheds water and holds none back.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from thalweg.checks import Doubles
from thalweg.io import projections
from thalweg.io.rasters.grid import Grid

Singles = NDArray[np.float32]

#: In metres: lower than this, a feature is a kerb, a furrow or the survey's noise.
_LEAST_HEIGHT = 0.25
#: In metres: higher than this, the limit of a small dam (ICOLD), a crest is taken for a hill.
_HIGHEST_BANK = 15
#: A feature is this many times as high as the usual bumps around it,
_PROMINENCE = 5
#: and as long as this many coarse cells, and as this many fine ones.
_LEAST_LENGTH, _LEAST_FINE_LENGTH = 2, 12
#: Ground is level if it falls by less than this share of a crest's height in one coarse cell.
_LEVEL = 0.1
#: A feature is kept if averaging takes less than this share of its height.
_KEPT = 0.1
#: In fine cells: the ground beside a feature is looked for no further off than this.
_FURTHEST = 64
_KINDS = {1: "a crest, such as a levee or wall,", -1: "a channel"}


def _standing_out(ground: Singles, step: tuple[int, int], pad: int) -> tuple[Singles, Singles]:
    """The height above both sides, or minus the depth below them; and that above their mean."""
    rows, columns = ground.shape[0] - 2 * pad, ground.shape[1] - 2 * pad
    far_left, left, here, right, far_right = (
        ground[pad + k * step[0] :, pad + k * step[1] :][:rows, :columns] for k in range(-2, 3)
    )
    bump = here - (left + right) / 2
    sides = here - 2 * left + far_left, here - 2 * right + far_right
    falls = left - far_left, right - far_right
    # A levee has a level plain on one side. On the river's, the ground need only be lower.
    rise = here - np.maximum(left, right)
    on_bank = rise * (2 * rise > bump) * (np.minimum(*map(np.abs, falls)) < _LEVEL * rise)
    above = np.maximum(np.minimum(np.minimum(*sides), bump), on_bank).clip(min=0)
    above *= np.minimum(*falls) < _LEVEL * above
    return above + np.maximum(np.maximum(*sides), bump).clip(max=0), bump


def _roughness(bump: Singles, reach: tuple[int, int]) -> Singles:
    """The median bump within a few coarse cells, which one narrow feature does not move."""
    from scipy import ndimage

    stride = max(*reach, 4)
    usual = ndimage.median_filter(np.nan_to_num(np.abs(bump[::stride, ::stride])), 7, mode="mirror")
    return np.asarray(usual.repeat(stride, 0).repeat(stride, 1)[: len(bump), : bump.shape[1]])


@dataclass
class LostFeatures:
    """Looks at each tile as it is averaged, and keeps the largest loss of each kind."""

    #: How many fine columns and rows a coarse cell spans.
    coarsening: tuple[float, float]
    _worst: dict[int, tuple[float, float, float]] = field(default_factory=dict)

    @property
    def _reach(self) -> tuple[int, int]:
        across, along = (min(max(round(each), 1), _FURTHEST) for each in self.coarsening)
        return along, across

    @property
    def margin(self) -> int:
        """How many fine cells beyond a tile it needs to see."""
        return 2 * max(self._reach)

    def _prominent(self, fine: Doubles) -> dict[int, Singles]:
        """The height of each cell that is on a narrow crest, and the depth of each in a channel."""
        (down, across), pad = self._reach, self.margin
        ground = np.pad(fine.astype(np.float32), pad, mode="edge")
        slant = round(0.7 * down), round(0.7 * across)
        crests, channels, bumps = np.zeros((3, *fine.shape), np.float32)
        for step in (down, 0), (0, across), slant, (slant[0], -slant[1]):
            height, bump = _standing_out(ground, step, pad)
            crests, channels = np.fmax(crests, height), np.fmax(channels, -height)
            bumps = np.fmax(bumps, np.abs(bump))
        if max(crests.max(), channels.max()) <= _LEAST_HEIGHT:
            return {}
        least = np.maximum(_LEAST_HEIGHT, _PROMINENCE * _roughness(bumps, self._reach))
        return {1: crests * (crests > least), -1: channels * (channels > least)}

    def look(self, fine: Doubles, grid: Grid, coarse: Doubles, target: Grid) -> None:
        from scipy import ndimage

        length = max(_LEAST_LENGTH * min(self._reach), _LEAST_FINE_LENGTH)
        for sign, heights in self._prominent(fine).items():
            labels, _ = ndimage.label(heights, np.ones((3, 3)))
            for label, box in enumerate(ndimage.find_objects(labels), 1):
                if np.hypot(*(side.stop - side.start for side in box)) < length:
                    continue
                own = labels[box] == label
                if sign > 0 and heights[box][own].max() > _HIGHEST_BANK:
                    continue
                centres = np.argwhere(own)[:, ::-1] + (box[1].start + 0.5, box[0].start + 0.5)
                cells = target.cells(projections.move(grid.places(centres), grid.crs, target.crs))
                inside = ((cells >= 0) & (cells < coarse.shape[::-1])).all(axis=1)
                cells, height = cells[inside], heights[box][own][inside]
                loss = sign * (fine[box][own][inside] - coarse[*cells.astype(int).T[::-1]])
                loss = np.nan_to_num(np.minimum(loss, height))
                if (loss > np.maximum(_KEPT * height, _LEAST_HEIGHT)).sum() >= length / 2:
                    x, y = target.places(cells[np.argmax(loss)]).tolist()
                    found = float(loss.max()), x, y
                    self._worst[sign] = max(self._worst.get(sign, found), found)

    def notes(self) -> list[str]:
        lost = [
            f"{_KINDS[sign]} by {loss:.2g} m near ({x:.0f}, {y:.0f})"
            for sign, (loss, x, y) in sorted(self._worst.items(), reverse=True)
        ]
        cure = "(a smaller cell_size keeps what is narrower than these cells)"
        return [f"averaging flattened {' and '.join(lost)} {cure}"] if lost else []
