"""What PyTorch keeps beside a tensor's memory. DLPack carries none of it, so a call would silently leave it out."""

import sys
from collections.abc import Sequence
from typing import Any


def is_recording(torch: Any) -> bool:  # noqa: ANN401
    """Whether `torch.jit.trace` or `make_fx` is at work."""
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")  # which `make_fx` has imported
    return bool(torch._C._is_tracing()) or (proxies is not None and proxies.get_proxy_mode() is not None)


def _end(tensor: Any) -> int:  # noqa: ANN401
    """Of its bytes in its storage."""
    if (size := tensor.nbytes) and not tensor.is_contiguous():
        steps = sum((extent - 1) * stride for extent, stride in zip(tensor.shape, tensor.stride(), strict=True))
        size = (1 + steps) * tensor.itemsize
    return int(size and size + tensor.storage_offset() * tensor.itemsize)


def _obstacle(torch: Any, tensor: Any) -> str | None:  # noqa: ANN401
    if tensor.requires_grad:
        return "it requires a gradient, which only weft.linalg has; call detach() first"
    if type(tensor) is not torch.Tensor and type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        return f"a {type(tensor).__name__} has no plain memory of its own"
    forward = torch.autograd.forward_ad
    if (
        forward._current_level >= 0
        and torch._C._is_fwd_grad_enabled()
        and forward.unpack_dual(tensor).tangent is not None
    ):
        return "it carries a tangent, and only weft.linalg has derivatives"
    try:
        needed, held = _end(tensor), tensor.untyped_storage().nbytes()
    except RuntimeError as fault:  # a sparse or nested one, or one inside a transformation of torch.func
        return f"it has no plain memory: {fault}"
    return f"it needs {needed} bytes, and its storage has {held}" if held < needed else None


def require_plain(operands: Sequence[tuple[str, Any, bool]]) -> None:
    """For arrays or scalars, each with its name."""
    torch = sys.modules["torch"]
    tracing = "PyTorch is tracing, and would leave the call out" if is_recording(torch) else None
    for name, tensor, _ in operands:
        if obstacle := tracing or _obstacle(torch, tensor):
            raise ValueError(f"{name} cannot be shared: {obstacle}")


def export(name: str, tensor: Any, writes: bool) -> object:  # noqa: ANN401
    """A capsule, without any ordering of streams."""
    torch = sys.modules["torch"]
    if tensor.is_neg():
        raise ValueError(f"{name} is negated lazily; call resolve_neg() first")
    if tensor.is_conj():
        raise ValueError(f"{name} cannot be shared: it is conjugated lazily; call resolve_conj() first")
    try:
        capsule = torch.to_dlpack(tensor)
    except (BufferError, RuntimeError) as fault:
        raise ValueError(f"{name} cannot be shared: {fault}") from None
    if writes and not tensor.is_inference():  # autograd then refuses a backward pass that needs the old values
        torch.autograd.graph.increment_version(tensor)
    return capsule


def current_stream(gpu: int) -> int:
    """`torch.cuda.current_stream` would make an object, which takes longer than the rest of a small call."""
    return int(sys.modules["torch"]._C._cuda_getCurrentRawStream(gpu))
