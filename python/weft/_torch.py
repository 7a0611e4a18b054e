"""What PyTorch keeps beside a tensor's memory. DLPack carries none of it, so a call would silently leave it out."""

import sys
from typing import Any


def _is_recording(torch: Any) -> bool:  # noqa: ANN401
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")  # which `make_fx` has imported
    return bool(torch.jit.is_tracing()) or (proxies is not None and proxies.get_proxy_mode() is not None)


def _span(tensor: Any) -> int:  # noqa: ANN401
    if tensor.is_contiguous():
        return int(tensor.numel())
    return 1 + int(sum((extent - 1) * stride for extent, stride in zip(tensor.shape, tensor.stride(), strict=True)))


def _obstacle(tensor: Any) -> str | None:  # noqa: ANN401
    torch = sys.modules["torch"]
    if tensor.requires_grad:
        return "it requires a gradient, and weft has none; call detach() first"
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        return f"a {type(tensor).__name__} has no plain memory of its own"
    if _is_recording(torch):
        return "PyTorch is tracing, and would leave the call out"
    if torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        return "it carries a tangent, and weft has no derivatives"
    try:
        needed = (tensor.storage_offset() + _span(tensor)) * tensor.element_size() if tensor.numel() else 0
        held = tensor.untyped_storage().nbytes()
    except RuntimeError as fault:  # a sparse or nested one, or one inside a transformation of torch.func
        return f"it has no plain memory: {fault}"
    return f"it needs {needed} bytes, and its storage has {held}" if held < needed else None


def require_plain(name: str, tensor: Any) -> None:  # noqa: ANN401
    """For an array or a scalar."""
    if obstacle := _obstacle(tensor):
        raise ValueError(f"{name} cannot be shared: {obstacle}")


def export(name: str, tensor: Any) -> object:  # noqa: ANN401
    """A capsule, without any ordering of streams."""
    if tensor.is_neg():
        raise ValueError(f"{name} is negated lazily; call resolve_neg() first")
    if tensor.is_conj():
        raise ValueError(f"{name} cannot be shared: it is conjugated lazily; call resolve_conj() first")
    return sys.modules["torch"].to_dlpack(tensor)


def mark_as_written(tensor: Any) -> None:  # noqa: ANN401
    """So that autograd refuses a backward pass that has saved the old values, as after its own calls in place."""
    if not tensor.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(tensor)
