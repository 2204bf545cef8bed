"""Makes the sample inputs in this folder again. The records are made up."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

import thalweg as tw

FOLDER = Path(__file__).parent


def valley() -> tw.Terrain:
    """A made-up valley, 3 km by 2 km: a winding river, side streams and a road embankment."""
    x, y = np.meshgrid(np.arange(5, 3000, 10.0), np.arange(5, 2000, 10.0))
    river = 1000 + 170 * np.sin(x / 330) + 70 * np.sin(x / 140 + 1)
    off = np.abs(y - river)
    hills = 55 * (1 - np.exp(-((np.maximum(np.abs(y - 1000) - 120, 0) / 520) ** 2)))
    spurs = np.abs(np.sin(x / 170 + 0.9 * np.sin(y / 230) + 1.1 * (y > 1000)))
    channel = 2.2 * np.exp(-((off / 24) ** 2))
    bed = 120 - 0.003 * x + 0.004 * off + hills * (0.55 + 0.45 * spurs) - channel
    road = (np.abs(x - 2100) < 15) & (off > 35)
    bed[road] = np.maximum(bed[road], 117)
    return tw.Terrain(bed.round(2), cell_size=10, origin=(500_000, 4_000_000), crs="EPSG:32617")


def rain_gauge() -> str:
    start = datetime(2024, 6, 1, 12)
    totals = [1.2, 3.4, 7.8, 14.6, 21.0, 12.2, 6.4, 3.0, 1.4, 0.6] + [0.0] * 8
    rows = [
        f"{start + timedelta(minutes=10 * k):%Y-%m-%d %H:%M},{total}"
        for k, total in enumerate(totals, 1)
    ]
    return "\n".join(["Valley rain gauge", "time,rain (mm)", *rows, ""])


def hydrograph() -> str:
    rows = ["0,5", "0.5,12", "1,70", "1.25,95", "1.5,80", "2,40", "3,14"]
    return "\n".join(["time (h),discharge (m3/s)", *rows, ""])


if __name__ == "__main__":
    valley().write(FOLDER / "valley.tif")
    (FOLDER / "rain.csv").write_text(rain_gauge())
    (FOLDER / "inflow.csv").write_text(hydrograph())
