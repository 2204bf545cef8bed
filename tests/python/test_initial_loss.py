import numpy as np
import pytest

import thalweg as tw

FLAT = tw.Terrain(np.zeros((5, 21)), cell_size=50)
MODELS = {
    "float64": lambda **scene: tw.ShallowWater(FLAT, **scene),
    "float32": lambda **scene: tw.ShallowWater(FLAT, dtype="float32", **scene),
    "pipes": lambda **scene: tw.PipeErosion(FLAT, erodibility=0, slippage=False, **scene),
}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("continuing", [0, 12])
def test_runoff_begins_once_the_initial_loss_is_met(model, continuing):
    sim = MODELS[model](forcing=[tw.Rain(30), tw.Infiltration(continuing, initial_mm=10)])
    sim.run(1100)
    assert sim.depth.max() == 0
    sim.run(3600)
    # 10 mm take 20 minutes to fall.
    assert sim.depth == pytest.approx((30 - continuing) * (2 / 3) / 1000, rel=1e-5)
    assert sim.budget.losses == pytest.approx(sim.budget.rain - sim.budget.stored, rel=1e-6)


def test_a_map_is_taken_only_where_it_acts():
    initial = np.broadcast_to(np.linspace(1, 21, 21), FLAT.shape)
    paved = np.broadcast_to(FLAT.x > 500, FLAT.shape)
    loss = tw.Infiltration(0, initial, where=~paved)
    sim = tw.ShallowWater(FLAT, depth=1, forcing=loss)
    sim.run(30)
    assert sim.budget.losses == pytest.approx(initial[~paved].sum() / 1000 * 50**2)


@pytest.mark.parametrize("model", MODELS)
def test_the_ground_stays_full_through_a_file_and_a_new_list(model, tmp_path):
    loss = tw.Infiltration(0, initial_mm=10)
    sim = MODELS[model](depth=0.1, forcing=loss)
    sim.run(10)
    sim.forcing = []
    sim.save(tmp_path / "run.vtkhdf")
    sim = tw.load(tmp_path / "run.vtkhdf")
    sim.add(loss)
    sim.run(20)
    assert sim.depth == pytest.approx(0.09)


def test_it_is_stored_only_when_given():
    assert repr(tw.Infiltration(3)) == "Infiltration(mm_per_hour=3.0)"
    assert tw.Infiltration(3, 2) != tw.Infiltration(3)
    with pytest.raises(ValueError, match="initial_mm"):
        tw.Infiltration(3, initial_mm=-1)
