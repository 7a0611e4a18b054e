"""Runs the operations on PyTorch's tensors, under autograd, `torch.func` and `torch.compile`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch.autograd import forward_ad

from weft._torch import is_recording
from weft.linalg import _jobs, _operations
from weft.linalg._forms import Array, Form
from weft.linalg._libraries import Job, Library, common_dtype, joining, not_finite, raise_failure
from weft.linalg._operations import Arrays, Operation

_Context = Any


def _allocated(operation: Operation, inputs: Arrays) -> list[torch.Tensor]:
    first = inputs[0]
    return [
        first.new_empty(
            shape, dtype=None if kind == "scalar" else torch.int64 if kind == "index" else first.dtype.to_real()
        )
        for shape, kind in operation.outputs(inputs)
    ]


def _computed(operation: Operation, inputs: Arrays) -> list[torch.Tensor]:
    outputs = _allocated(operation, inputs)
    operation.compute(inputs, outputs)
    return outputs


def _spelt(operation: Operation) -> str:
    """A compiled graph outlives the process, so it holds an operation as text."""
    storage, meaning, *numbers = (*operation.form, operation.adjoint)
    return " ".join([type(operation).__name__, str(storage), str(meaning), *(str(int(each)) for each in numbers)])


@cache
def _parsed(text: str) -> Operation:
    words: list[Any] = text.split()
    lower, kl, ku, adjoint = map(int, words[3:])
    operation: Operation = getattr(_operations, words[0])(Form(words[1], words[2], bool(lower), kl, ku), bool(adjoint))
    return operation


def _kernel(operation: str, inputs: Arrays) -> list[torch.Tensor]:
    return _computed(_parsed(operation), [tensor.detach() for tensor in inputs])


# Not `custom_op`, with which an exported graph would silently give a tangent of 0.
torch.library.define("weft::linalg", "(str operation, Tensor[] inputs) -> Tensor[]", tags=torch.Tag.pt2_compliant_tag)
torch.library.impl("weft::linalg", "default", _kernel)
torch.library.impl(
    "weft::linalg", "Autograd", lambda operation, inputs: list(_EAGER.apply(_parsed(operation), *inputs))
)
torch.library.register_fake("weft::linalg", lambda operation, inputs: _allocated(_parsed(operation), inputs))


class _Apply(torch.autograd.Function):
    """`torch.func` takes this, and not an operator alone."""

    @staticmethod
    def forward(operation: Operation, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        with torch._C._AutoDispatchBelowAutograd():
            return tuple(torch.ops.weft.linalg.default(_spelt(operation), list(inputs)))

    @staticmethod
    def setup_context(ctx: _Context, inputs: Arrays, output: Arrays) -> None:
        ctx.operation, ctx.outputs = inputs[0], len(output)
        kept = ctx.operation.kept(inputs[1:], output)
        ctx.save_for_backward(*kept)
        ctx.save_for_forward(*kept)
        ctx.set_materialize_grads(False)
        ctx.zeros = [(tensor.shape, tensor.dtype) for tensor in output[: ctx.operation.results]]

    @staticmethod
    def backward(ctx: _Context, *gradients: Array) -> tuple[Array, ...]:
        gradients = gradients[: ctx.operation.results]
        if all(gradient is None for gradient in gradients):
            return (None,) * len(ctx.needs_input_grad)
        return None, *ctx.operation.backward(_EAGER, ctx.saved_tensors, gradients, ctx.needs_input_grad[1:])

    @staticmethod
    def jvp(ctx: _Context, _: None, *tangents: Array) -> tuple[Array, ...]:
        # PyTorch turns forward mode off here, for the outer levels too, which would then get zeros.
        with forward_ad._set_fwd_grad_enabled(True):
            kept = [forward_ad.unpack_dual(tensor, level=0).primal for tensor in ctx.saved_tensors]
            results = ctx.operation.forward(_EAGER, kept, tangents)
        filled = [
            results[0].new_zeros(shape, dtype=dtype) if result is None else result
            for result, (shape, dtype) in zip(results, ctx.zeros, strict=True)
        ]
        return *filled, *[None] * (ctx.outputs - len(filled))

    @staticmethod
    def vmap(_: object, axes: Sequence[int | None], operation: Operation, *inputs: Array) -> tuple[Arrays, Arrays]:
        moved = [each if axis is None else each.movedim(axis, 0) for each, axis in zip(inputs, axes[1:], strict=True)]
        outputs, are_mapped = operation.mapped(_EAGER, moved, [axis is not None for axis in axes[1:]])
        return tuple(outputs), tuple(0 if is_mapped else None for is_mapped in are_mapped)


class _RequireSuccess(torch.autograd.Function):
    """Reaches the values under `torch.func`."""

    @staticmethod
    def forward(info: torch.Tensor, cause: str) -> None:
        if info.any():
            raise_failure(np.array(info.tolist()), cause)

    @staticmethod
    def setup_context(ctx: _Context, inputs: Arrays, output: None) -> None:
        pass

    @staticmethod
    def vmap(_: object, axes: Sequence[int], info: torch.Tensor, cause: str) -> tuple[None, None]:
        return _RequireSuccess.apply(info.movedim(axes[0], 0), cause), None


class _Torch(Library):
    xp = torch

    def apply(self, operation: Operation, *inputs: Array, spare: Array = None) -> Arrays:
        if self.is_plain(*inputs):  # which spares a small call most of its time
            return _computed(operation, [each.detach() if each.requires_grad else each for each in inputs])
        outputs: Arrays = _Apply.apply(operation, *inputs)
        return outputs

    def is_plain(self, *arrays: Array) -> bool:
        if self.masks or _is_transformed() or forward_ad._current_level >= 0 or torch._C._len_torch_dispatch_stack():
            return False
        records = torch.is_grad_enabled()
        for each in arrays:
            if type(each) is not torch.Tensor or (records and each.requires_grad):
                return False
            if each.is_conj() or each.is_neg() or each._is_zerotensor():  # which the dispatcher resolves
                return False
        return True

    def constant(self, array: Array) -> Array:
        return array.detach()

    def conj(self, array: Array) -> Array:
        return array.conj().resolve_conj()


class _Traced(_Torch):
    masks = True


_EAGER: Library = _Torch()
_TRACED: Library = _Traced()
_is_transformed = torch._C._are_functorch_transforms_active


@cache
def _common_dtype(*dtypes: torch.dtype) -> torch.dtype:
    return getattr(torch, common_dtype(*[str(dtype).removeprefix("torch.") for dtype in dtypes]))


def _converted(tensors: Arrays) -> Arrays:
    dtype = _common_dtype(*[tensor.dtype for tensor in tensors])
    return [tensor if tensor.dtype is dtype else tensor.to(dtype) for tensor in tensors]


def _traced(job: str, *tensors: torch.Tensor, **options: object) -> tuple[Array, ...]:
    """Dynamo takes this as one call, and AOTAutograd traces through it."""
    function: Job = getattr(_jobs, job)
    return function(_TRACED, *_converted(tensors), **options)[0]


torch.compiler.allow_in_graph(_traced)


def run(job: Job, given: dict[str, Any], options: dict[str, Any], cause: str, check_finite: bool) -> tuple[Array, ...]:
    """On the device of the first tensor."""
    lead, device = next((name, value.device) for name, value in given.items() if isinstance(value, torch.Tensor))
    is_compiling = torch.compiler.is_compiling()
    tensors = []
    for name, value in given.items():
        if not isinstance(value, torch.Tensor):
            tensors.append(torch.as_tensor(np.asarray(value) if is_compiling else joining(name, value), device=device))
        elif value.device == device:
            tensors.append(value)
        else:
            raise ValueError(f"{name} must be on {device}, as {lead} is, not on {value.device}")
    if is_compiling or is_recording(torch):
        return _traced(job.__name__, *tensors, **options)
    if check_finite and device.type == "cpu" and not _is_transformed():
        for name, tensor in zip(given, tensors, strict=True):
            if not tensor.isfinite().all():
                raise not_finite(name)
    results, info = job(_EAGER, *_converted(tensors), **options)
    if info is not None:
        (_RequireSuccess.apply if _is_transformed() else _RequireSuccess.forward)(info, cause)
    return results
