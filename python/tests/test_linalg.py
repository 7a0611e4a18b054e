"""weft.linalg against dense NumPy."""

import re

import numpy as np
import pytest
import weft
from numpy.linalg import LinAlgError
from weft import linalg


def normal(rng, shape, scalar):
    parts = rng.normal(size=(2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(scalar).kind == "c" else parts[0]).astype(scalar)


def band_of(a, kl, ku):
    n = a.shape[-1]
    ab = np.zeros((*a.shape[:-2], kl + ku + 1, n), a.dtype)
    for i, j in np.argwhere(np.tril(np.triu(np.ones((n, n)), -kl), ku)):
        ab[..., ku + i - j, j] = a[..., i, j]
    return ab


def stored(a, storage, lower, k):
    rows, columns = np.triu_indices(a.shape[-1])[::-1] if lower else np.tril_indices(a.shape[-1])[::-1]
    return (
        band_of(a, k * lower, k * (not lower))
        if storage == "banded"
        else a
        if storage == "full"
        else a[..., rows, columns]
    )


BATCHES = [((), ()), ((), None), ((3,), None), ((), (2,)), ((2, 3), (2, 3)), ((2, 1), (3,)), ((0,), (1,)), ((1,), (1,))]


@pytest.mark.parametrize("n", [0, 1, 2, 7])
@pytest.mark.parametrize(("of_a", "of_b"), BATCHES)
def test_each_storage_and_batch(library, rng, scalar, of_a, of_b, n):
    k, lower = int(rng.integers(4)), bool(rng.integers(2))
    general = np.tril(np.triu(normal(rng, (*of_a, n, n), scalar), -k), k) + 12 * np.eye(n, dtype=scalar)
    a = general + general.conj().swapaxes(-1, -2)
    given = normal(rng, (n,) if of_b is None else (*of_b, n, 2), scalar)
    b = library(given)

    def assert_near(result, expected):
        assert isinstance(result, (type(b), np.generic))
        actual = library.download(result)
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(actual, expected, atol=200 * np.finfo(scalar).eps)

    def solution(matrix):
        return np.linalg.solve(matrix, given[:, None])[..., 0] if of_b is None else np.linalg.solve(matrix, given)

    factor = np.linalg.cholesky(a) if lower else np.linalg.cholesky(a).conj().swapaxes(-1, -2)
    for storage, suffix in {"full": "", "packed": "_packed", "banded": "_banded"}.items():
        c = getattr(linalg, "cholesky" + suffix)(library(stored(a, storage, lower, k)), lower=lower)
        assert_near(c, stored(factor, storage, lower, k))
        assert_near(getattr(linalg, "cho_solve" + suffix)((c, lower), b), solution(a))
        x, logdet = linalg.solve_logdet(library(stored(a, storage, lower, k)), b, storage, lower)
        assert_near(x, solution(a))
        assert_near(logdet, np.linalg.slogdet(a)[1])
    assert_near(linalg.unpack(linalg.pack(library(a), lower), lower), np.tril(a) if lower else np.triu(a))
    assert_near(linalg.solve_triangular(factor, b, "C", lower), solution(factor.conj().swapaxes(-1, -2)))
    assert_near(linalg.solve_banded((k, k), band_of(general, k, k), b), solution(general))
    du, d, dl = np.moveaxis(band_of(general, 1, 1), -2, 0)
    x = linalg.solve_tridiagonal(np.roll(dl, 1, -1), d, np.roll(du, -1, -1), b)
    assert_near(x, solution(np.tril(np.triu(general, -1), 1)))
    assert np.array_equal(library.download(b), given)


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


def test_columns_of_pandas():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"p": [4, 2], "q": [2.0, 5], "b": pandas.array([6, 7], "Int64")}, index=[9, 3])
    assert linalg.solve_logdet(frame[["p", "q"]], frame["b"], check_finite=False)[0].tolist() == [1, 1]
    assert linalg.solve_tridiagonal(frame.p / 2, 0 * frame.q + 5, frame.q / 2, frame.b * 0 + 6).tolist() == [1, 1]
    assert linalg.solveh_banded([[1, 1]], frame.q, overwrite_b=True).tolist() == frame.q.tolist() == [2, 5]
    with pytest.raises(ValueError, match="b must"):
        linalg.solveh_banded([[1, 1]], frame.b.where(frame.p == 4))


@pytest.mark.parametrize("name", ["torch", "jax.numpy", *["cupy"] * (weft.backend == "cuda")])
def test_other_arguments_join_a_library(name):
    xp = pytest.importorskip(name)
    a = xp.asarray([[4, 2], [2, 5]], dtype=xp.float16)
    for b in ([6, 7], np.array([7, 6], ">i2")[::-1], np.longdouble([6, 7])):
        x, logdet = linalg.solve_logdet(a, b)
        assert (type(x), type(logdet), x.device, x.tolist()) == (type(a), type(a), a.device, [1, 1])
    assert linalg.cholesky(a).dtype == xp.float32
    assert linalg.cho_solve((xp.zeros((0, 2, 2)), True), xp.ones(2)).shape == (0, 2)
    assert linalg.solve_logdet(xp.zeros((3, 0)), [], "packed")[1].tolist() == [0, 0, 0]
    if "cpu" in str(a.device).lower():
        with pytest.raises(ValueError, match="b must not contain infs or NaNs"):
            linalg.solve_triangular(a, [1, np.inf])


def test_two_frameworks_are_refused():
    torch, jnp = pytest.importorskip("torch"), pytest.importorskip("jax.numpy")
    with pytest.raises(TypeError, match="a must be of the other arguments' library"):
        linalg.solve_triangular(jnp.eye(2), torch.ones(2))


def test_overwriting_takes_no_copy(rng):
    a, b = np.asfortranarray(np.eye(30) * 30 + rng.random((30, 30))), rng.random((30, 2))
    expected = linalg.cho_solve(linalg.cho_factor(a), b)
    c = linalg.cholesky(a, overwrite_a=True)
    x = linalg.cho_solve((c, False), b, overwrite_b=True)
    assert np.shares_memory(c, a) and np.shares_memory(x, b)
    np.testing.assert_allclose(x, expected)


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
    (ValueError, 'op must be "N" or "C"', lambda: weft.blas.herk(1j * np.eye(2), 1j * np.eye(2), op="T")),
    (ValueError, "storage must be", lambda: linalg.solve_logdet([[1]], [1], "band")),
    (ValueError, "a is masked", lambda: linalg.cholesky(np.ma.array([[1.0]]))),
]


@pytest.mark.parametrize(("error", "text", "call"), FAULTS, ids=[text for _, text, _ in FAULTS])
def test_a_fault_is_named(error, text, call):
    with pytest.raises(error, match=re.escape(text)):
        call()
