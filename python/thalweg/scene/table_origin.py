"""What a table said about its values, kept until a forcing or a boundary says how it uses them."""

import math
import re
from dataclasses import dataclass

from thalweg import checks
from thalweg.io.tables.units import RATE_OF, Unit, as_unit, bracketed, plain
from thalweg.scene.data import SceneData

_AMOUNT_WORDS = re.compile(r"\b(depth|totals?|amount|sum|cumul\w*|accum\w*|increment\w*)\b")
_RATE_WORDS = re.compile(r"\b(rate|intensity)\b")
_SCALED_DEPTH = re.compile(r"\b(mm|cm|inch(es)?)\b(?! ?(/ ?\d*[a-z]|per|h))")
#: An abbreviation or a plural, but for those that describe a series.
_LIKE_A_UNIT = re.compile(
    r"(?!(?i:m(ean|ax|in)|avg|sum|raw|obs|sim|peak|utc|gmt|east|west|a?msl|a?od|ahd|cd|nap|mllw)$)"
    r"(?:[a-z]{2,4}|[A-Z]{2,4}|[a-z]+s)"
)
_TOTALS_CURE = (
    "pass totals='ending' to Series.read if each time ends its interval, as most gauges log "
    "them, totals='starting' if it starts it, or totals='cumulative' for a running total"
)


@dataclass(frozen=True, eq=False, repr=False)
class TableOrigin(SceneData):
    file: str
    heading: str
    #: The unit in the file, before `scale` and `totals`.
    unit: str | None
    scale: float
    totals: str | None
    #: Whether the interpolation is a default, which rain replaces.
    guessed: bool
    #: Whether the last row is a value like the others, rather than the end of the series.
    open_ended: bool

    @property
    def is_unitless(self) -> bool:
        """Whether nothing, in the file or the call, shows that the unit was thought of."""
        return self.unit is None and not self.totals and self.scale == 1

    def require(self, title: str, units: str) -> None:
        """Raises unless the values, as scaled, are in `units`."""
        wanted, stated = as_unit(units), self._unit_of_values()
        name = f"{self.heading!r} in {self.file}" if self.heading else self.file
        start = f"{title} is in {units}, but {name}"
        if self.unit is None and self.scale == 1:
            for word in filter(_LIKE_A_UNIT.fullmatch, bracketed(self.heading)):
                checks.warn(
                    f"{start} says {word!r}, which is no unit known here, and is not converted; "
                    "pass scale= to Series.read to convert it, or say what it is with unit="
                )
        if stated is None:
            words = plain(self.heading)
            if units == "mm/h" and _AMOUNT_WORDS.search(words) and not _RATE_WORDS.search(words):
                raise ValueError(f"{start} names amounts; {_TOTALS_CURE}; for rates, unit='mm/h'")
            return
        is_unknown = self.unit is not None and as_unit(self.unit).kind == "unknown"
        # A scale near 1 is more likely a scenario than a conversion.
        if is_unknown and wanted.kind != "unknown" and 0.5 <= abs(self.scale) <= 2:
            raise ValueError(
                f"{start} is in {self.unit}, which is no unit known here; pass scale= to "
                "Series.read to convert it, or say what it is with unit="
            )
        if is_unknown and units == "mm/h" and not self.totals and _SCALED_DEPTH.search(stated.text):
            raise ValueError(f"{start} is in {self.unit}, an amount and not a rate; {_TOTALS_CURE}")
        if self.unit is None or is_unknown:
            if self.totals and units != "mm/h":
                raise ValueError(
                    f"{start} was read as totals of mm; pass unit='m3' for volumes, or drop totals="
                )
            return
        start += f" is in {self.unit}"
        is_amount = RATE_OF.get(stated.kind) == wanted.kind and units != "m/s"
        if is_amount:
            factor = stated.size / (1e-3 if units == "mm/h" else 1)
            scaled = "" if math.isclose(factor, 1) else f", with scale={factor:.10g}"
            raise ValueError(f"{start}, an amount and not a rate; {_TOTALS_CURE}{scaled}")
        if stated.kind != wanted.kind:
            cure = "drop totals=" if self.totals else "pick another column="
            raise ValueError(f"{start}; {cure}, or if the header is wrong, pass the right unit=")
        factor = stated.size / wanted.size
        # In the right unit any scale is a deliberate factor; in another, it must convert.
        if math.isclose(factor, 1) or math.isclose(abs(self.scale), factor, rel_tol=2e-3):
            return
        cure = f"pass scale={factor:.10g} to Series.read"
        if self.scale != 1:
            same = units if not self.totals else "mm" if units == "mm/h" else "m3"
            cure += f", or unit={same!r} if scale={self.scale:g} includes that factor"
        raise ValueError(f"{start}; {cure}")

    def _unit_of_values(self) -> Unit | None:
        unit = as_unit(self.unit) if self.unit else None
        if not self.totals:
            return unit
        unit = unit or as_unit("mm")
        amount = unit.size * (unit.period or 1)
        if unit.kind in ("volume", "discharge"):
            return Unit(unit.text, "discharge", amount)
        return Unit(unit.text, "speed", amount / 3600)
