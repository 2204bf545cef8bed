"""The middle frame of a run, in 3-D: `pvpython water_on_terrain.py RUN.vtkhdf PICTURE.png`."""

import sys

from paraview import simple

EXAGGERATION = 3
THINNEST_WATER = 0.1  # m

run = simple.OpenDataFile(sys.argv[1])
view = simple.GetActiveViewOrCreate("RenderView")
view.ViewSize, view.UseColorPaletteForBackground, view.Background = [1100, 560], 0, [0.1, 0.1, 0.12]
view.ViewTime = run.TimestepValues[len(run.TimestepValues) // 2]

ground = simple.WarpByScalar(run, Scalars=["POINTS", "bed"], ScaleFactor=EXAGGERATION)
shown = simple.Show(simple.ExtractSurface(ground), view)
shown.ColorArrayName, shown.DiffuseColor = ["POINTS", ""], [0.87, 0.8, 0.64]

wet = simple.Threshold(
    run,
    Scalars=["POINTS", "depth"],
    LowerThreshold=THINNEST_WATER,
    UpperThreshold=1e9,
    AllScalars=0,
)
water = simple.WarpByScalar(
    wet, Scalars=["POINTS", "level"], ScaleFactor=EXAGGERATION, UseNormal=1, Normal=[0, 0, 1]
)
shown = simple.Show(water, view)
simple.ColorBy(shown, ("POINTS", "depth"))
colours = simple.GetColorTransferFunction("depth")
colours.RGBPoints = [0, 0.35, 0.7, 0.95, 3, 0.02, 0.15, 0.5]
shown.SetScalarBarVisibility(view, True)

view.InteractionMode, view.OrientationAxesVisibility = "3D", 0
view.CameraPosition, view.CameraFocalPoint, view.CameraViewUp = (
    [0.35, -1, 0.8],
    [0, 0, 0],
    [0, 0, 1],
)
view.ResetCamera()
simple.GetActiveCamera().Dolly(1.6)
simple.SaveScreenshot(sys.argv[2], view)
