"""One triangle of a positive definite matrix in full, packed or band storage, and Cholesky's routines on it."""

import math
from dataclasses import dataclass

import numpy as np

from weft import lapack
from weft.linalg._operands import Array, Shape, batch_of, require_success, right_sides, run, shaped_like, writable


def order_of_square(name: str, a: Array) -> int:
    """Refuses any other shape."""
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise ValueError(f"{name} must have the shape (..., n, n), not {a.shape}")
    return int(a.shape[-1])


def order_of_packed(name: str, ap: Array) -> int:
    """Refuses any other shape."""
    order = math.isqrt(2 * ap.shape[-1]) if ap.ndim else 0
    if ap.ndim == 0 or order * (order + 1) // 2 != ap.shape[-1]:
        raise ValueError(f"{name} must have the shape (..., n (n + 1) / 2), not {ap.shape}")
    return order


def order_of_band(name: str, ab: Array) -> int:
    """Refuses any other shape."""
    if ab.ndim < 2 or (ab.shape[-2] == 0 and ab.shape[-1] != 0):
        raise ValueError(f"{name} must have the shape (..., diagonals, n), not {ab.shape}")
    return int(ab.shape[-1])


def uplo_of(lower: bool) -> str:
    """As the BLAS spells it."""
    return "L" if lower else "U"


_STORAGES = {
    "full": ("po", 2, order_of_square),
    "packed": ("pp", 1, order_of_packed),
    "banded": ("pb", 2, order_of_band),
}


@dataclass(frozen=True)
class Triangle:
    """A matrix or its factor, with any leading axes."""

    array: Array
    lower: bool
    order: int
    prefix: str
    """That of LAPACK's names."""
    axes: int

    @classmethod
    def of(cls, storage: str, name: str, array: Array, lower: bool) -> "Triangle":
        """Checks the shape of the argument `name`."""
        if storage not in _STORAGES:
            raise ValueError(f'storage must be "full", "packed" or "banded", not {storage!r}')
        prefix, axes, order_of = _STORAGES[storage]
        return cls(array, bool(lower), order_of(name, array), prefix, axes)

    @property
    def batch(self) -> Shape:
        """The leading axes."""
        return batch_of(self.array, self.axes)

    def _options(self) -> dict[str, object]:
        return {"uplo": uplo_of(self.lower)} | ({"k": self.array.shape[-2] - 1} if self.prefix == "pb" else {})

    def _run(self, routine: str, batch: Shape, other: tuple[Array, int]) -> None:
        if self.order != 0:
            run(lapack, self.prefix + routine, batch, (self.array, self.axes), other, **self._options())

    def factor(self, may_overwrite: bool, *inputs: Array) -> "Triangle":
        """What is never read stays as it is."""
        factor = Triangle(writable(self.array, may_overwrite, *inputs), self.lower, self.order, self.prefix, self.axes)
        info = np.zeros(self.batch, np.int64)
        factor._run("trf", self.batch, (info, 0))
        require_success(info, "the leading minor of order {} is not positive definite")
        return factor

    def cleared(self) -> Array:
        """Writes zeros to the other triangle, or to a band's corner."""
        if self.prefix == "po":
            below = np.tri(self.order, k=-1, dtype=bool)
            np.copyto(self.array, 0, where=below.T if self.lower else below)
        elif self.prefix == "pb":
            k = self.array.shape[-2] - 1
            for row in range(k + 1):
                self.array[..., row, slice(max(0, self.order - row), None) if self.lower else slice(k - row)] = 0
        return self.array

    def solve(self, b: Array, may_overwrite: bool) -> Array:
        """From a factor."""
        x = right_sides(b, self.order, self.batch, may_overwrite, self.array)
        self._run("trs", batch_of(x, 2), (x, 2))
        return shaped_like(x, b)

    def log_determinant(self) -> Array:
        """From a factor."""
        out = np.zeros(self.batch, self.array.real.dtype)
        if self.batch:
            self._run("_logdet", self.batch, (out, 0))
        elif self.order != 0:
            out[...] = getattr(lapack, self.prefix + "_logdet")(self.array, **self._options())
        return out
