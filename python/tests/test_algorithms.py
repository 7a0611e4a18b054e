"""Against NumPy, and against the random mapping as docs/algorithms.md defines it."""

import math

import numpy as np
import pytest
import weft
from matrices import assert_close

DTYPES = ["bool", "int8", "uint8", "int16", "int32", "int64", "float32", "float64", "complex64", "complex128"]
NUMBERS = ["float32", "float64", "int32", "int64"]


def sample(rng, dtype, *shape):
    return np.asarray(rng.integers(-50, 50, shape) * (1 + 1j if "complex" in dtype else 1)).astype(dtype)


def assert_holds(library, array, expected):
    np.testing.assert_array_equal(library.download(array), expected, strict=True)


@pytest.mark.parametrize("dtype", [*DTYPES, "float16"])
def test_copy_and_broadcast(dtype, library, rng):
    for rank in (0, 1, 2, 3, 5, 8):
        a = sample(rng, dtype, *rng.integers(1, 3 if rank > 3 else 9, rank))
        assert_holds(library, weft.copy(library(a), library(np.zeros_like(a))), a)
        tiled = np.tile(a, rng.integers(1, 3 if rank < 8 else 2, rank))
        assert_holds(library, weft.broadcast(library(a), library(np.zeros_like(tiled))), tiled)


@pytest.mark.parametrize("dtype", DTYPES)
def test_fill_and_searches(dtype, library, rng):
    a = np.zeros(1000, dtype)
    b = a.copy()
    b[[600, 900]] = value = np.array(-3 + 2j if "complex" in dtype else -3).astype(dtype)[()]
    assert_holds(library, weft.fill(library(sample(rng, dtype, 4, 3, 5)), value), np.full((4, 3, 5), value))
    assert weft.mismatch(library(a), library(b)) == weft.find(library(b), value) == 600
    assert weft.mismatch(library(a), library(b[:500])) == 500
    assert weft.equal(library(b), library(b)) is True
    assert weft.equal(library(a), library(b)) is False


def test_searches_compare_reals_by_value(library):
    assert weft.mismatch(library([0.0, np.nan]), library([-0.0, np.nan])) == 1


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_cross(dtype, library, rng):
    a, b = rng.random((2, 100, 3)).astype(dtype)
    in_place = library(a)
    assert_close(library.download(weft.cross(in_place, library(b), in_place)), np.cross(a, b))


def philox_words(counter, key):
    counter, key = ([number >> shift & 0xFFFFFFFF for shift in range(0, 128, 32)] for number in (counter, key))
    for _ in range(10):
        low, high = 0xD2511F53 * counter[0], 0xCD9E8D57 * counter[2]
        counter = [
            high >> 32 ^ counter[1] ^ key[0],
            high & 0xFFFFFFFF,
            low >> 32 ^ counter[3] ^ key[1],
            low & 0xFFFFFFFF,
        ]
        key = [key[0] + 0x9E3779B9 & 0xFFFFFFFF, key[1] + 0xBB67AE85 & 0xFFFFFFFF]
    return np.array(counter, np.uint32)


def test_a_seed_gives_the_values_of_cpp(library):
    seed, stream, offset = 2**64 - 5, 2**40 + 1, 6
    words = np.concatenate([philox_words(stream << 64 | block, seed) for block in range(40)])
    wide, narrow = (bits[offset : offset + 60].reshape(3, 4, 5) for bits in (words.view(np.uint64), words))

    def filled(dtype, distribution):
        out = library(np.zeros((3, 4, 5), dtype))
        return weft.fill_random(out, distribution, seed=seed, stream=stream, offset=offset)

    unit = (wide >> 12) / 2**52
    assert_holds(library, filled(np.float64, weft.Uniform()), unit)
    assert_holds(library, filled(np.float32, weft.Uniform(0, 4)), ((narrow >> 8) / 2**22).astype(np.float32))
    assert_holds(library, filled(np.int32, weft.Uniform(-8, 8)), (narrow >> 28).astype(np.int32) - 8)
    assert_holds(library, filled(np.int64, weft.Uniform(0, 2**62)), (wide >> 2).astype(np.int64))
    radius, angle = np.sqrt(-2 * np.log(1 - unit.ravel()[::2])), 2 * np.pi * unit.ravel()[1::2]
    normal = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1).reshape(3, 4, 5)
    assert_close(library.download(filled(np.float64, weft.Normal(mean=1, sd=3))), 1 + 3 * normal)


@pytest.mark.parametrize("index", [np.int32, np.int64])
@pytest.mark.parametrize("columns", [(), (3,)])
@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "int64", "complex128"])
def test_gather_and_scatter(dtype, columns, index, library, rng):
    src, indices = sample(rng, dtype, 50, *columns), rng.permutation(50).astype(index)
    gathered = weft.gather(library(src), library(indices), library(np.zeros_like(src)))
    assert_holds(library, gathered, src[indices])
    assert_holds(library, weft.scatter(gathered, library(indices), library(np.zeros_like(src))), src)


@pytest.mark.parametrize("index", [np.int32, np.int64])
@pytest.mark.parametrize("dtype", [*NUMBERS, "uint32", "uint64"])
def test_sorts(dtype, index, library, rng):
    keys = sample(rng, dtype, 3000)
    order = np.argsort(keys, kind="stable")
    assert_holds(library, weft.argsort(library(keys), library(np.zeros(3000, index))), order.astype(index))
    for items in (sample(rng, "int16", 3000), sample(rng, "complex128", 3000, 2)):
        sorted_keys, sorted_items = weft.sort_by_key(library(keys), library(items))
        assert_holds(library, sorted_keys, keys[order])
        assert_holds(library, sorted_items, items[order])


def test_bin(library):
    offsets, order = weft.bin(library(np.int32([1, 2**31 - 1, 4, -1, 3])), library([9] * 5), library([9] * 5))
    assert_holds(library, offsets, np.array([0, 0, 1, 1, 2]))
    assert_holds(library, order, np.array([0, 4, 1, 2, 3]))


@pytest.mark.parametrize("columns", [(), (3,)])
@pytest.mark.parametrize("dtype", NUMBERS)
def test_sums_by_segment_and_by_index(dtype, columns, library, rng):
    values, indices = sample(rng, dtype, 500, *columns), np.sort(rng.integers(0, 20, 500))
    expected = np.zeros((21, *columns), dtype)
    np.add.at(expected, indices, values)
    offsets = np.searchsorted(indices, np.arange(22)).astype(np.int32)
    assert_holds(library, weft.segment_sum(library(values), library(offsets), library(expected + 1)), expected)
    assert_holds(library, weft.scatter_add(library(values), library(indices), library(expected)), 2 * expected)


def test_sum(library, rng):
    values = rng.random(10_000)
    assert weft.sum(library(values)) == weft.sum(values) == pytest.approx(math.fsum(values), rel=1e-15)
    assert weft.sum(library(np.int32([2**31 - 1] * 3))) == 3 * (2**31 - 1)
    assert weft.sum(library(np.complex64([1 + 2j, 3 - 1j]))) == 4 + 1j


def test_sums_of_int32_may_go_to_int64(library):
    values, offsets, indices = library(np.int32([10**9] * 3)), library([0, 3]), library([0, 0, 0])
    assert_holds(library, weft.segment_sum(values, offsets, library([7])), np.array([3 * 10**9]))
    assert_holds(library, weft.scatter_add(values, indices, library([7])), np.array([3 * 10**9 + 7]))


def test_a_sum_that_overflows_raises(library):
    with pytest.raises(ValueError, match=f"the sum is {2**63}"):
        weft.sum(library([2**62, 2**62]))
    with pytest.raises(ValueError, match="the sum is 3000000000"):
        weft.segment_sum(np.int32([10**9] * 3), np.array([0, 3]), np.int32([0]))


def test_scatter_add_drops_indices_when_asked(library):
    out = weft.scatter_add(library([1.0, 1, 1]), library([0, 4, -1]), library(np.zeros(4)), skip_outside=True)
    assert_holds(library, out, np.array([1.0, 0, 0, 0]))


def test_a_fill_without_a_seed_draws_one():
    first, second, third = (
        weft.fill_random(np.empty(4), weft.Uniform(), **given) for given in ({}, {}, {"seed": None})
    )
    assert len({*first, *second, *third}) == 12
