"""Random operands, and the storages by their definitions."""

import numpy as np


def random(rng, dtype, *shape):
    values = rng.uniform(-1, 1, shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * rng.uniform(-1, 1, shape)
    return np.asarray(values, dtype)


def banded(a, kl, ku):
    return np.triu(np.tril(a, ku), -kl)


def band(a, kl, ku):
    ab = np.full((kl + ku + 1, a.shape[1]), np.nan, a.dtype)
    i, j = np.nonzero(banded(np.ones(a.shape), kl, ku))
    ab[ku + i - j, j] = a[i, j]
    return ab


def stored(a, storage, uplo, k):
    """One triangle of `a`, with NaN where nothing may be read or written."""
    n = len(a)
    held = np.tri(n, dtype=bool) if uplo == "L" else np.tri(n, dtype=bool).T
    if storage == "packed":
        return a.T[held.T]
    if storage == "band":
        return band(a, k, 0) if uplo == "L" else band(a, 0, k)
    return np.where(held, a, np.nan).astype(a.dtype)


def assert_close(actual, expected):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=100 * np.finfo(actual.dtype).eps * scale_of(expected))


def scale_of(values):
    return np.abs(np.nan_to_num(values)).max(initial=1)
