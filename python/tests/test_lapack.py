"""Against SciPy's LAPACK."""

import pickle

import numpy as np
import pytest
import scipy.linalg
from matrices import assert_close, band, banded, random, stored
from weft import lapack

STORAGES = {"po": "full", "pp": "packed", "pb": "band"}
INDEFINITE_SECOND = [[[4.0, 2], [2, 5]], [[1, 2], [2, 1]], [[0, 0], [0, 1]]]


def definite(rng, dtype, n, k):
    a = banded(random(rng, dtype, n, n), k, k) / (2 * n)
    return a + a.conj().T + 2 * np.eye(n, dtype=dtype)


@pytest.mark.parametrize("uplo", "LU")
@pytest.mark.parametrize("prefix", STORAGES)
@pytest.mark.parametrize("columns", [(), (3,)])
def test_cholesky(prefix, uplo, columns, library, scalar, rng):
    n, k = 150, 4 if prefix == "pb" else 150
    keywords = {"uplo": uplo} | ({"k": k} if prefix == "pb" else {})
    a, b = definite(rng, scalar, n, k), random(rng, scalar, n, *columns)
    factor = getattr(lapack, prefix + "trf")(library(stored(a, STORAGES[prefix], uplo, k)), **keywords)
    expected = scipy.linalg.cholesky(a, lower=uplo == "L")
    assert_close(library.download(factor), stored(expected, STORAGES[prefix], uplo, k))
    solution = getattr(lapack, prefix + "trs")(factor, library(b), **keywords)
    assert_close(library.download(solution), scipy.linalg.cho_solve((expected, uplo == "L"), b))
    log_determinant = getattr(lapack, prefix + "_logdet")(factor, **keywords)
    assert log_determinant == pytest.approx(
        2 * np.log(expected.diagonal().real).sum(), rel=100 * float(np.finfo(scalar).eps)
    )
    inverse = getattr(lapack, prefix + "tri")(factor, **keywords)
    assert_close(library.download(inverse), stored(scipy.linalg.inv(a), STORAGES[prefix], uplo, k))


@pytest.mark.parametrize("uplo", "LU")
@pytest.mark.parametrize("prefix", STORAGES)
@pytest.mark.parametrize("columns", [(), (3,)])
def test_batched_cholesky(prefix, uplo, columns, library, scalar, rng):
    n, k = 9, 2 if prefix == "pb" else 9
    keywords = {"uplo": uplo} | ({"k": k} if prefix == "pb" else {})
    a, b = [definite(rng, scalar, n, k) for _ in range(4)], random(rng, scalar, 4, n, *columns)

    def each(function):
        return np.stack([stored(function(member), STORAGES[prefix], uplo, k) for member in a])

    def call(name, *arrays):
        return getattr(lapack.batched, prefix + name)(*arrays, **keywords)

    factors = call("trf", library(each(np.asarray)))
    assert_close(library.download(factors), each(lambda member: scipy.linalg.cholesky(member, lower=uplo == "L")))
    assert_close(library.download(call("trs", factors, library(b))), np.stack(list(map(scipy.linalg.solve, a, b))))
    out = call("_logdet", factors, library(np.zeros(4, scalar).real))
    assert_close(library.download(out), np.log(np.prod([scipy.linalg.eigvalsh(member) for member in a], axis=1)))
    assert_close(library.download(call("tri", factors)), each(scipy.linalg.inv))


def test_one_long_tridiagonal_system(library, scalar, rng):
    n = 20_000
    e, b = random(rng, scalar, n) / 4, random(rng, scalar, n)
    d = np.full(n, 4, scalar)
    ab = np.stack([np.roll(e.conj(), 1), d, e])
    expected = scipy.linalg.solve_banded((1, 1), ab, b)
    general = lapack.gtsv(library(np.roll(e, 1)), library(d), library(e.conj()), library(b))
    assert_close(library.download(general), expected)
    assert_close(library.download(lapack.ptsv(library(d.real), library(e), library(b))), expected)
    pivots = library(np.zeros(n, np.int64))
    lu = library(np.vstack([np.zeros((1, n), scalar), ab]))
    lapack.gbtrf(lu, pivots, kl=1, ku=1)
    assert_close(library.download(lapack.gbtrs(lu, pivots, library(b), kl=1, ku=1)), expected)
    d[12_345] = -1
    with pytest.raises(lapack.NotPositiveDefinite) as failure:
        lapack.ptsv(library(d.real), library(e), library(b))
    assert failure.value.info == 12_346


def test_tridiagonal_and_band_solves(library, scalar, rng):
    a, b = definite(rng, scalar, 12, 1), random(rng, scalar, 5, 12)
    expected = scipy.linalg.solve(a, b.T).T
    above, diagonal, below = band(a, 1, 1)[:, None]  # one member, which serves all
    general = lapack.batched.gtsv(
        library(np.roll(below, 1)), library(diagonal), library(np.roll(above, -1)), library(b)
    )
    assert_close(library.download(general), expected)
    assert_close(library.download(lapack.batched.ptsv(library(diagonal.real), library(below), library(b))), expected)

    a = banded(definite(rng, scalar, 12, 3), 2, 1)
    ab, pivots = lapack.batched.gbtrf(library(band(a, 2, 3)[None]), library(np.zeros((1, 12), np.int64)), kl=2, ku=1)
    solution = lapack.batched.gbtrs(ab, pivots, library(b), op="C", kl=2, ku=1)
    assert_close(library.download(solution), scipy.linalg.solve(a.conj().T, b.T).T)


def test_a_failure_raises_with_its_info(library):
    with pytest.raises(lapack.NotPositiveDefinite, match=r"order 2 is not positive definite$") as caught:
        lapack.pptrf(library([1.0, 2, 1]))
    assert (caught.value.info, caught.value.member) == (2, None)
    with pytest.raises(lapack.NotPositiveDefinite, match="in member 1") as caught:
        lapack.batched.potrf(library(INDEFINITE_SECOND))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.info, copy.member) == (2, 1)
    with pytest.raises(lapack.Singular, match="pivot 2"):
        lapack.batched.gtsv(*(library([[1.0, 1]]) for _ in range(4)))


def test_with_info_nothing_is_raised(library):
    for shape in ((), (1,)):
        info = library(np.full(shape, -1))
        lapack.potrf(library(np.array(INDEFINITE_SECOND)[1]), info=info)
        assert library.download(info).item() == 2
    infos = library(np.full(3, -1))
    factors = lapack.batched.potrf(library(INDEFINITE_SECOND), infos)
    assert library.download(infos).tolist() == [0, 2, 1]
    assert library.download(factors)[0].tolist() == [[2, 2], [1, 2]]


def test_empty_problems():
    assert lapack.pp_logdet(lapack.pptrf(np.empty(0), info=None)) == 0
    assert lapack.batched.potrf(np.empty((0, 3, 3))).shape == (0, 3, 3)


def test_a_retry_after_a_failure_fails_again(library):
    a = library([[4.0, 2], [2, 1]])
    for _ in range(2):
        with pytest.raises(np.linalg.LinAlgError, match="input is overwritten"):
            lapack.potrf(a)
        assert np.isnan(lapack.po_logdet(a))
        a[0, 0] += 1e-6
        a[1, 1] += 1e-6
