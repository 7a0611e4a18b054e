"""What one call costs, beside the same call of SciPy or of PyTorch."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.linalg
import torch
import weft
from ways import definite, random
from weft import linalg

Calls = tuple[str, Callable[[], Any], Callable[[], Any]]


def beside_scipy() -> Iterator[Calls]:
    rng = np.random.default_rng(0)
    for n in (4, 50, 200, 2000):
        a, b, ab = definite(n).cpu().numpy(), rng.random(n), rng.random((5, n)) + np.eye(5)[2, :, None] * 9
        ab[0, :2] = ab[1, 0] = 0  # which SciPy would keep in a factor
        arguments = {
            "cholesky": (a,),
            "cho_solve": (scipy.linalg.cho_factor(a), b),
            "solve_triangular": (a, b),
            "cholesky_banded": (ab[:3],),
            "cho_solve_banded": ((ab[:3], False), b),
            "solveh_banded": (ab[:3], b),
            "solve_banded": ((2, 2), ab, b),
            "solve_banded of a tridiagonal": ((1, 1), ab[1:4], b),
        }
        for name, given in arguments.items():
            ours, theirs = (partial(getattr(module, name.split()[0]), *given) for module in (linalg, scipy.linalg))
            yield f"{name}, {n}, NumPy", ours, theirs


def beside_pytorch() -> Iterator[Calls]:
    a, b, x, y = definite(4), random(4, 1), random(4), random(4)
    ap = linalg.pack(a, lower=True)
    on_host = [each.cpu().numpy().copy() for each in (a, ap, x, y)]
    yield "spmv, 4, NumPy", partial(weft.blas.spmv, *on_host[1:]), partial(np.dot, on_host[0], on_host[2])
    yield "spmv, 4, PyTorch", partial(weft.blas.spmv, ap, x, y), partial(torch.mv, a, x)
    ours = partial(linalg.cholesky, a, lower=True, check_finite=False)
    yield "cholesky, 4, PyTorch", ours, partial(torch.linalg.cholesky, a)
    ours = partial(linalg.cho_solve, (a, True), b, check_finite=False)
    yield "cho_solve, 4, PyTorch", ours, partial(torch.cholesky_solve, b, a)
