"""A block of voxels, as `np.s_[z, y, x]` picks it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from thalweg import checks
from thalweg.scene.data import SceneData


@dataclass(frozen=True, eq=False, repr=False)
class Block(SceneData):
    """`np.s_[z, y, x]` as plain data: for each axis, an index or `(start, stop, step)`."""

    axes: tuple[Any, ...]

    @classmethod
    def of(cls, name: str, index: Any) -> Self:
        if isinstance(index, cls):
            return index
        parts = list(index) if isinstance(index, tuple) else [index]
        if not is_slicing(index):
            is_point = all(map(checks.is_number, parts))
            doubt = ", a bare point, which could be (x, y, z) or [z, y, x]" * is_point
            raise TypeError(
                f"{name} is {checks.brief(index)}{doubt}; pass a mask, or slices such as "
                "np.s_[z, y, x:x + 1]"
            )
        gaps = [place for place, part in enumerate(parts) if part is Ellipsis]
        if gaps:
            parts[gaps[0] : gaps[0] + 1] = [slice(None)] * (4 - len(parts))
        if len(parts) > 3:
            raise ValueError(f"{name} has {len(parts)} indices, but a world is [z, y, x]")

        def whole(value: Any) -> int:
            return checks.count(f"an index in {name}", value, least=-(2**62))

        def plain(part: Any) -> Any:
            if not isinstance(part, slice):
                return whole(part)
            ends = part.start, part.stop, part.step
            return tuple(None if end is None else whole(end) for end in ends)

        return cls(tuple(map(plain, parts + [slice(None)] * (3 - len(parts)))))

    def indices(self, name: str, shape: tuple[int, ...]) -> list[NDArray[np.int64]]:
        """Along each axis. Unlike NumPy, it refuses a slice that reaches outside."""
        found = []
        for axis, part, size in zip("zyx", self.axes, shape, strict=True):
            ends = part[:2] if isinstance(part, tuple) else (part,)
            most = size if isinstance(part, tuple) else size - 1
            if any(end is not None and not -size <= end <= most for end in ends):
                raise ValueError(
                    f"{name} is {self!r}, which reaches outside the world: {axis} has {size} "
                    f"voxels, and the order is [z, y, x]"
                )
            found.append(np.arange(size)[slice(*part) if isinstance(part, tuple) else [part]])
            if not found[-1].size:
                raise ValueError(f"{name} is {self!r}, which holds no voxel along {axis}")
        return found

    def __repr__(self) -> str:
        def text(part: Any) -> str:
            if not isinstance(part, tuple):
                return str(part)
            return ":".join("" if end is None else str(end) for end in part).removesuffix(":")

        return f"np.s_[{', '.join(map(text, self.axes))}]"


def is_slicing(where: Any) -> bool:
    parts = where if isinstance(where, tuple) else (where,)
    return any(isinstance(part, slice | Block) or part is Ellipsis for part in parts)
