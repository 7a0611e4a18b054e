"""Takes arrays from their libraries by DLPack, and finds the stream that a call runs on."""

import sys
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeVar

from weft import _torch
from weft._native import is_capturing as _is_capturing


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


class Shared(NamedTuple):
    """What the compiled side needs for a call."""

    arrays: list[object]
    """An array of NumPy, or a capsule, for each operand."""
    gpu: int | None = None
    stream: int = 0
    other_streams: tuple[int, ...] = ()
    """The current ones of the arrays' libraries, where the call runs on another."""
    must_be_held: bool = False
    """Whether a library might use an array's memory again before the call's stream has done with it."""


@cache
def library_of(kind: type) -> str:
    """The package of an array's type, or "" for one that weft does not know."""
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    return next((name for name in ("numpy", "torch", "cupy", "jaxlib") if name in packages), "")


def require_plain(name: str, value: Any) -> None:  # noqa: ANN401
    """Refuses an array or a scalar whose meaning is more than its memory."""
    library = library_of(value.__class__)
    if library == "torch":
        _torch.require_plain([(name, value, False)])
    elif library == "numpy" and hasattr(value.__class__, "mask"):
        raise ValueError(f"{name} is masked, and weft would read the masked elements; call filled() first")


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
        return _torch.current_stream(gpu)
    if library == "cupy":
        return int(sys.modules["cupy"].cuda.get_current_stream(gpu).ptr)
    return None


def _export(name: str, array: Any, library: str, writes: bool, stream: int | None) -> object:  # noqa: ANN401
    if library == "numpy":
        return array
    if library == "torch":
        return _torch.export(name, array, writes)
    if writes and library == "jaxlib":
        raise TypeError(f"{name} is an output, and an array of JAX cannot be written")
    try:
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # the protocol's way to meet a library from before its versions
            return array.__dlpack__(stream=stream)
    except (BufferError, RuntimeError) as fault:
        raise ValueError(f"{name} cannot be shared: {fault}") from None


def _choose_stream(given: object, lead: int | None, known: set[int]) -> int:
    if given is None:
        # Work that one library captures must not run outside its graph.
        capturing = [stream for stream in known if _is_capturing(stream)] if known != {lead} else []
        return capturing[0] if capturing and lead not in capturing else lead or 0
    if not isinstance(given, int) or not 0 <= given < 2**64:
        raise TypeError(f"cuda_stream must be a stream's handle, such as `stream.cuda_stream`, not {given!r}")
    return given


def _stream_to_wait(library: str, current: int | None, stream: int) -> int | None:
    """DLPack's argument. weft orders the streams that it knows by itself, and a graph can wait for nothing outside."""
    if current is not None:
        return _NO_WAIT
    if _is_capturing(stream):
        return None if library == "jaxlib" else _NO_WAIT  # JAX then waits on the host, and knows no -1
    return stream or _DEFAULT_STREAM


def _share_tensors(operands: list[tuple[str, Any, bool]]) -> Shared | None:
    """The short way, for PyTorch's tensors on one device. They have one stream, and so nothing waits."""
    name, first, _ = operands[0]
    if library_of(first.__class__) != "torch":
        return None
    device = first.device
    for _, array, _ in operands[1:]:
        if library_of(array.__class__) != "torch" or array.device != device:
            return None
    _torch.require_plain(operands)
    gpu = _gpu_of(name, first, "torch")
    capsules = [_torch.export(*operand) for operand in operands]
    return Shared(capsules) if gpu is None else Shared(capsules, gpu, _torch.current_stream(gpu))


def share(operands: list[tuple[str, Array, bool]], stream: object) -> Shared:
    """Takes each array with its name and whether it is written, and the caller's `cuda_stream`."""
    if stream is None and (shared := _share_tensors(operands)):
        return shared
    for name, array, _ in operands:
        require_plain(name, array)
    libraries = [library_of(array.__class__) for _, array, _ in operands]
    gpus = [_gpu_of(name, array, library) for (name, array, _), library in zip(operands, libraries, strict=True)]
    lead = next((place for place, (_, _, writes) in enumerate(operands) if writes), 0)
    gpu = gpus[lead]
    for (name, _, _), other in zip(operands, gpus, strict=True):
        if other != gpu:
            raise ValueError(f"{name} must be on {_place(gpu)}, as {operands[lead][0]} is, not on {_place(other)}")

    waits: dict[str, int | None] = dict.fromkeys(libraries)
    if gpu is not None:
        current = {library: _current_stream(library, gpu) for library in waits}
        known = {own for own in current.values() if own is not None}
        chosen = _choose_stream(stream, current[libraries[lead]], known)
        waits = {library: _stream_to_wait(library, own, chosen) for library, own in current.items()}
        shared = Shared([], gpu, chosen, tuple(known - {chosen}), set(current.values()) != {chosen})
    elif stream is None:
        shared = Shared([])
    else:
        raise ValueError(f"cuda_stream is given, but {operands[lead][0]} is on the host")

    for (name, array, writes), library in zip(operands, libraries, strict=True):
        shared.arrays.append(_export(name, array, library, writes, waits[library]))
    return shared
