"""Takes arrays from their libraries by DLPack, and finds the stream that a call runs on."""

import sys
from functools import cache
from typing import Any, Protocol, TypeVar


class Array(Protocol):
    """An array of NumPy, PyTorch, CuPy, JAX or any other library that has DLPack."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


Output = TypeVar("Output", bound=Array)
OtherOutput = TypeVar("OtherOutput", bound=Array)

# DLPack's numbers. Pinned memory counts as the host's, and managed memory as the GPU's.
_ON_HOST = (1, 3)
_ON_GPU = (2, 13)
_NO_WAIT = -1
_DEFAULT_STREAM = 1


@cache
def _library_of(kind: type) -> str:
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    return next((name for name in ("numpy", "torch", "cupy", "jaxlib") if name in packages), "")


def _gpu_of(name: str, array: Any, library: str) -> int | None:  # noqa: ANN401
    if library == "torch" and (array.is_cpu or array.is_cuda):  # PyTorch's side of the protocol takes microseconds
        return None if array.is_cpu else int(array.get_device())
    try:
        kind, number = array.__dlpack_device__()
    except AttributeError:
        raise TypeError(f"{name} must be an array that has DLPack, not {type(array).__name__}") from None
    except (BufferError, ValueError) as fault:
        raise ValueError(f"{name} must be on the host or on one NVIDIA GPU: {fault}") from None
    if kind in _ON_HOST:
        return None
    if kind in _ON_GPU:
        return int(number)
    raise ValueError(f"{name} must be on the host or on an NVIDIA GPU, not on DLPack's device {kind}")


def _place(gpu: int | None) -> str:
    return "the host" if gpu is None else f"GPU {gpu}"


def _current_stream(library: str, gpu: int) -> int | None:
    if library == "torch":
        return int(sys.modules["torch"].cuda.current_stream(gpu).cuda_stream)
    if library == "cupy":
        return int(sys.modules["cupy"].cuda.get_current_stream(gpu).ptr)
    return None


def _export(name: str, array: Any, library: str, writes: bool, stream: int | None) -> object:  # noqa: ANN401
    if library == "numpy":
        return array
    if writes and library == "jaxlib":
        raise TypeError(f"{name} is an output, and an array of JAX cannot be written")
    if library == "torch" and array.is_neg():  # which DLPack would drop
        raise ValueError(f"{name} is negated lazily; call resolve_neg() first")
    try:
        if library == "torch" and stream in (None, _NO_WAIT) and not (array.requires_grad or array.is_conj()):
            return sys.modules["torch"].to_dlpack(array)
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # the protocol's way to meet a library from before its versions
            return array.__dlpack__(stream=stream)
    except (BufferError, RuntimeError) as fault:
        raise ValueError(f"{name} cannot be shared: {fault}") from None


def share(operands: list[tuple[str, Array, bool]], stream: object) -> tuple[list[object], int | None, int, bool]:
    """Takes each array with its name and whether it is written, and the caller's `cuda_stream`.

    Returns what to import for each, the GPU, the stream, and whether the arrays must be held until the work ends.
    """
    libraries = [_library_of(array.__class__) for _, array, _ in operands]
    gpus = [_gpu_of(name, array, library) for (name, array, _), library in zip(operands, libraries, strict=True)]
    lead = next((place for place, (_, _, writes) in enumerate(operands) if writes), 0)
    gpu = gpus[lead]
    for (name, _, _), other in zip(operands, gpus, strict=True):
        if other != gpu:
            raise ValueError(f"{name} must be on {_place(gpu)}, as {operands[lead][0]} is, not on {_place(other)}")

    waits: dict[str, int | None] = dict.fromkeys(libraries)
    handle = 0
    if gpu is not None:
        current = {library: _current_stream(library, gpu) for library in waits}
        chosen = (current[libraries[lead]] or 0) if stream is None else stream
        if not isinstance(chosen, int) or not 0 <= chosen < 2**64:
            raise TypeError(f"cuda_stream must be a stream's handle, such as `stream.cuda_stream`, not {stream!r}")
        handle = chosen
        waits = {library: _NO_WAIT if own == handle else handle or _DEFAULT_STREAM for library, own in current.items()}
    elif stream is not None:
        raise ValueError(f"cuda_stream is given, but {operands[lead][0]} is on the host")

    shared = [
        _export(name, array, library, writes, waits[library])
        for (name, array, writes), library in zip(operands, libraries, strict=True)
    ]
    return shared, gpu, handle, gpu is not None and set(waits.values()) != {_NO_WAIT}
