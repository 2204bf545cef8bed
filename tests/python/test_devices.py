"""Finding and choosing devices, and the drivers on kernels written by hand."""

import dataclasses
import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pyopencl as cl
import pytest

import thalweg as tw
from support import device_kernels, processes
from support.device_kernels import BROKEN, EVERY_WORD
from thalweg.cli import main
from thalweg.drivers import choose, choosing, device_named, open_driver, opencl
from thalweg.drivers.cache import cached
from thalweg.machine import TooLargeError
from thalweg.ranks import Ranks

CARDS = tuple(tw.Device("Card", "cuda", True, 8 << 30, number) for number in range(2))
SAME_CARD = tw.Device("Card", "opencl", True, 8 << 30, 1)
PROCESSOR = tw.Device("Processor", "opencl", False, 64 << 30, 0)
UNFIT = tw.Device("Old card", "opencl", True, 1 << 30, 2, "it has no float64")
FLAT = tw.Terrain(np.zeros((8, 12)))


@pytest.fixture
def offer(monkeypatch):
    def offer(*devices):
        def survey(kind):
            return tuple(each for each in devices if each.kind == kind), ""

        monkeypatch.setattr(choosing, "_survey", survey)

    return offer


@pytest.fixture
def nvrtc(tmp_path, monkeypatch):
    module = pytest.importorskip("thalweg.drivers.nvrtc")
    if not module.architectures():
        pytest.skip("no NVRTC")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return module


def test_entries(device):
    assert device.name
    assert device.memory > 1 << 20
    assert isinstance(device.is_gpu, bool)
    assert choose(pickle.loads(pickle.dumps(device))) == device
    with pytest.raises(dataclasses.FrozenInstanceError):
        device.name = "another"


def test_the_libraries_load_only_for_a_device_and_need_not_be_there(tmp_path):
    script = """
        sim = tw.examples.dam_break(10)
        sim.run(1, sys.argv[1])
        assert sim.device == tw.load(sys.argv[1]).copy().device == "cpu" and sim._driver is None
        assert not {"pyopencl", "cuda.bindings"} & set(sys.modules)
        sys.modules["pyopencl"] = sys.modules["cuda.bindings"] = None
        assert tw.devices() == ()
        try:
            tw.examples.dam_break(10, device="gpu")
        except tw.DeviceError as error:
            print(error)
    """
    printed = processes.run(script, tmp_path / "run.vtkhdf")
    assert 'pip install "thalweg[cuda]"' in printed
    assert 'pip install "thalweg[opencl]"' in printed


def test_no_opencl_driver(monkeypatch):
    monkeypatch.setattr(opencl, "_handles", opencl._handles.__wrapped__)
    monkeypatch.setattr(choosing, "_survey", choosing._survey.__wrapped__)
    monkeypatch.setattr(cl, "get_platforms", mock.Mock(side_effect=cl.LogicError("no platform")))
    assert all(each.kind != "opencl" for each in tw.devices())
    assert "no OpenCL driver" in choosing._why_no_gpu()


def test_the_best_comes_first(offer):
    offer(PROCESSOR, UNFIT, SAME_CARD, *CARDS)
    assert tw.devices() == (*CARDS, SAME_CARD, PROCESSOR, UNFIT)
    assert (choose("gpu"), choose("cpu"), choose(PROCESSOR)) == (CARDS[0], None, PROCESSOR)
    offer(PROCESSOR, SAME_CARD, dataclasses.replace(CARDS[0], _flaw="NVRTC is missing"))
    assert choose("gpu") == SAME_CARD


def test_the_ranks_of_a_host_take_its_cards_in_turn(offer):
    offer(SAME_CARD, *CARDS)
    ranks = Ranks()
    ranks.place_on_host = iter(range(3)).__next__
    assert [choose("gpu", ranks) for _ in range(3)] == [*CARDS, CARDS[0]]


@pytest.mark.parametrize(
    ("value", "error", "words"),
    [
        ("GPU", ValueError, "did you mean 'gpu'"),
        ("cuda:0", ValueError, r"unknown device 'cuda:0'.*tw\.devices"),
        (0, TypeError, r"an entry of tw\.devices"),
        ("gpu", tw.DeviceError, r"(?s)no GPU.*Old card.*no float64.*devices\(\)\[0\] is Processor"),
        (UNFIT, tw.DeviceError, "Old card .* cannot run the solver: it has no float64"),
        (SAME_CARD, tw.DeviceError, "not among this machine's"),
    ],
)
def test_bad_choices(offer, tmp_path, value, error, words):
    offer(PROCESSOR, UNFIT)
    tw.ShallowWater(FLAT).save(tmp_path / "run.vtkhdf")
    with pytest.raises(error, match=words):
        tw.ShallowWater(FLAT, device=value)
    with pytest.raises(error, match=words) as raised:
        tw.load(tmp_path / "run.vtkhdf", device=value)
    assert "damaged" not in str(raised.value)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"extensions": "cl_khr_int64_extended_atomics"}, "no float64"),
        ({"extensions": "cl_khr_fp64"}, "no 64-bit atomics"),
        ({"single_fp_config": cl.device_fp_config.FMA}, "no correctly rounded"),
        ({"max_work_group_size": 128}, "128 lanes"),
    ],
)
def test_what_an_opencl_device_may_lack(device, change, words):
    handle = opencl._handles()[device._number]
    names = "extensions", "single_fp_config", "max_work_group_size"
    facts = {name: getattr(handle, name) for name in names}
    assert not opencl._flaw(SimpleNamespace(**facts))
    assert words in opencl._flaw(SimpleNamespace(**facts | change))


def test_devices_on_the_command_line(offer, tmp_path, capsys):
    offer(PROCESSOR, SAME_CARD, *CARDS)
    texts = None, "gpu", "1", "Card", "Processor"
    assert list(map(device_named, texts)) == ["cpu", "gpu", CARDS[1], CARDS[0], PROCESSOR]
    for command in (["run", "a.toml"], ["resume", "a.vtkhdf", "--until", "1"], ["demo"]):
        output = ["--output", str(tmp_path)] * (command[0] != "resume")
        assert main([*command, *output, "--device", "4"]) == 1
        assert "3 for Processor (opencl)" in capsys.readouterr().err


def test_other_models_stay_on_the_processor(device, tmp_path):
    for sim in (tw.PipeErosion(FLAT), tw.examples.u_bend()):
        sim.save(path := tmp_path / "run.vtkhdf", overwrite=True)
        with pytest.raises(ValueError, match=f"^[^,]* a {type(sim).__name__}, which runs only on"):
            tw.load(path, device=device)


def test_a_grid_too_large_is_refused_before_it_is_built(offer, device, tmp_path):
    offer(small := dataclasses.replace(device, memory=10_000))
    tw.ShallowWater(FLAT).save(tmp_path / "run.vtkhdf")
    with mock.patch.object(tw.ShallowWater, "_plain_core", side_effect=AssertionError):
        with pytest.raises(MemoryError, match=r"\(8, 12\) needs 0.0184 MB on .* 0.01 MB left"):
            tw.ShallowWater(FLAT, device=small)
        with pytest.raises(MemoryError, match="needs 0.0522 MB"):
            tw.ShallowWater(tw.Terrain.fractal((8, 12)), device=small)
        with pytest.raises(MemoryError, match="needs 0.0184 MB"):
            tw.load(tmp_path / "run.vtkhdf", device=small)


def test_opencl_memory(device):
    device_kernels.check_memory(open_driver(device))


def test_opencl_kernel(device):
    device_kernels.check_kernel(open_driver(device))
    with mock.patch.object(cl, "Program", side_effect=AssertionError("compiled again")):
        device_kernels.check_kernel(open_driver(device))


def test_models_share_a_devices_memory(device):
    small = dataclasses.replace(device, memory=1000)
    one, other = open_driver(small), open_driver(small)
    cycle = [one.allocate(600)]
    cycle.append(cycle)
    with pytest.raises(TooLargeError, match="0.0004 MB left of 0.001 MB"):
        other.allocate(401)
    del cycle
    assert other.allocate(1000).size == 1000
    other._largest_buffer = 100
    with pytest.raises(TooLargeError, match="allows none over"):
        other.allocate(101)


def test_a_transfer_stays_within_its_buffer(device):
    driver = open_driver(device)
    buffer, memory = driver.allocate(8), memoryview(bytearray(4))
    for move in (driver.read, driver.write):
        for offset in (-1, 5):
            with pytest.raises(IndexError, match="overrun"):
                move(buffer, offset, memory)
    with pytest.raises(IndexError, match="overrun"):
        driver.copy(driver.allocate(16), buffer, 9)


def test_the_librarys_errors_name_the_device(device):
    driver = open_driver(device)
    with pytest.raises(tw.DeviceError, match=r"(?s)compile the kernel broken.*no_such_name") as e:
        driver.compile("broken", BROKEN)
    assert device.name in str(e.value)
    assert isinstance(e.value, tw.SimulationError)
    kernel, buffers = driver.compile("every_word", EVERY_WORD), [driver.allocate(8)] * 6
    with pytest.raises(tw.DeviceError, match="failed to launch a kernel"):
        driver.launch(kernel, (1, 1), (1 << 20, 1), buffers, bytes(16))


def test_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    binary = bytes(range(256)) * 999
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(cached, ["key"] * 16, [lambda: binary] * 16)) == {binary}
    (path,) = (tmp_path / "thalweg/kernels").iterdir()
    assert cached("key", lambda: b"again") == binary
    assert cached("other key", lambda: b"other") == b"other"
    path.write_bytes(path.read_bytes()[:-1])
    assert cached("key", lambda: b"mended") == cached("key", lambda: b"again") == b"mended"
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))  # no folder can be made in a file
    assert cached("key", lambda: b"not kept") == b"not kept"


def test_nvrtc_compiles_for_a_card_that_is_not_there(nvrtc):
    usage = nvrtc.usage("every_word", EVERY_WORD, "sm_90")
    assert 8 <= usage.registers <= 64
    assert usage.spill_stores == usage.spill_loads == 0
    binary = nvrtc.cubin("every_word", EVERY_WORD, "sm_90")
    assert binary.startswith(b"\x7fELF")
    assert nvrtc.cubin("every_word", EVERY_WORD, "sm_80") != binary
    with mock.patch.object(nvrtc, "_compiled", side_effect=AssertionError("compiled again")):
        assert nvrtc.cubin("every_word", EVERY_WORD, "sm_90") == binary
    with pytest.raises(nvrtc.CudaError, match=r"broken.cu\(1\).*no_such_name"):
        nvrtc.cubin("broken", BROKEN, "sm_90")


def test_the_cuda_driver_on_a_stand_in(with_stand_in):
    script = """
        import os, pytest
        from support import device_kernels
        from thalweg.drivers import choose, cuda, nvrtc, open_driver

        first, second = (each for each in tw.devices() if each.kind == "cuda")
        assert (first.name, first.is_gpu, first.memory) == ("Stand-in", True, 1 << 28)
        assert choose("gpu") == first != second
        device_kernels.check_memory(open_driver(first))
        device_kernels.check_kernel(open_driver(second))
        assert cards.blocks_in_use() == cards.contexts_pushed() == 0

        driver = open_driver(first)
        with pytest.raises(MemoryError, match="Stand-in .cuda. ran out of memory"):
            driver.allocate(3 << 26)
        buffer = driver.allocate(8)
        cards.lose_the_cards()
        with pytest.raises(tw.DeviceError, match="Stand-in .* CUDA_ERROR_LAUNCH_FAILED"):
            device_kernels.fetch(driver, buffer, "u1")
        with pytest.raises(tw.DeviceError, match="cannot be opened"):
            open_driver(first)
        del buffer
        assert driver.allocated == cards.contexts_pushed() == 0

        def flaw(**settings):
            os.environ.update({f"STAND_IN_{name}": str(value) for name, value in settings.items()})
            return cuda.find_devices()[0]._flaw

        assert "does not serve sm_61" in flaw(ARCHITECTURE=61)
        assert "NVRTC is older than sm_120" in flaw(ARCHITECTURE=120)
        nvrtc.architectures = list
        assert 'pip install "thalweg[cuda]"' in flaw()
        assert "its driver is for CUDA 12" in flaw(VERSION=12080)
        with pytest.raises(tw.DeviceError, match="CUDA_ERROR_NO_DEVICE"):
            flaw(INIT=100)
        print("done")
    """
    assert with_stand_in(script) == "done\n"
