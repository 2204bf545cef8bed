"""Turns concentrations into a tint."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from thalweg import checks
from thalweg.scene.tracers import Tracer

#: The tint is about half as strong at this share of a tracer's scale, so a thin plume still shows.
_HALF_TINT = 0.12


class Dyes:
    def __init__(self, tracers: Mapping[str, Tracer]) -> None:
        self.names = list(tracers)
        shown = {name: tracer for name, tracer in tracers.items() if tracer.color != "none"}
        self._colors = {
            name: np.square(checks.color("color", tracer.color), dtype=np.float32)
            for name, tracer in shown.items()
        }
        self._adapting = {name for name, tracer in shown.items() if tracer.scale is None}
        #: The concentration at which each tracer that shows is at full strength; 0 until seen.
        self.scales = {name: tracer.scale or 0.0 for name, tracer in shown.items()}

    def tint(
        self, concentrations: Iterable[NDArray[np.float32]], depth: NDArray[np.float32]
    ) -> NDArray[np.float32] | None:
        """Colours blend by their shares of their scales. `concentrations` follow `names`."""
        shares, colors = [], []
        for name, values in zip(self.names, concentrations, strict=True):
            if name in self._adapting:
                # A film on the shore can be far stronger than anything that can be seen.
                deep = depth > 0.1 * np.nanmax(depth)
                highest = float(np.max(values, initial=0, where=deep))
                self.scales[name] = max(self.scales[name], highest)
            if self.scales.get(name):
                shares.append(np.fmin(np.fmax(values / np.float32(self.scales[name]), 0), 1))
                colors.append([*self._colors[name], 1])
        if not shares:
            return None
        tint: NDArray[np.float32] = np.stack(shares, axis=-1) @ np.array(colors, np.float32)
        total = tint[..., 3].copy()
        tint /= np.maximum(total, 1e-12)[..., None]
        tint[..., 3] = np.minimum((1 + _HALF_TINT) * total / (total + _HALF_TINT), 1)
        return tint
