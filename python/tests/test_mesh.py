"""deposit and interpolate, against a dense matrix of SciPy's B-splines."""

import functools

import numpy as np
import pytest
import weft
from scipy.interpolate import BSpline


def weights_along(x, lower, upper, nodes, periodic, order):
    cells = nodes if periodic else nodes - 1
    place = (x.astype(float) - lower) / (upper - lower) * cells
    spline = BSpline.basis_element(np.arange(order + 2) - (order + 1) / 2, extrapolate=False)
    weights = np.zeros((len(x), nodes))
    for node in range(-2 * cells - 2, 3 * cells + 3):
        weights[:, node % nodes if periodic else np.clip(node, 0, cells)] += np.nan_to_num(spline(place - node))
    return weights


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", range(4))
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_both_ways(library, rng, dimensions, order, dtype):
    shape = rng.integers(2, 7, dimensions).tolist()
    columns = [3] if rng.random() < 0.5 else []
    periodic = rng.random(dimensions) < 0.5
    mesh = {"lower": [-1, 0, 2][:dimensions], "upper": 4, "periodic": periodic, "order": order}
    x = rng.uniform(np.array(mesh["lower"]) - periodic, 4 + periodic, (200, dimensions)).astype(dtype)
    values, grid = (rng.normal(size=extents + columns).astype(dtype) for extents in ([200], shape))
    along = [weights_along(x[:, a], mesh["lower"][a], 4, shape[a], periodic[a], order) for a in range(dimensions)]
    weights = functools.reduce(lambda all_, one: np.einsum("n...,nk->n...k", all_, one), along)
    near = functools.partial(np.testing.assert_allclose, atol=500 * np.finfo(dtype).eps)

    gained = library.download(weft.deposit(library(x), library(values), library(grid), **mesh))
    near(gained, grid + np.tensordot(weights, values, (0, 0)))
    shuffle = rng.permutation(200)
    again = weft.deposit(library(x[shuffle]), library(values[shuffle]), library(grid), **mesh)
    assert library.download(again).tobytes() == gained.tobytes()
    read = weft.interpolate(library(x), library(grid), library(values), **mesh)
    near(library.download(read), np.tensordot(weights, grid, dimensions))


def test_the_defaults_are_a_closed_axis_from_0_and_cloud_in_cell():
    assert weft.deposit(np.array([0.25, 2.0]), np.array([4.0, 1.0]), np.zeros(3), upper=2).tolist() == [3, 1, 1]
