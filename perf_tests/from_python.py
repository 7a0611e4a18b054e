#!/usr/bin/env python3
"""Times weft beside what a PyTorch user would write, and what a call from Python costs. Each result is checked."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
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

    print(f"{'doubles, on ' + DEVICE:32}{'weft ms':>10}{'torch ms':>10}{'weft MB':>10}{'torch MB':>10}")
    for name, ours, theirs in contests(options.order):
        (result, seconds, size), (expected, their_seconds, their_size) = (
            way.measure(options.repeats) for way in (ours, theirs)
        )
        torch.testing.assert_close(result, expected, rtol=1e-10, atol=1e-12)
        print(f"{name:32}{1e3 * seconds:10.2f}{1e3 * their_seconds:10.2f}{size:10.0f}{their_size:10.0f}")

    def report(library: str, ap: weft._arrays.Array, x: weft._arrays.Array, y: weft._arrays.Array) -> None:
        cost = microseconds(lambda: weft.blas.spmv(ap, x, y, uplo="L", alpha=2.0))
        print(f"a whole call of spmv, order 2, on {library}: {cost:.1f} us")

    report("NumPy", np.ones(3), np.ones(2), np.ones(2))
    report("PyTorch", random(3), random(2), random(2))


if __name__ == "__main__":
    main()
