"""A million steps take no more memory than what they record."""

import pytest

from support import processes

pytestmark = pytest.mark.slow
#: The allocator's and the interpreter's own drift. A leak of two bytes a step would exceed it.
SLACK = 2**20


@pytest.mark.parametrize("model", ["shallow-water", "pipes", "drops", "voxels"])
def test_a_million_steps(model):
    script = """
        import warnings
        from support.full_scenes import SCENES
        from support.view_memory import resident
        warnings.simplefilter("ignore")
        sim = SCENES[sys.argv[1]][0]()
        if sys.argv[1] == "drops":
            sim = tw.DropletErosion(scenes.hills((3, 4)), lifetime=4)

        def recorded():
            gauges = getattr(sim, "gauges", {}).values()
            columns = [values for gauge in gauges for values in gauge._columns().values()]
            return sum(values.nbytes for values in [*columns, *columns[:1]])

        sim.step(20_000)
        before = recorded(), resident()
        for _ in range(10_000):
            sim.step(100)
        print(sim.steps, recorded() - before[0], resident() - before[1])
    """
    with processes.start(script, model) as process:
        steps, recorded, grown = map(int, process.communicate()[0].split())
    print(f"\n{model}: {grown / 1e6:.2f} MB more, for {recorded / 1e6:.2f} MB of records")
    assert steps == 1_020_000
    assert grown <= recorded + SLACK
