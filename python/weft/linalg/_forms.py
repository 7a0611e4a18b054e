"""How an array holds a matrix, and the shapes that go with that."""

import math
from typing import Any, Literal, NamedTuple

Array = Any
"""Of NumPy, PyTorch, CuPy or JAX."""
Shape = tuple[int, ...]
Storage = Literal["full", "packed", "banded"]
Meaning = Literal["general", "triangular", "unit", "hermitian"]


class Form(NamedTuple):
    """Only a band may be general. A unit triangle has ones on its diagonal, which is not read."""

    storage: Storage
    meaning: Meaning
    lower: bool
    kl: int = 0
    ku: int = 0

    @classmethod
    def of_triangle(cls, name: str, shape: Shape, storage: Storage, meaning: Meaning, lower: bool) -> "Form":
        """Refuses a shape that the storage cannot have."""
        if storage == "banded":
            _require(len(shape) >= 2 and shape[-2] != 0, name, "(..., diagonals, n)", shape)
            k = int(shape[-2]) - 1
            return cls(storage, meaning, lower, k if lower else 0, 0 if lower else k)
        form = cls(storage, meaning, lower)
        if storage == "full":
            _require(len(shape) >= 2 and shape[-1] == shape[-2], name, "(..., n, n)", shape)
        elif storage == "packed":
            is_triangle = len(shape) >= 1 and form.shape(form.order(shape)) == shape[-1:]
            _require(is_triangle, name, "(..., n (n + 1) / 2)", shape)
        else:
            raise ValueError(f'storage must be "full", "packed" or "banded", not {storage!r}')
        return form

    def order(self, shape: Shape) -> int:
        """Of the matrices in an array of that shape."""
        return math.isqrt(2 * shape[-1]) if self.storage == "packed" else shape[-1]

    def shape(self, order: int) -> Shape:
        """Of one matrix."""
        if self.storage == "packed":
            return (order * (order + 1) // 2,)
        return (order if self.storage == "full" else self.kl + self.ku + 1, order)


def _require(holds: bool, name: str, wanted: str, shape: Shape) -> None:
    if not holds:
        raise ValueError(f"{name} must have the shape {wanted}, not {shape}")


def common_batch(first: Shape, second: Shape) -> Shape:
    """Their broadcast. NumPy's would fix the symbolic extents of a compiler."""
    padding = len(first) - len(second)
    pairs = list(zip((1,) * -padding + first, (1,) * padding + second, strict=True))
    if any(one != other and one != 1 and other != 1 for one, other in pairs):
        raise ValueError(f"the leading axes must broadcast, and are {first} and {second}")
    return tuple(other if one == 1 else one for one, other in pairs)
