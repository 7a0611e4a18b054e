"""What a job needs of an array's library. NumPy and CuPy have it here, and each framework has a module."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from weft._arrays import library_of, require_plain
from weft.linalg._forms import Array
from weft.linalg._operations import Arrays, Operation

Outcome = tuple[tuple[Array, ...], Array]
Job = Callable[..., Outcome]


@cache
def common_dtype(*names: str) -> str:
    """The dtype of the BLAS that SciPy would choose. The frameworks' narrow floats count as half precision."""
    narrow = {"complex32": "complex64", "bfloat16": "float16"}
    common = np.result_type(np.float32, *("f2" if "_e" in name else narrow.get(name, name) for name in names))
    return common.name if common.char in "fdFD" else "complex128" if common.kind == "c" else "float64"


def on_host(name: str, value: object) -> Array:
    """A list, an array of NumPy, or whatever else NumPy converts."""
    if type(value) is not np.ndarray:
        kind: type = type(value)
        if library_of(kind) not in ("", "numpy"):
            raise TypeError(f"{name} must be of the other arguments' library, not a {kind.__module__}.{kind.__name__}")
        require_plain(name, value)
    array = np.asarray(value)
    if array.dtype.kind not in "biufc":
        raise ValueError(f"{name} must hold numbers, not {array.dtype}")
    return array


def joining(name: str, value: object) -> Array:
    """The same in a form that any library takes: with no negative stride, byte swap or long double."""
    array = on_host(name, value)
    return array.astype(common_dtype(array.dtype.str), order="C")


def not_finite(name: str) -> ValueError:
    """For `check_finite`."""
    return ValueError(f"{name} must not contain infs or NaNs")


def raise_failure(info: Array, cause: str) -> None:
    """For the first member that has failed, from a NumPy array. `cause` has a place for the pivot's number."""
    place = tuple(np.argwhere(info)[0].tolist())
    member = f", in member {place[:-1]}" if place[:-1] else ""
    raise np.linalg.LinAlgError(cause.format(int(info[place]) + place[-1]) + member)


class Library:
    """NumPy, and the base of the others."""

    xp: Any = np
    masks = False
    """Whether a failure gives NaN, since nothing can be raised."""

    def __init__(self, spares: Arrays = ()) -> None:
        self.spares = spares

    def apply(self, operation: Operation, *inputs: Array, spare: Array = None) -> Arrays:
        """The first output may take the place of `spare`."""
        dtype = inputs[0].dtype
        outputs = [
            self.xp.empty(shape, dtype if kind == "scalar" else np.int64 if kind == "index" else dtype.char.lower())
            for shape, kind in operation.outputs(inputs)
        ]
        if spare is not None and spare.flags.forc and spare.flags.writeable:
            outputs[0] = spare
        operation.compute(inputs, outputs)
        return outputs

    def may_overwrite(self, array: Array) -> bool:
        """Whether the caller has given up this argument."""
        return bool(self.spares) and any(array is spare for spare in self.spares)

    def is_plain(self, *arrays: Array) -> bool:
        """Whether no derivative can be asked for."""
        return True

    def constant(self, array: Array) -> Array:
        """The values without their derivatives."""
        return array

    def conj(self, array: Array) -> Array:
        """A real array is not copied."""
        return array.conj() if array.dtype.kind == "c" else array

    def masked(self, result: Array, info: Array) -> Array:
        """With NaN in the members that have failed, if it `masks`."""
        if not self.masks:
            return result
        has_failed = info != 0 if info.ndim == 1 else info.any(1)
        return self.xp.where(has_failed.reshape(has_failed.shape[0], *[1] * (result.ndim - 1)), np.nan, result)


_NUMPY = Library()


@cache
def _numpy_dtype(*dtypes: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(common_dtype(*[dtype.name for dtype in dtypes]))


def _unshared(arrays: dict[str, Array], names: Sequence[str]) -> Arrays:
    return [
        arrays[name]
        for name in names
        if not any(np.may_share_memory(arrays[name], arrays[other]) for other in arrays if other != name)
    ]


def _shareable(array: Array, dtype: np.dtype[Any], address: int) -> Array:
    size = array.itemsize
    if array.dtype == dtype and address % size == 0 and all(step >= 0 and step % size == 0 for step in array.strides):
        return array
    return array.astype(dtype)


def run_on_numpy(
    job: Job, given: dict[str, object], options: dict[str, Any], cause: str, check_finite: bool, spares: Sequence[str]
) -> tuple[Array, ...]:
    """`spares` names the arguments that may be overwritten."""
    arrays = [*map(on_host, given, given.values())]
    dtype = _numpy_dtype(*[array.dtype for array in arrays])
    for place, name in enumerate(given):
        array = arrays[place]
        if check_finite and np.count_nonzero(np.isfinite(array)) != array.size:  # which is quicker than `all`
            raise not_finite(name)
        flags = array.flags
        if not (array.dtype is dtype and flags.forc and flags.aligned and dtype.kind == "f"):
            arrays[place] = _shareable(array, dtype, array.ctypes.data)
    library = Library(_unshared(dict(zip(given, arrays, strict=True)), spares)) if spares else _NUMPY
    results, info = job(library, *arrays, **options)
    if info is not None and np.count_nonzero(info):
        raise_failure(info, cause)
    return results


def run_on_cupy(job: Job, given: dict[str, Any], options: dict[str, Any], cause: str) -> tuple[Array, ...]:
    """On the device of the first of CuPy's arrays."""
    import cupy

    library = Library()
    library.xp = cupy
    with next(value.device for value in given.values() if isinstance(value, cupy.ndarray)):
        arrays = [
            value if isinstance(value, cupy.ndarray) else cupy.asarray(joining(name, value))
            for name, value in given.items()
        ]
        dtype = _numpy_dtype(*[array.dtype for array in arrays])
        results, info = job(library, *[_shareable(array, dtype, array.data.ptr) for array in arrays], **options)
        if info is not None and info.any():
            raise_failure(info.get(), cause)
    return results
