"""weft.linalg against dense NumPy, and under SciPy's own tests of the functions that they share."""

import re

import numpy as np
import pytest
from numpy.linalg import LinAlgError
from scipy.linalg.tests import test_basic, test_decomp_cholesky
from weft import linalg


class AsScipy:
    @pytest.fixture(autouse=True)
    def replace_the_functions(self, monkeypatch, request):
        if request.node.get_closest_marker("xslow"):
            pytest.skip("SciPy leaves it out too: it needs 18 GB")
        for module in (test_basic, test_decomp_cholesky):
            for name in set(linalg.__all__) & set(vars(module)):
                monkeypatch.setattr(module, name, getattr(linalg, name))


for module, names in {
    test_basic: ["TestSolveBanded", "TestSolveHBanded", "TestSolveTriangular"],
    test_decomp_cholesky: ["TestCholesky", "TestCholeskyBanded", "TestOverwrite", "TestChoFactor"],
}.items():
    globals().update({name: type(name, (AsScipy, getattr(module, name)), {}) for name in names})


def normal(rng, shape, scalar):
    parts = rng.normal(size=(2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(scalar).kind == "c" else parts[0]).astype(scalar)


def band_of(a, kl, ku):
    n = a.shape[-1]
    ab = np.zeros((*a.shape[:-2], kl + ku + 1, n), a.dtype)
    for i, j in np.argwhere(np.tril(np.triu(np.ones((n, n)), -kl), ku)):
        ab[..., ku + i - j, j] = a[..., i, j]
    return ab


BATCHES = [((), ()), ((), None), ((3,), None), ((), (2,)), ((2, 3), (2, 3)), ((2, 1), (3,)), ((0,), (1,)), ((1,), (1,))]


@pytest.mark.parametrize("n", [0, 1, 2, 7])
@pytest.mark.parametrize(("of_a", "of_b"), BATCHES)
def test_each_storage_and_batch(rng, scalar, of_a, of_b, n):
    k, lower = int(rng.integers(4)), bool(rng.integers(2))
    general = np.tril(np.triu(normal(rng, (*of_a, n, n), scalar), -k), k) + 12 * np.eye(n, dtype=scalar)
    a = general + general.conj().swapaxes(-1, -2)
    b = normal(rng, (n,) if of_b is None else (*of_b, n, 2), scalar)
    given = b.copy()

    def assert_near(actual, expected):
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(actual, expected, atol=200 * np.finfo(scalar).eps)

    def solution(matrix):
        return np.linalg.solve(matrix, b[:, None])[..., 0] if of_b is None else np.linalg.solve(matrix, b)

    def stored(matrix):
        rows, columns = np.triu_indices(n)[::-1] if lower else np.tril_indices(n)[::-1]
        return {
            "full": matrix,
            "packed": matrix[..., rows, columns],
            "banded": band_of(matrix, k * lower, k * (not lower)),
        }

    factor = np.linalg.cholesky(a) if lower else np.linalg.cholesky(a).conj().swapaxes(-1, -2)
    for storage, suffix in {"full": "", "packed": "_packed", "banded": "_banded"}.items():
        c = getattr(linalg, "cholesky" + suffix)(stored(a)[storage], lower=lower)
        assert_near(c, stored(factor)[storage])
        assert_near(getattr(linalg, "cho_solve" + suffix)((c, lower), b), solution(a))
        x, logdet = linalg.solve_logdet(stored(a)[storage], b, storage, lower)
        assert_near(x, solution(a))
        assert_near(logdet, np.linalg.slogdet(a)[1])
    assert_near(linalg.unpack(linalg.pack(a, lower), lower), np.tril(a) if lower else np.triu(a))
    assert_near(linalg.solve_triangular(factor, b, "C", lower), solution(factor.conj().swapaxes(-1, -2)))
    assert_near(linalg.solve_banded((k, k), band_of(general, k, k), b), solution(general))
    du, d, dl = np.moveaxis(band_of(general, 1, 1), -2, 0)
    x = linalg.solve_tridiagonal(np.roll(dl, 1, -1), d, np.roll(du, -1, -1), b)
    assert_near(x, solution(np.tril(np.triu(general, -1), 1)))
    assert np.array_equal(b, given)


def test_the_arrays_that_people_have():
    a = np.array([[4.0, 2], [2, 5]])
    in_records = np.zeros((2, 2), "i4,f8")["f1"]
    in_records[...] = a
    for matrix in (
        a.tolist(),
        a.astype(int),
        a.astype(">f8"),
        a[::-1].copy()[::-1],
        a.astype(np.longdouble),
        in_records,
    ):
        x, _ = linalg.solve_logdet(matrix, np.float32([6, 7]))
        assert (x.tolist(), x.dtype) == ([1, 1], np.float64)
    a.flags.writeable = False
    assert linalg.cholesky(a, overwrite_a=True).tolist() == [[2, 1], [0, 2]]
    c = np.array([[2.0, 1], [0, 2]])
    assert linalg.solve_triangular(c, c, overwrite_b=True).tolist() == [[1, 0], [0, 1]]


FAULTS = [
    (
        LinAlgError,
        "order 2 is not positive definite, in member (1,)",
        lambda: linalg.cholesky_packed([[1, 0, 1], [1, 2, 1]]),
    ),
    (LinAlgError, "pivot 2", lambda: linalg.solve_triangular([[1, 1], [0, 0]], [1, 1])),
    (LinAlgError, "singular matrix", lambda: linalg.solve_banded((0, 1), [[0, 1], [1, 0]], [1, 1])),
    (ValueError, "(2,) or (..., 2, columns), not (3, 2)", lambda: linalg.cho_solve((np.eye(2), True), np.ones((3, 2)))),
    (
        ValueError,
        "must broadcast, and are (2,) and (3,)",
        lambda: linalg.solveh_banded(np.ones((2, 1, 1)), np.ones((3, 1, 1))),
    ),
    (ValueError, "(..., n (n + 1) / 2), not (4,)", lambda: linalg.unpack(np.ones(4))),
    (ValueError, "b must not contain infs or NaNs", lambda: linalg.solve_logdet([[1]], [np.nan])),
    (ValueError, "storage must be", lambda: linalg.solve_logdet([[1]], [1], "band")),
    (ValueError, "a is masked", lambda: linalg.cholesky(np.ma.array([[1.0]]))),
]


@pytest.mark.parametrize(("error", "text", "call"), FAULTS, ids=[text for _, text, _ in FAULTS])
def test_a_fault_is_named(error, text, call):
    with pytest.raises(error, match=re.escape(text)):
        call()
