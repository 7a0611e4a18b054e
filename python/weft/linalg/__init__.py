"""SciPy's Cholesky, triangular and band solves, with packed storage, log-determinants and derivatives.

A call takes lists and the arrays of NumPy, PyTorch, CuPy or JAX, and returns new arrays of that library and device. Any
leading axes are a batch, which broadcasts. `b` is one vector if it has one axis, and else a matrix in its last two. A
failure raises `numpy.linalg.LinAlgError`, or gives NaN under `torch.compile` and the transformations of JAX.
"""

import operator
import sys
from collections.abc import Sequence

import numpy as np

from weft.linalg import _jobs
from weft.linalg._forms import Array, Storage
from weft.linalg._libraries import Job, run_on_cupy, run_on_numpy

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
_INDEFINITE = "the leading minor of order {} is not positive definite"


def _has(arrays: dict[str, Array], module: str, kind: str) -> bool:
    library = sys.modules.get(module)
    return library is not None and any(isinstance(array, getattr(library, kind)) for array in arrays.values())


def _run(
    job: Job, arrays: dict[str, Array], cause: str, check_finite: bool, spares: Sequence[str], **options: object
) -> tuple[Array, ...]:
    """A framework's module is imported at its first array, which may be inside a trace."""
    for array in arrays.values():
        if type(array) is not np.ndarray:
            break
    else:
        return run_on_numpy(job, arrays, options, cause, check_finite, spares)
    if _has(arrays, "torch", "Tensor"):
        from weft.linalg._torch import run as run_on_torch

        return run_on_torch(job, arrays, options, cause, check_finite)
    if _has(arrays, "jax", "Array"):
        from weft.linalg._jax import run as run_on_jax

        return run_on_jax(job, arrays, options, cause, check_finite)
    if _has(arrays, "cupy", "ndarray"):
        return run_on_cupy(job, arrays, options, cause)
    return run_on_numpy(job, arrays, options, cause, check_finite, spares)


def _factor(storage: Storage, name: str, a: Array, lower: bool, overwrite: bool, check_finite: bool) -> Array:
    options = {"name": name, "storage": storage, "lower": bool(lower)}
    return _run(_jobs.factor, {name: a}, _INDEFINITE, check_finite, [name] * bool(overwrite), **options)[0]


def _solve(storage: Storage, name: str, factor: tuple[Array, bool], b: Array, overwrite: bool, check: bool) -> Array:
    c, lower = factor
    options = {"name": name, "storage": storage, "lower": bool(lower)}
    return _run(_jobs.solve_factored, {name: c, "b": b}, "", check, ["b"] * bool(overwrite), **options)[0]


def cholesky(a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """U with A = U' U, or L with A = L L'. It reads only that triangle of `a`."""
    return _factor("full", "a", a, lower, overwrite_a, check_finite)


def cho_factor(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The factor and `lower`, for `cho_solve`."""
    return cholesky(a, lower, overwrite_a, check_finite), lower


def cho_solve(c_and_lower: tuple[Array, bool], b: Array, overwrite_b: bool = False, check_finite: bool = True) -> Array:
    """Solves A x = b from A's factor."""
    return _solve("full", "c", c_and_lower, b, overwrite_b, check_finite)


def cholesky_banded(ab: Array, overwrite_ab: bool = False, lower: bool = False, check_finite: bool = True) -> Array:
    """The factor of a band, where `ab[k + i - j, j]` is A[i, j], or with `lower`, `ab[i - j, j]` is."""
    return _factor("banded", "ab", ab, lower, overwrite_ab, check_finite)


def cho_solve_banded(
    cb_and_lower: tuple[Array, bool], b: Array, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves A x = b from the factor of `cholesky_banded`."""
    return _solve("banded", "cb", cb_and_lower, b, overwrite_b, check_finite)


def cholesky_packed(ap: Array, lower: bool = False, overwrite_ap: bool = False, check_finite: bool = True) -> Array:
    """The factor of a matrix in the storage of `pack`."""
    return _factor("packed", "ap", ap, lower, overwrite_ap, check_finite)


def cho_solve_packed(
    cp_and_lower: tuple[Array, bool], b: Array, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves A x = b from the factor of `cholesky_packed`."""
    return _solve("packed", "cp", cp_and_lower, b, overwrite_b, check_finite)


def solveh_banded(
    ab: Array,
    b: Array,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    lower: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves A x = b for a positive definite band, in the storage of `cholesky_banded`."""
    spares = ["ab"] * bool(overwrite_ab) + ["b"] * bool(overwrite_b)
    options = {"name": "ab", "storage": "banded", "lower": bool(lower), "has_logdet": False}
    return _run(_jobs.solve_definite, {"ab": ab, "b": b}, _INDEFINITE, check_finite, spares, **options)[0]


def solve_logdet(
    a: Array,
    b: Array,
    storage: Storage = "full",
    lower: bool = False,
    check_finite: bool = True,
) -> tuple[Array, Array]:
    """The x with A x = b, and log det A, for a positive definite A. The second is real, and has the batch of `a`."""
    options = {"name": "a", "storage": storage, "lower": bool(lower), "has_logdet": True}
    x, logdet = _run(_jobs.solve_definite, {"a": a, "b": b}, _INDEFINITE, check_finite, (), **options)
    return x, logdet


def solve_triangular(
    a: Array,
    b: Array,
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
    options = {"op": op, "lower": bool(lower), "is_unit": bool(unit_diagonal)}
    spares = ["b"] * bool(overwrite_b)
    return _run(_jobs.solve_triangular, {"a": a, "b": b}, _SINGULAR, check_finite, spares, **options)[0]


def solve_tridiagonal(
    dl: Array, d: Array, du: Array, b: Array, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves A x = b with pivoting. Each has n elements: `dl[i]` is A[i, i - 1], and `du[i]` is A[i, i + 1]."""
    arrays = {"dl": dl, "d": d, "du": du, "b": b}
    return _run(_jobs.solve_tridiagonal, arrays, _SINGULAR, check_finite, ["b"] * bool(overwrite_b))[0]


def solve_banded(
    l_and_u: tuple[int, int],
    ab: Array,
    b: Array,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves A x = b with pivoting, where `ab[u + i - j, j]` is A[i, j]. It never writes to `ab`."""
    kl, ku = map(operator.index, l_and_u)
    spares = ["b"] * bool(overwrite_b)
    return _run(_jobs.solve_banded, {"ab": ab, "b": b}, _SINGULAR, check_finite, spares, kl=kl, ku=ku)[0]


def pack(a: Array, lower: bool = False) -> Array:
    """One triangle of `a` in LAPACK's packed storage, which is column by column."""
    return _run(_jobs.repack, {"a": a}, "", False, (), name="a", storage="full", lower=bool(lower))[0]


def unpack(ap: Array, lower: bool = False) -> Array:
    """The square with that triangle, and zeros in the other."""
    return _run(_jobs.repack, {"ap": ap}, "", False, (), name="ap", storage="packed", lower=bool(lower))[0]
