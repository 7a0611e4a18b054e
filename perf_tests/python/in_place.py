"""The calls in place, beside what a user of PyTorch would write."""

from collections.abc import Iterator

import scipy.linalg
import torch
import weft
from ways import Contest, Way, definite, random


def packed(a: torch.Tensor) -> torch.Tensor:
    order = a.shape[-1]
    ap: torch.Tensor = random(*a.shape[:-2], order * (order + 1) // 2)
    (weft.blas if a.ndim == 2 else weft.blas.batched).pack(a, ap)
    return ap


def in_less_memory(n: int) -> Iterator[Contest]:
    lower, x = random(n, n).tril(), random(n)
    yield f"triangle x vector, {n}", Way([packed(lower), x], weft.blas.tpmv), Way([lower, x], torch.mv)

    def cholesky_solve(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        return torch.cholesky_solve(b, torch.linalg.cholesky(a))

    a, b = definite(n), random(n, 16)
    ours = Way([packed(a), b], lambda ap, b: weft.lapack.pptrs(weft.lapack.pptrf(ap), b))
    yield f"Cholesky and 16 solves, {n}", ours, Way([a, b], cholesky_solve)

    small = random(n // 16, n // 8)
    ours = Way([small], lambda a: weft.broadcast(a, a.new_empty(16 * len(a), 8 * a.shape[1])))
    yield f"tile, to {n} x {n}", ours, Way([small], lambda a: a.tile(16, 8))

    a, b = definite(64 * n, 6), random(64 * n, 6, 1)
    ours = Way([packed(a), b], lambda ap, b: weft.lapack.batched.pptrs(weft.lapack.batched.pptrf(ap), b))
    yield f"{64 * n} solves of order 6", ours, Way([a, b], cholesky_solve)


def tridiagonal(order: int, members: int) -> tuple[Way, Way]:
    """PyTorch has no such solve, so its side is SciPy's on the host, on all members as one system."""
    e, d, b = random(members, order), 3 + random(members, order), random(members, order)
    e[:, -1] = 0
    ab = torch.stack([d, e]).reshape(2, -1).cpu().numpy()

    def by_scipy(b: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(scipy.linalg.solveh_banded(ab, b.numpy().ravel(), lower=True)).reshape(b.shape)

    return Way([d, e, b], weft.lapack.batched.ptsv), Way([b.cpu()], by_scipy)


def long_band(order: int, k: int) -> tuple[Way, Way]:
    ab, b = random(order, k + 1).T, random(order)
    ab[0] += 2 * k
    ours = Way([ab, b], lambda ab, b: weft.lapack.pbtrs(weft.lapack.pbtrf(ab, k=k), b, k=k))
    on_host = ab.cpu().numpy()
    return ours, Way([b.cpu()], lambda b: torch.from_numpy(scipy.linalg.solveh_banded(on_host, b.numpy(), lower=True)))


def extremes(n: int) -> Iterator[Contest]:
    """Each family that spans many sizes, at both of its ends."""
    batched, solve = weft.blas.batched, torch.linalg.solve_triangular
    for order in (2, n // 8):
        members = max(2, n * n // 16 // order**2)
        a, b, size = definite(members, order).tril(), random(members, order, order), f"{members} x {order}"
        yield f"potrf, {size}", Way([a], weft.lapack.batched.potrf), Way([a], torch.linalg.cholesky)
        yield f"trsm, {size}", Way([a, b], batched.trsm), Way([a, b], lambda a, b: solve(a, b, upper=False))
        yield f"gemm, {size}", Way([a, b, b], batched.gemm), Way([a, b], torch.bmm)
        symmetric = a + a.tril(-1).mT
        yield f"symm, {size}", Way([a, b, b], batched.symm), Way([symmetric, b], torch.bmm)
        yield f"syrk, {size}", Way([b, a], batched.syrk), Way([b], lambda b: torch.bmm(b, b.mT).tril_())
    for order in (n // 64, n):
        a, b = definite(order).tril(), random(order, order)
        yield f"potri, {order}", Way([a], weft.lapack.potri), Way([a], lambda a: torch.cholesky_inverse(a).tril_())
        yield f"gemm, {order}", Way([a, b, b], weft.blas.gemm), Way([a, b], torch.mm)
        yield f"gemv, {order}", Way([a, b[0], b[0]], weft.blas.gemv), Way([a, b[0]], torch.mv)
    rows = n * n // 16
    yield f"ptsv, {rows // 4} x 4", *tridiagonal(4, rows // 4)
    yield f"ptsv, 1 x {rows}", *tridiagonal(rows, 1)
    yield "band, 100000, k = 1", *long_band(100_000, 1)
    yield f"band, {64 * n}, k = 32", *long_band(64 * n, 32)
    for count in (n, 4 * rows):
        keys = random(count)
        ours = Way([keys, keys.long()], weft.argsort)
        yield f"argsort, {count}", ours, Way([keys], lambda keys: keys.argsort(stable=True))


def meshes(n: int) -> Iterator[Contest]:
    """Cloud in cell on a periodic cube, with eight particles for each node."""

    def corners(x: torch.Tensor, side: int) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        cell = (x * side).floor()
        part = x * side - cell
        for corner in torch.cartesian_prod(*[torch.arange(2, device=x.device)] * 3):
            i, j, k = ((cell.long() + corner) % side).unbind(1)
            yield (i * side + j) * side + k, torch.where(corner == 1, part, 1 - part).prod(1)

    def deposit(x: torch.Tensor, values: torch.Tensor, grid: torch.Tensor) -> torch.Tensor:
        for nodes, weights in corners(x, len(grid)):
            grid.view(-1).index_add_(0, nodes, weights * values)
        return grid

    def interpolate(x: torch.Tensor, values: torch.Tensor, grid: torch.Tensor) -> torch.Tensor:
        return sum((grid.view(-1)[nodes] * weights for nodes, weights in corners(x, len(grid))), 0 * values)

    for side in (5, n // 128):
        count = 8 * side**3
        inputs = [random(count, 3), random(count), random(side, side, side)]
        ours = Way(inputs, lambda x, values, grid: weft.deposit(x, values, grid, upper=1, periodic=True))
        yield f"deposit, {count} unsorted", ours, Way(inputs, deposit)
        ours = Way(inputs, lambda x, values, grid: weft.interpolate(x, grid, values, upper=1, periodic=True))
        yield f"interpolate, {count} unsorted", ours, Way(inputs, interpolate)
