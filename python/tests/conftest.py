"""Runs a test on the arrays of each library that is installed, and on a GPU also on a stream of its own."""

import contextlib
import itertools
import os
import zlib

import numpy as np
import pytest
import weft

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of a GPU

LAYOUTS = ("c", "fortran", "sliced", "transposed slice")


class Library:
    """Makes arrays in a random layout, and reads them back."""

    def __init__(self, upload, download, rng):
        self.upload, self.download, self.rng = upload, download, rng

    def __call__(self, values, layout=None):
        values = np.asarray(values)
        layout = layout or self.rng.choice(LAYOUTS)
        if values.ndim == 0:
            return self.upload(values.copy())
        order = list(range(values.ndim))
        if layout == "fortran":
            order.reverse()
        elif layout == "transposed slice":
            self.rng.shuffle(order)
        stored = values.transpose(order)
        cut = tuple(
            slice(1, 1 + step * n, step) for n, step in zip(stored.shape, itertools.cycle((1, 2)), strict=False)
        )
        if "slice" in layout:
            cut = cut if values.ndim > 1 else (slice(1, None, 2),)
            whole = np.full([2 * n + 1 for n in stored.shape], 77).astype(values.dtype)
            whole[cut] = stored
            array = self.upload(whole)[cut]
        else:
            array = self.upload(stored.copy(order="C"))
        return (array.permute if hasattr(array, "permute") else array.transpose)(*np.argsort(order).tolist())


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


ON_GPU = ["torch cuda", "torch cuda stream", "cupy", "cupy stream"] if weft.backend == "cuda" else []


@pytest.fixture(params=["numpy", "torch", *ON_GPU])
def library(request, rng):
    name, *options = request.param.split()
    module = pytest.importorskip(name)
    stream = contextlib.nullcontext()
    if name == "numpy":
        made = Library(np.asarray, np.asarray, rng)
    elif name == "torch":
        device = "cuda" if "cuda" in options else "cpu"
        made = Library(lambda values: module.tensor(values, device=device), lambda array: array.cpu().numpy(), rng)
        if "stream" in options:
            stream = module.cuda.stream(module.cuda.Stream())
    else:
        made = Library(module.asarray, module.asnumpy, rng)
        if "stream" in options:
            stream = module.cuda.Stream(non_blocking=True)
    with stream:
        yield made


@pytest.fixture(params=[np.float32, np.float64, np.complex64, np.complex128])
def scalar(request):
    return request.param
