"""SciPy's Cholesky, triangular and band solves, with packed storage and log-determinants, on lists and NumPy's arrays.

A call returns new arrays. Any leading axes are a batch, which broadcasts. `b` is one vector if it has one axis, and
else a matrix in its last two. A failure raises `numpy.linalg.LinAlgError`.
"""

import operator
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from weft import blas, lapack
from weft.linalg._operands import (
    Array,
    batch_of,
    common_batch,
    converted,
    require_success,
    right_sides,
    run,
    shaped_like,
)
from weft.linalg._storage import Triangle, order_of_band, order_of_packed, order_of_square, uplo_of

__all__ = [
    "cho_factor",
    "cho_solve",
    "cho_solve_banded",
    "cho_solve_packed",
    "cholesky",
    "cholesky_banded",
    "cholesky_packed",
    "pack",
    "solve_banded",
    "solve_logdet",
    "solve_triangular",
    "solve_tridiagonal",
    "solveh_banded",
    "unpack",
]

_SINGULAR = "singular matrix: pivot {}, counted from 1, is zero or NaN"


def _factor(storage: str, name: str, a: ArrayLike, lower: bool, overwrite: bool, check_finite: bool) -> Array:
    (array,) = converted(check_finite, **{name: a})
    matrix = np.atleast_2d(array) if storage == "full" else array
    return Triangle.of(storage, name, matrix, lower).factor(overwrite).cleared()


def _solve(
    storage: str, name: str, factor: tuple[ArrayLike, bool], b: ArrayLike, overwrite: bool, check: bool
) -> Array:
    c, lower = factor
    array, sides = converted(check, **{name: c, "b": b})
    return Triangle.of(storage, name, array, lower).solve(sides, overwrite)


def cholesky(a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """U with A = U' U, or L with A = L L'. It reads only that triangle of `a`."""
    return _factor("full", "a", a, lower, overwrite_a, check_finite)


def cho_factor(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The factor and `lower`, for `cho_solve`."""
    return cholesky(a, lower, overwrite_a, check_finite), lower


def cho_solve(
    c_and_lower: tuple[ArrayLike, bool], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves A x = b from A's factor."""
    return _solve("full", "c", c_and_lower, b, overwrite_b, check_finite)


def cholesky_banded(ab: ArrayLike, overwrite_ab: bool = False, lower: bool = False, check_finite: bool = True) -> Array:
    """The factor of a band, where `ab[k + i - j, j]` is A[i, j], or with `lower`, `ab[i - j, j]` is."""
    return _factor("banded", "ab", ab, lower, overwrite_ab, check_finite)


def cho_solve_banded(
    cb_and_lower: tuple[ArrayLike, bool], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves A x = b from the factor of `cholesky_banded`."""
    return _solve("banded", "cb", cb_and_lower, b, overwrite_b, check_finite)


def cholesky_packed(ap: ArrayLike, lower: bool = False, overwrite_ap: bool = False, check_finite: bool = True) -> Array:
    """The factor of a matrix in the storage of `pack`."""
    return _factor("packed", "ap", ap, lower, overwrite_ap, check_finite)


def cho_solve_packed(
    cp_and_lower: tuple[ArrayLike, bool], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves A x = b from the factor of `cholesky_packed`."""
    return _solve("packed", "cp", cp_and_lower, b, overwrite_b, check_finite)


def solveh_banded(
    ab: ArrayLike,
    b: ArrayLike,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    lower: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves A x = b for a positive definite band, in the storage of `cholesky_banded`."""
    band, sides = converted(check_finite, ab=ab, b=b)
    return Triangle.of("banded", "ab", band, lower).factor(overwrite_ab, sides).solve(sides, overwrite_b)


def solve_logdet(
    a: ArrayLike,
    b: ArrayLike,
    storage: Literal["full", "packed", "banded"] = "full",
    lower: bool = False,
    check_finite: bool = True,
) -> tuple[Array, Array]:
    """The x with A x = b, and log det A, for a positive definite A. The second is real, and has the batch of `a`."""
    array, sides = converted(check_finite, a=a, b=b)
    factor = Triangle.of(storage, "a", array, lower).factor(False)
    return factor.solve(sides, False), factor.log_determinant()[()]


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves A x = b. `trans` is 0 or "N" for A itself, 1 or "T" for its transpose, and 2 or "C" for its adjoint."""
    op = {0: "N", 1: "T", 2: "C", "N": "N", "T": "T", "C": "C"}.get(trans)
    if op is None:
        raise ValueError(f'trans must be 0, 1, 2, "N", "T" or "C", not {trans!r}')
    matrix, sides = converted(check_finite, a=a, b=b)
    x = right_sides(sides, order_of_square("a", matrix), batch_of(matrix, 2), overwrite_b, matrix)
    is_zero = np.diagonal(matrix, axis1=-2, axis2=-1) == 0
    if not unit_diagonal and is_zero.any():
        require_success(np.where(is_zero.any(-1), is_zero.argmax(-1) + 1, 0), _SINGULAR)
    run(
        blas,
        "trsm",
        batch_of(x, 2),
        (matrix, 2),
        (x, 2),
        uplo=uplo_of(lower),
        op=op,
        diag="U" if unit_diagonal else "N",
    )
    return shaped_like(x, sides)


def _solve_tridiagonal(diagonals: list[Array], b: Array, overwrite_b: bool) -> Array:
    batch = common_batch(*(batch_of(diagonal, 1) for diagonal in diagonals))
    x = right_sides(b, diagonals[1].shape[-1], batch, overwrite_b, *diagonals)
    info = np.zeros(batch_of(x, 2), np.int64)
    run(lapack, "gtsv", info.shape, *((diagonal, 1) for diagonal in diagonals), (x, 2), (info, 0))
    require_success(info, _SINGULAR)
    return shaped_like(x, b)


def solve_tridiagonal(
    dl: ArrayLike, d: ArrayLike, du: ArrayLike, b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves A x = b with pivoting. Each has n elements: `dl[i]` is A[i, i - 1], and `du[i]` is A[i, i + 1]."""
    *diagonals, sides = converted(check_finite, dl=dl, d=d, du=du, b=b)
    if any(diagonal.ndim == 0 or diagonal.shape[-1:] != diagonals[1].shape[-1:] for diagonal in diagonals):
        shapes = ", ".join(str(diagonal.shape) for diagonal in diagonals)
        raise ValueError(f"dl, d and du must each have the shape (..., n), not {shapes}")
    return _solve_tridiagonal(diagonals, sides, overwrite_b)


def solve_banded(
    l_and_u: tuple[int, int],
    ab: ArrayLike,
    b: ArrayLike,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves A x = b with pivoting, where `ab[u + i - j, j]` is A[i, j]. It never writes to `ab`."""
    kl, ku = map(operator.index, l_and_u)
    band, sides = converted(check_finite, ab=ab, b=b)
    order = order_of_band("ab", band)
    if min(kl, ku) < 0 or band.shape[-2] != kl + ku + 1:
        raise ValueError(f"l_and_u must be two counts, and ab must have l + u + 1 rows; got {l_and_u} and {band.shape}")
    if (kl, ku) == (1, 1):
        diagonals = [np.roll(band[..., 2, :], 1, -1), band[..., 1, :], np.roll(band[..., 0, :], -1, -1)]
        return _solve_tridiagonal(diagonals, sides, overwrite_b)
    batch = batch_of(band, 2)
    x = right_sides(sides, order, batch, overwrite_b, band)
    lu = np.zeros((*batch, 2 * kl + ku + 1, order), band.dtype)
    lu[..., kl:, :] = band
    pivots, info = np.zeros((*batch, order), np.int64), np.zeros(batch, np.int64)
    run(lapack, "gbtrf", batch, (lu, 2), (pivots, 1), (info, 0), kl=kl, ku=ku)
    require_success(info, _SINGULAR)
    run(lapack, "gbtrs", batch_of(x, 2), (lu, 2), (pivots, 1), (x, 2), kl=kl, ku=ku)
    return shaped_like(x, sides)


def pack(a: ArrayLike, lower: bool = False) -> Array:
    """One triangle of `a` in LAPACK's packed storage, which is column by column."""
    (matrix,) = converted(False, a=a)
    order = order_of_square("a", matrix)
    ap = np.empty((*batch_of(matrix, 2), order * (order + 1) // 2), matrix.dtype)
    run(blas, "pack", batch_of(matrix, 2), (matrix, 2), (ap, 1), uplo=uplo_of(lower))
    return ap


def unpack(ap: ArrayLike, lower: bool = False) -> Array:
    """The square with that triangle, and zeros in the other."""
    (packed,) = converted(False, ap=ap)
    order = order_of_packed("ap", packed)
    a = np.zeros((*batch_of(packed, 1), order, order), packed.dtype)
    run(blas, "unpack", batch_of(packed, 1), (packed, 1), (a, 2), uplo=uplo_of(lower))
    return a
