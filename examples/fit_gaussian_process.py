#!/usr/bin/env python3
"""Fits a Gaussian process's hyperparameters with a PyTorch optimiser, and plots the fit. Needs Matplotlib.

The covariance is built in packed storage, so neither it nor its gradient is ever a square.
"""

import argparse

import matplotlib.pyplot as plt
import torch
import weft
from weft import linalg

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--points", type=int, default=600)
parser.add_argument("--plot", default="fit.png")
options = parser.parse_args()

torch.set_default_dtype(torch.float64)
torch.set_default_device("cuda" if weft.backend == "cuda" else "cpu")
t = weft.fill_random(torch.empty(options.points), weft.Uniform(0, 10), seed=1)
y = t.sin() + (3 * t).cos() / 3 + weft.fill_random(torch.empty_like(t), weft.Normal(0, 0.2), seed=2)

columns, rows = torch.tril_indices(len(t), len(t))  # the upper triangle, column by column
distances, is_diagonal = t[rows] - t[columns], rows == columns
logarithms = torch.zeros(3, requires_grad=True)


def kernel(distance: torch.Tensor) -> torch.Tensor:
    amplitude, length, _ = logarithms.exp()
    return amplitude**2 * torch.exp(-((distance / length) ** 2) / 2)


def covariance() -> torch.Tensor:
    return kernel(distances) + is_diagonal * logarithms[2].exp() ** 2


def evaluate() -> torch.Tensor:
    """The negative log-likelihood of a point, without its constant."""
    optimiser.zero_grad()
    weights, logdet = linalg.solve_logdet(covariance(), y, storage="packed")
    loss = (y @ weights + logdet) / (2 * len(y))
    loss.backward()
    return loss.detach()


optimiser = torch.optim.LBFGS([logarithms], max_iter=50, line_search_fn="strong_wolfe")
optimiser.step(evaluate)
print("amplitude {:.3f}, length {:.3f}, noise {:.3f}".format(*logarithms.exp().tolist()))

with torch.no_grad():
    grid = torch.linspace(-1, 11, 400)
    between = kernel(t[:, None] - grid)
    solved = linalg.cho_solve_packed((linalg.cholesky_packed(covariance()), False), between)
    mean, deviation = y @ solved, (kernel(0 * grid) - (between * solved).sum(0)).sqrt()

plt.plot(t.cpu(), y.cpu(), ".", color="grey", markersize=2, label="data")
plt.plot(grid.cpu(), mean.cpu(), label="mean")
plt.fill_between(
    grid.cpu(), (mean - 2 * deviation).cpu(), (mean + 2 * deviation).cpu(), alpha=0.3, label="2 deviations"
)
plt.legend()
plt.savefig(options.plot)
