"""Converts arguments as SciPy does, and runs a routine over the leading axes of its arrays."""

import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weft._arrays import library_of, require_plain

Array = NDArray[Any]
Shape = tuple[int, ...]


def converted(check_finite: bool, **given: ArrayLike) -> list[Array]:
    """The arrays in one dtype of the BLAS. They may share memory with the arguments."""
    arrays = []
    for name, value in given.items():
        kind: type = type(value)
        if library_of(kind) not in ("", "numpy"):
            raise TypeError(f"{name} must be a list or an array of NumPy, not {kind.__name__}")
        require_plain(name, value)
        array = np.asarray(value)
        if array.dtype.kind not in "biufc":
            raise ValueError(f"{name} must hold numbers, not {array.dtype}")
        if check_finite and not np.isfinite(array).all():
            raise ValueError(f"{name} must not contain infs or NaNs")
        arrays.append(array)
    common = np.result_type(np.float32, *(array.dtype for array in arrays))
    dtype = common if common.char in "fdFD" else np.dtype("D" if common.kind == "c" else "d")
    return [array if _is_shareable(array, dtype) else array.astype(dtype) for array in arrays]


def _is_shareable(array: Array, dtype: np.dtype[Any]) -> bool:
    if array.dtype != dtype or (dtype.kind == "c" and array.ctypes.data % dtype.itemsize != 0):
        return False
    return array.flags.aligned and all(stride >= 0 and stride % dtype.itemsize == 0 for stride in array.strides)


def writable(array: Array, may_overwrite: bool, *inputs: Array) -> Array:
    """The array itself where that is allowed and safe, and else a copy."""
    is_whole = array.flags.c_contiguous or (array.flags.f_contiguous and array.ndim == 2)
    if (
        may_overwrite
        and is_whole
        and array.flags.writeable
        and not any(np.may_share_memory(array, other) for other in inputs)
    ):
        return array
    return array.copy()


def batch_of(array: Array, axes: int) -> Shape:
    """What comes before the `axes` of one member."""
    return array.shape[: array.ndim - axes]


def right_sides(b: Array, order: int, batch: Shape, may_overwrite: bool, *inputs: Array) -> Array:
    """A matrix to solve in for each member, also where `b` is a vector."""
    if b.ndim == 0 or b.shape[0 if b.ndim == 1 else -2] != order:
        raise ValueError(f"b must have the shape ({order},) or (..., {order}, columns), not {b.shape}")
    columns = b[:, None] if b.ndim == 1 else b
    shape = common_batch(batch, batch_of(columns, 2)) + columns.shape[-2:]
    if shape == columns.shape:
        return writable(columns, may_overwrite, *inputs)
    return np.broadcast_to(columns, shape).copy()


def shaped_like(x: Array, b: Array) -> Array:
    """Undoes the axis that `right_sides` gave a vector."""
    return x[..., 0] if b.ndim == 1 else x


def common_batch(*batches: Shape) -> Shape:
    """Their broadcast."""
    if not any(batches):
        return ()
    try:
        return np.broadcast_shapes(*batches)
    except ValueError:
        raise ValueError(f"the leading axes must broadcast, and are {' and '.join(map(str, batches))}") from None


def _members(array: Array, axes: int, batch: Shape) -> Array:
    own = array.shape[array.ndim - axes :]
    if math.prod(batch_of(array, axes)) == 1:
        return array.reshape(1, *own)
    whole = array if batch_of(array, axes) == batch else np.broadcast_to(array, batch + own)
    return whole.reshape(math.prod(batch), *own)


def run(module: ModuleType, name: str, batch: Shape, *operands: tuple[Array, int], **options: object) -> None:
    """Calls a routine on each member. An operand comes with a member's axes, and an output reshapes without a copy."""
    if not batch:
        routine: Callable[..., object] = getattr(module, name)
        routine(*(array for array, _ in operands), **options)
    elif math.prod(batch) != 0:
        getattr(module.batched, name)(*(_members(array, axes, batch) for array, axes in operands), **options)


def require_success(info: Array, cause: str) -> None:
    """Raises for the first member whose `info` is not 0. `cause` has a place for that number."""
    if info.any():
        member = tuple(np.argwhere(info)[0].tolist())
        raise np.linalg.LinAlgError(cause.format(info[member]) + (f", in member {member}" if member else ""))
