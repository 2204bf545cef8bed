"""Small kernels in the core's dialect, checks that any driver must pass, and a small scene."""

import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import thalweg as tw

#: Uses every word of the preludes.
EVERY_WORD = """
typedef struct { int columns; float scale; double shift; } Numbers;
KERNEL void every_word(GLOBAL const float* RESTRICT p0, GLOBAL float* RESTRICT p1,
                       GLOBAL double* RESTRICT p2, GLOBAL ulong* RESTRICT p3,
                       GLOBAL int* RESTRICT p4, GLOBAL uchar* RESTRICT p5, const Numbers k) {
    SHARED double sums[256];
    const int lane = LANE_Y * 32 + LANE_X;
    const int cell = (GROUP_Y * 8 + LANE_Y) * k.columns + GROUP_X * 32 + LANE_X;
    const float a = p0[cell];
    const float negative = AS_FLOAT(AS_UINT(a) | (uint)0x80000000u);
    p1[4 * cell] = a * k.scale + negative;
    p1[4 * cell + 1] = sqrt(fabs(negative)) / k.scale;
    p1[4 * cell + 2] = fmin(fmax(a, 0x1.8p-2f), 0x1.8p-1f);
    p1[4 * cell + 3] = a * 0x1p-127f;
    sums[lane] = sqrt(fmax(fabs((double)a), 0x1p-4)) * k.shift + k.shift;
    ATOMIC_MAX(p3, AS_ULONG(sums[lane]));
    p5[ATOMIC_INC(p4)] = (uchar)1;
    for (int reach = 128; reach > 0; reach /= 2) {
        BARRIER();
        if (lane < reach) sums[lane] += sums[lane + reach];
    }
    if (lane == 0) p2[GROUP_Y * (k.columns / 32) + GROUP_X] = AS_DOUBLE(AS_ULONG(sums[0]));
}
"""
BROKEN = "KERNEL void broken(GLOBAL float* p0) { p0[0] = no_such_name; }"


def pond(**options):
    """A mound of water that spreads over a rough slope, part of which is dry."""
    y, x = np.indices((12, 40))
    ground = tw.Terrain(0.03 * x + 0.02 * y + 0.1 * np.random.default_rng(2).random(x.shape))
    return tw.ShallowWater(ground, level=1 + 0.4 * (np.hypot(x - 20, y - 5) < 3), **options)


def water(sim):
    return sim.time, sim.steps, sim.depth.tobytes(), sim.velocity.tobytes()


def bytes_of(array):
    return memoryview(array).cast("B")


def fetch(driver, buffer, dtype):
    out = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
    driver.read(buffer, 0, bytes_of(out))
    return out


def check_memory(driver):
    small, large = driver.allocate(7), driver.allocate(1 << 18)
    assert not fetch(driver, small, "u1").any()
    assert not fetch(driver, large, "u1").any()
    expected = np.random.default_rng(0).integers(256, size=large.size, dtype="u1")
    passing = expected.copy()
    driver.write(large, 0, bytes_of(passing).toreadonly())
    passing[:] = 0
    # The host's memory is valid only during the call, however many writes are queued.
    for place in range(200):
        passing[:3] = expected[5 * place :][:3] = place
        driver.write(large, 5 * place, bytes_of(passing[:3]))
    driver.copy(large, small, 6)
    part = np.empty(4, "u1")
    driver.read(large, 10, bytes_of(part))
    assert np.array_equal(part, expected[10:14])
    assert np.array_equal(fetch(driver, small, "u1"), [*expected[:6], 0])
    assert np.array_equal(fetch(driver, large, "u1"), expected)
    assert (driver.bytes_written, driver.largest_transfer) == (large.size + 600, large.size)
    assert driver.bytes_read == 2 * (large.size + 7) + 4
    assert driver.allocated == large.size + 7
    del small, large
    assert driver.allocated == 0


def check_kernel(driver):
    """Against NumPy, which fuses nothing and rounds correctly."""
    a = np.random.default_rng(1).random((24, 64), np.float32)
    scale, shift = np.float32(1.1), 0.3
    buffers = [driver.allocate(size) for size in (a.nbytes, 4 * a.nbytes, 6 * 8, 8, 4, a.size + 1)]
    driver.write(buffers[0], 0, bytes_of(a))
    kernel = driver.compile("every_word", EVERY_WORD)
    numbers = struct.pack("ifd", 64, scale, shift)
    with ThreadPoolExecutor(1) as other_thread:
        other_thread.submit(driver.launch, kernel, (2, 3), (32, 8), buffers, numbers).result()

    singles = [a * scale - a, np.sqrt(a) / scale, a.clip(0.375, 0.75), np.zeros_like(a)]
    assert fetch(driver, buffers[1], "f4").tobytes() == np.stack(singles, -1).tobytes()
    terms = np.sqrt(np.maximum(a.astype(float), 1 / 16)) * shift + shift
    sums = terms.reshape(3, 8, 2, 32).swapaxes(1, 2).reshape(6, 256)
    while sums.shape[1] > 1:
        sums = np.add(*np.hsplit(sums, 2))
    assert np.array_equal(fetch(driver, buffers[2], "f8"), sums[:, 0])
    assert fetch(driver, buffers[3], "f8") == terms.max()
    assert fetch(driver, buffers[4], "i4") == a.size
    assert fetch(driver, buffers[5], "u1").tolist() == [1] * a.size + [0]
    assert driver.compile("every_word", EVERY_WORD) is kernel
    assert (driver.launches, driver.texts) == (1, [("every_word", EVERY_WORD)])
