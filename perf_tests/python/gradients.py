"""Whole jobs with weft.linalg, each a value and its gradients, beside PyTorch, JAX and SciPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import scipy.linalg
import torch
from ways import Contest, Way, definite, random
from weft import linalg

Array = Any
Loss = Callable[..., Array]


def by_pytorch(loss: Loss, inputs: list[torch.Tensor], compared: Callable[..., object]) -> Way:
    def run(*tensors: torch.Tensor) -> object:
        value = loss(*(tensor.requires_grad_() for tensor in tensors))
        return value.detach(), *torch.autograd.grad(value, tensors)

    return Way(inputs, run, compared=lambda result: compared(*result))


def by_jax(loss: Loss, inputs: list[torch.Tensor], compared: Callable[..., object]) -> Way:
    compiled = jax.jit(jax.value_and_grad(loss, range(len(inputs))))
    return Way(
        inputs,
        lambda *arrays: jax.block_until_ready(compiled(*arrays)),
        lambda tensor: jax.dlpack.from_dlpack(tensor.clone()).block_until_ready(),
        lambda result: compared(*map(torch.from_dlpack, (result[0], *result[1]))),
    )


def likelihood(a: Array, y: Array, storage: Any = "full") -> Array:  # noqa: ANN401
    x, logdet = linalg.solve_logdet(a, y, storage, check_finite=False)
    return (x * y).sum() + logdet.sum()


def likelihood_of_pytorch(a: Array, y: Array) -> Array:
    factor = torch.linalg.cholesky(a)
    z = torch.linalg.solve_triangular(factor, y, upper=False)
    return (z * z).sum() + 2 * factor.diagonal(0, -2, -1).log().sum()


def likelihood_of_jax(a: Array, y: Array) -> Array:
    factor = jax.lax.linalg.cholesky(a, symmetrize_input=False)
    z = jax.lax.linalg.triangular_solve(factor, y, left_side=True, lower=True)
    return (z * z).sum() + 2 * jax.numpy.log(factor.diagonal(0, -2, -1)).sum()


def symmetric(value: Array, of_a: Array, of_y: Array) -> object:
    """The peers share a gradient between the triangles, each in its own way."""
    square = of_a if of_a.ndim == of_y.ndim else linalg.unpack(of_a)
    return value, square + square.mT, of_y


def likelihoods(n: int, dtype: torch.dtype) -> Iterator[Contest]:
    inputs = [definite(n * 20_000 // 16_384).to(dtype), random(n * 20_000 // 16_384, 1).to(dtype)]
    theirs, name = by_pytorch(likelihood_of_pytorch, inputs, symmetric), f"likelihood, {len(inputs[0])}"
    yield name, by_pytorch(likelihood, inputs, symmetric), theirs
    packed = [linalg.pack(inputs[0]), inputs[1]]
    yield name + ", packed", by_pytorch(partial(likelihood, storage="packed"), packed, symmetric), theirs
    for members, order in ((64 * n, 6), (n, 64)):
        inputs, name = [definite(members, order).to(dtype), random(members, order, 1).to(dtype)], f"{members} x {order}"
        for library, by, peer in (("PyTorch", by_pytorch, likelihood_of_pytorch), ("JAX", by_jax, likelihood_of_jax)):
            yield f"likelihood, {name}, {library}", by(likelihood, inputs, symmetric), by(peer, inputs, symmetric)


def chains(n: int, dtype: torch.dtype) -> Iterator[Contest]:
    def energy(ab: Array, b: Array) -> Array:
        return (linalg.solveh_banded(ab, b, check_finite=False) * b).sum()

    ab, b = random(3, 1_000_000).to(dtype), random(1_000_000).to(dtype)
    ab[2] += 5
    ours = by_pytorch(energy, [ab, b], lambda _, of_ab, of_b: of_b / 2)
    forward = partial(scipy.linalg.solveh_banded, check_finite=False)
    yield "band, 1000000; SciPy's solve alone", ours, Way([ab, b], forward, lambda t: t.cpu().numpy(), torch.as_tensor)

    dl, d, du, b = (random(n // 4, n // 4).to(dtype) for _ in range(4))
    dl[:, 0] = du[:, -1] = 0  # as JAX requires
    inputs = [dl, d + 3, du, b[..., None]]
    solves = (partial(linalg.solve_tridiagonal, check_finite=False), jax.lax.linalg.tridiagonal_solve)
    losses = [lambda *arrays, solve=solve: (solve(*arrays) ** 2).sum() for solve in solves]
    ours, theirs = (
        by_jax(loss, inputs, lambda value, dl, d, du, b: (value, dl[:, 1:], d, du[:, :-1], b)) for loss in losses
    )
    yield f"tridiagonal, {n // 4} x {n // 4}, JAX", ours, theirs


def with_gradients(n: int) -> Iterator[Contest]:
    jax.config.update("jax_enable_x64", True)
    for dtype, letter in ((torch.float32, "floats"), (torch.float64, "doubles")):
        for family in (likelihoods, chains):
            yield from ((f"{letter}: {name}", ours, theirs) for name, ours, theirs in family(n, dtype))
