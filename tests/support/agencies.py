"""Writes invented data in the layouts that agencies publish. Rows of `z` run north."""

from pathlib import Path

import numpy as np
import xarray as xr
from rasterio.crs import CRS

WGS84 = {
    "grid_mapping_name": "latitude_longitude",
    "longitude_of_prime_meridian": 0.0,
    "semi_major_axis": 6378137.0,
    "inverse_flattening": 298.257223563,
}


def _save(path, engine, lon, lat, variables, **attributes):
    axes = {
        "lon": ("lon", lon, {"standard_name": "longitude", "units": "degrees_east"}),
        "lat": ("lat", lat, {"standard_name": "latitude", "units": "degrees_north"}),
    }
    plain = {name: {"_FillValue": None} for name in axes}
    xr.Dataset(variables, axes, attributes).to_netcdf(path, engine=engine, encoding=plain)


def _gdal_mapping(lon, lat, code):
    dx, dy = lon[1] - lon[0], lat[1] - lat[0]
    transform = f"{lon[0] - dx / 2} {dx} 0 {lat[-1] + dy / 2} 0 {-dy} "
    crs = CRS.from_user_input(code)
    return (), np.bytes_(b""), WGS84 | {"spatial_ref": crs.to_wkt(), "GeoTransform": transform}


def gebco(path, lon, lat, z):
    said = {
        "standard_name": "height_above_mean_sea_level",
        "long_name": "Elevation relative to sea level",
        "units": "m",
        "grid_mapping": "crs",
        "sdn_parameter_name": "Sea floor height (above mean sea level) {bathymetric height}",
    }
    crs = (), np.bytes_(b""), WGS84 | {"epsg_code": "EPSG:4326"}
    variables = {"elevation": (("lat", "lon"), np.int16(z), said), "crs": crs}
    _save(path, "h5netcdf", lon, lat, variables, Conventions="CF-1.6")


def etopo(path, lon, lat, z):
    said = {"long_name": "z", "standard_name": "height", "units": "meters", "positive": "up"}
    said |= {"grid_mapping": "crs", "vert_crs_name": "EGM2008", "_FillValue": np.float32(-99999)}
    variables = {"z": (("lat", "lon"), np.float32(z), said)}
    _save(path, "h5netcdf", lon, lat, variables | {"crs": _gdal_mapping(lon, lat, "EPSG:4326")})


def noaa_coastal(path, lon, lat, z):
    """NOAA's coastal DEMs are GDAL's netCDF-3."""
    said = {"long_name": "GDAL Band Number 1", "grid_mapping": "crs"}
    band = ("lat", "lon"), np.float32(z), said | {"_FillValue": np.float32(-9999)}
    variables = {"Band1": band, "crs": _gdal_mapping(lon, lat, "EPSG:4269+5703")}
    _save(path, "scipy", lon, lat, variables, Conventions="CF-1.5", GDAL_AREA_OR_POINT="Area")


def emodnet(path, lon, lat, z):
    layers = {
        "elevation_max": (z + 3, "Max elevation value over a cell", "m"),
        "elevation": (z, "Elevation relative to sea level", "m"),
        "stdev": (np.ones_like(z), "Standard deviation of elevation data over cell", "m"),
        "value_count": (np.ones_like(z), "Number of values used", "1"),
    }
    variables = {
        name: (("lat", "lon"), np.float32(values), {"long_name": title, "units": unit})
        for name, (values, title, unit) in layers.items()
    }
    _save(path, "h5netcdf", lon, lat, variables)


def gmt(path, lon, lat, z):
    axes = {"x": ("x", lon, {"long_name": "Longitude"}), "y": ("y", lat, {"long_name": "Latitude"})}
    variables = {"z": (("y", "x"), np.float32(z), {"long_name": "Topography (m)"})}
    xr.Dataset(variables, axes, {"Conventions": "COARDS, CF-1.5"}).to_netcdf(path, engine="scipy")


def gmt_3(path, lon, lat, z):
    variables = {
        "x_range": ("side", lon[[0, -1]], {"units": "user_x_unit"}),
        "y_range": ("side", lat[[0, -1]], {"units": "user_y_unit"}),
        "z_range": ("side", [z.min(), z.max()], {"units": "user_z_unit"}),
        "spacing": ("side", [lon[1] - lon[0], lat[1] - lat[0]]),
        "dimension": ("side", np.int32(z.shape[::-1])),
        "z": ("xysize", np.float32(z[::-1]).ravel(), {"node_offset": np.int32(0)}),
    }
    xr.Dataset(variables).to_netcdf(path, engine="scipy")


GRIDS = {each.__name__: each for each in (gebco, etopo, noaa_coastal, emodnet, gmt, gmt_3)}

_RDB = """\
# ---------------------------------- WARNING ----------------------------------------
# Provisional data are subject to revision.
#
# retrieved: 2021-03-09 14:39:16 EST       (nadww01)
#
# Data for the following 1 site(s) are contained in this file
#    USGS 09999901 SABLE CREEK NEAR ASH WEIR, NC
# -----------------------------------------------------------------------------------
#
# Data provided for site 09999901
#            TS   parameter     Description
#         70001       00060     Discharge, cubic feet per second
#
# Data-value qualification codes included in this output:
#     P  Provisional data subject to revision.
#
agency_cd\tsite_no\tdatetime\ttz_cd\t70001_00060\t70001_00060_cd
5s\t15s\t20d\t6s\t14n\t10s
"""


def usgs_discharge(path, cubic_feet_per_second):
    """A value every 15 minutes from 2021-03-04 00:00 EST."""
    rows = (
        f"USGS\t09999901\t2021-03-04 {k // 4:02}:{k % 4 * 15:02}\tEST\t{flow}\tP\n"
        for k, flow in enumerate(cubic_feet_per_second)
    )
    Path(path).write_text(_RDB + "".join(rows))
