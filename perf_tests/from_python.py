#!/usr/bin/env python3
"""Times weft beside what a PyTorch user would write, and what a call from Python costs. Each result is checked."""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import scipy.linalg
import torch
import weft

DEVICE = "cuda" if weft.backend == "cuda" else "cpu"


@dataclass
class Way:
    """`inputs` are what the way must keep, and `run` gets copies of them."""

    inputs: list[torch.Tensor]
    run: Callable[..., torch.Tensor]

    def measure(self, repeats: int) -> tuple[torch.Tensor, float, float]:
        """The result, the median of the seconds, and the MB of the inputs and of all that PyTorch allocates."""
        seconds = []
        for _ in range(repeats + 1):
            copies = [tensor.clone() for tensor in self.inputs]
            finish()
            start = time.perf_counter()
            result = self.run(*copies)
            finish()
            seconds.append(time.perf_counter() - start)
        copies = [tensor.clone() for tensor in self.inputs]
        with torch.profiler.profile(profile_memory=True) as profile:
            self.run(*copies)
        changes = [
            event.self_cpu_memory_usage if DEVICE == "cpu" else event.self_device_memory_usage
            for event in sorted(profile.events(), key=lambda event: event.time_range.start)
        ]
        peak = np.cumsum([0, *changes]).max() + sum(tensor.nbytes for tensor in self.inputs)
        return result, statistics.median(seconds[1:]), peak / 1e6


def finish() -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


def random(*shape: int) -> torch.Tensor:
    return torch.rand(shape, dtype=torch.float64, device=DEVICE)


def definite(*shape: int) -> torch.Tensor:
    a = random(*shape, shape[-1])
    return a + a.mT + 2 * shape[-1] * torch.eye(shape[-1], device=DEVICE)


def packed(a: torch.Tensor) -> torch.Tensor:
    order = a.shape[-1]
    ap: torch.Tensor = random(*a.shape[:-2], order * (order + 1) // 2)
    (weft.blas if a.ndim == 2 else weft.blas.batched).pack(a, ap)
    return ap


def contests(n: int) -> Iterator[tuple[str, Way, Way]]:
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


def extremes(n: int) -> Iterator[tuple[str, Way, Way]]:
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


def microseconds(call: Callable[[], object], count: int = 2000) -> float:
    def once() -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        finish()
        return (time.perf_counter() - start) / count * 1e6

    return statistics.median(once() for _ in range(9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--order", type=int, default=16384 if DEVICE == "cuda" else 4096)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    torch.manual_seed(0)

    print(f"{'doubles, on ' + DEVICE:32}{'weft ms':>10}{'peer ms':>10}{'weft MB':>10}{'peer MB':>10}")
    for name, ours, theirs in itertools.chain(contests(options.order), extremes(options.order)):
        (result, seconds, size), (expected, their_seconds, their_size) = (
            way.measure(options.repeats) for way in (ours, theirs)
        )
        torch.testing.assert_close(result, expected, rtol=1e-10, atol=1e-12, check_device=False)
        print(f"{name:32}{1e3 * seconds:10.3f}{1e3 * their_seconds:10.3f}{size:10.0f}{their_size:10.0f}")

    def report(library: str, ap: weft._arrays.Array, x: weft._arrays.Array, y: weft._arrays.Array) -> None:
        cost = microseconds(lambda: weft.blas.spmv(ap, x, y, uplo="L", alpha=2.0))
        print(f"a whole call of spmv, order 2, on {library}: {cost:.1f} us")

    report("NumPy", np.ones(3), np.ones(2), np.ones(2))
    report("PyTorch", random(3), random(2), random(2))


if __name__ == "__main__":
    main()
