"""Each public function as operations, on arrays of one library and one dtype.

A job returns its results, and where it can fail an `info`: the batch of a, and an axis more that is 0 after a success.
"""

import math
from collections.abc import Callable

from weft.linalg._forms import Array, Form, Meaning, Shape, Storage, common_batch
from weft.linalg._libraries import Library, Outcome
from weft.linalg._operations import Cholesky, Lu, Pack, Solve, SolveLogdet, Unpack, form_of_lu


def _triangles(name: str, a: Array, storage: Storage, meaning: Meaning, lower: bool) -> tuple[Form, Array, Shape]:
    """The form, the array with one leading axis, and those that it had."""
    shape = tuple(a.shape)
    if storage == "banded" and shape[-2:] == (0, 0):  # which SciPy takes
        shape = (*shape[:-2], 1, 0)
    form = Form.of_triangle(name, shape, storage, meaning, lower)
    batch = shape[: -1 if storage == "packed" else -2]
    return form, a.reshape((math.prod(batch), *shape[len(batch) :])), batch


def _sides(library: Library, b: Array, order: int, batch: Shape) -> tuple[Array, Callable[[Array], Array]]:
    """The columns for each matrix of the batch, and the way back. Where b has more axes, a matrix gets more columns."""
    shape = tuple(b.shape)
    if not shape or shape[0 if len(shape) == 1 else -2] != order:
        raise ValueError(f"b must have the shape ({order},) or (..., {order}, columns), not {shape}")
    own = (order, 1) if len(shape) == 1 else shape[-2:]
    if shape[:-2] == batch:
        return b.reshape(math.prod(batch), *own), lambda x: x.reshape(shape)
    whole = common_batch(batch, shape[:-2])
    padded = (1,) * (len(whole) - len(batch)) + batch
    shared = tuple(axis for axis, extent in enumerate(padded) if extent == 1)
    moved = tuple(range(-1 - len(shared), -1))
    spread = library.xp.moveaxis(library.xp.broadcast_to(b.reshape(shape[:-2] + own), whole + own), shared, moved)
    arranged = tuple(spread.shape)
    sides = spread.reshape(math.prod(batch), order, math.prod(arranged[-1 - len(shared) :]))
    return sides, lambda x: library.xp.moveaxis(x.reshape(arranged), moved, shared).reshape(whole + shape[-2:])


def factor(library: Library, given: Array, *, name: str, storage: Storage, lower: bool) -> Outcome:
    """SciPy takes a number or a row as a full matrix."""
    a = given.reshape(1, math.prod(given.shape)) if storage == "full" and given.ndim < 2 else given
    form, members, batch = _triangles(name, a, storage, "hermitian", lower)
    c, info = library.apply(Cholesky(form), members, spare=members if library.may_overwrite(given) else None)
    return (library.masked(c, info).reshape(a.shape),), info.reshape(*batch, 1)


def solve_factored(library: Library, c: Array, b: Array, *, name: str, storage: Storage, lower: bool) -> Outcome:
    """One call solves with both triangles, but only each alone has rules."""
    is_plain = library.is_plain(c, b)
    form, members, batch = _triangles(name, c, storage, "hermitian" if is_plain else "triangular", lower)
    x, restored = _sides(library, b, form.order(c.shape), batch)
    if is_plain:
        (x,) = library.apply(Solve(form), members, x, spare=x if library.may_overwrite(b) else None)
    else:
        for adjoint in (not lower, lower):
            (x,) = library.apply(Solve(form, adjoint), members, x)
    return (restored(x),), None


def solve_definite(
    library: Library, a: Array, b: Array, *, name: str, storage: Storage, lower: bool, has_logdet: bool
) -> Outcome:
    """The derivatives go round the factor, whose own cost more."""
    form, members, batch = _triangles(name, a, storage, "hermitian", lower)
    sides, restored = _sides(library, b, form.order(a.shape), batch)
    c, info = library.apply(
        Cholesky(form), library.constant(members), spare=members if library.may_overwrite(a) else None
    )
    solve = SolveLogdet(form) if has_logdet else Solve(form)
    x, *logdet = library.apply(solve, members, sides, c, spare=sides if library.may_overwrite(b) else None)
    return (restored(library.masked(x, info)), *[each.reshape(batch)[()] for each in logdet]), info.reshape(*batch, 1)


def solve_triangular(library: Library, a: Array, b: Array, *, op: str, lower: bool, is_unit: bool) -> Outcome:
    """A solve with the transpose is the conjugate of one with the adjoint."""
    form, members, batch = _triangles("a", a, "full", "unit" if is_unit else "triangular", lower)
    sides, restored = _sides(library, b, a.shape[-1], batch)
    sides = library.conj(sides) if op == "T" else sides
    (x,) = library.apply(Solve(form, op != "N"), members, sides, spare=sides if library.may_overwrite(b) else None)
    x = library.conj(x) if op == "T" else x
    if is_unit:
        return (restored(x),), None
    is_zero = members.diagonal(0, 1, 2) == 0
    return (restored(library.masked(x, is_zero)),), is_zero.reshape(a.shape[:-1])


def solve_banded(library: Library, ab: Array, b: Array, *, kl: int, ku: int, adjoint: bool = False) -> Outcome:
    """A tridiagonal needs no LU of its own."""
    if min(kl, ku) < 0 or ab.ndim < 2 or ab.shape[-2] != kl + ku + 1:
        raise ValueError(f"l_and_u must be two counts, and ab (..., l + u + 1, n), not {kl, ku} and {tuple(ab.shape)}")
    solve = Solve(Form("banded", "general", False, kl, ku), adjoint)
    batch = tuple(ab.shape[:-2])
    members = ab.reshape(math.prod(batch), *ab.shape[-2:])
    sides, restored = _sides(library, b, ab.shape[-1], batch)
    factors = [] if solve.is_tridiagonal else library.apply(Lu(form_of_lu(solve.form)), library.constant(members))
    outputs = library.apply(solve, members, sides, *factors[:2], spare=sides if library.may_overwrite(b) else None)
    info = (factors or outputs)[-1]
    return (restored(library.masked(outputs[0], info)),), info.reshape(*batch, 1)


def solve_tridiagonal(library: Library, dl: Array, d: Array, du: Array, b: Array) -> Outcome:
    """As rows, the three are the band of the transpose."""
    shapes = [tuple(diagonal.shape) for diagonal in (dl, d, du)]
    if any(not shape or shape[-1:] != shapes[1][-1:] for shape in shapes):
        raise ValueError(f"dl, d and du must each have the shape (..., n), not {', '.join(map(str, shapes))}")
    whole = common_batch(common_batch(shapes[0][:-1], shapes[1][:-1]), shapes[2][:-1]) + shapes[1][-1:]
    rows = [row if row.shape == whole else library.xp.broadcast_to(row, whole) for row in (dl, d, du)]
    return solve_banded(library, library.conj(library.xp.stack(rows, -2)), b, kl=1, ku=1, adjoint=True)


def repack(library: Library, given: Array, *, name: str, storage: Storage, lower: bool) -> Outcome:
    """From `storage` to the other of full and packed."""
    _, members, batch = _triangles(name, given, storage, "triangular", lower)
    (copy,) = library.apply((Pack if storage == "full" else Unpack)(Form("packed", "triangular", lower)), members)
    return (copy.reshape(*batch, *copy.shape[1:]),), None
