"""Runs the operations on JAX's arrays, under each of its transformations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from weft.linalg._forms import Array
from weft.linalg._libraries import Job, Library, Outcome, common_dtype, joining, not_finite, raise_failure
from weft.linalg._operations import Arrays, Operation

_Axes = Sequence[int | None]
_Context = Any


class _Jax(Library):
    xp = jnp

    def apply(self, operation: Operation, *inputs: Array, spare: Array = None) -> Arrays:
        outputs: Arrays = _operation_p.bind(*inputs, operation=operation)
        return outputs

    def is_plain(self, *arrays: Array) -> bool:
        return not self.masks

    def constant(self, array: Array) -> Array:
        return jax.lax.stop_gradient(array)


class _Traced(_Jax):
    masks = True


_CONCRETE, _TRACED = _Jax(), _Traced()


@dataclass
class _Buffer:
    """One of XLA's, which weft may write. The call runs on XLA's stream, and so waits for nothing."""

    buffer: Any

    def __dlpack_device__(self) -> object:
        return self.buffer.__dlpack_device__()

    def __dlpack__(self, **_: object) -> object:
        return self.buffer.__dlpack__()


def _outputs(operation: Operation, inputs: Arrays, index: type) -> list[tuple[tuple[int, ...], Any]]:
    dtype = np.dtype(inputs[0].dtype)
    dtypes = {"scalar": dtype, "real": np.dtype(dtype.char.lower()), "index": np.dtype(index)}
    return [(shape, dtypes[kind]) for shape, kind in operation.outputs(inputs)]


def _lowered(*inputs: Array, operation: Operation, is_on_gpu: bool) -> Arrays:
    def compute(context: _Context, outputs: Arrays, *given: Array) -> None:
        operation.compute([*map(_Buffer, given)], [*map(_Buffer, outputs)], context.stream if is_on_gpu else None)

    # weft's indices have 64 bits, which JAX may have turned off outside.
    with jax.enable_x64(True):
        wanted = [jax.ShapeDtypeStruct(*output) for output in _outputs(operation, inputs, np.int64)]
        wide = [each.astype(np.int64) if each.dtype.kind == "i" else each for each in inputs]
        outputs = buffer_callback(compute, wanted)(*wide)
        return [each.astype(np.int32) if each.dtype.kind == "i" else each for each in outputs]


def _abstract(*inputs: Array, operation: Operation) -> Arrays:
    return [jax.core.ShapedArray(*output) for output in _outputs(operation, inputs, np.int32)]


@partial(jax.jit, static_argnames="operation")
def _jitted(*inputs: Array, operation: Operation) -> Arrays:
    return _TRACED.apply(operation, *inputs)


def _evaluated(*inputs: Array, operation: Operation) -> Arrays:
    with jax.disable_jit(False):
        outputs: Arrays = _jitted(*inputs, operation=operation)
    return outputs


def _mapped(inputs: Arrays, axes: _Axes, *, operation: Operation) -> tuple[Arrays, _Axes]:
    moved = [each if axis is None else jnp.moveaxis(each, axis, 0) for each, axis in zip(inputs, axes, strict=True)]
    outputs, are_mapped = operation.mapped(_TRACED, moved, [axis is not None for axis in axes])
    return outputs, [0 if is_mapped else None for is_mapped in are_mapped]


def _spread(values: Arrays, are_given: Sequence[bool], others: Arrays) -> Arrays:
    """`others`, with the values in the places that are given."""
    remaining = iter(values)
    return [next(remaining) if is_given else other for is_given, other in zip(are_given, others, strict=True)]


def _chosen(values: Arrays, are_given: Sequence[bool]) -> list[Array]:
    return [value for value, is_given in zip(values, are_given, strict=True) if is_given]


def _zero_like(array: Array) -> Array:
    return ad.Zero(jax.typeof(array).to_tangent_aval())


def _jvp(inputs: Arrays, tangents: Arrays, *, operation: Operation) -> tuple[Arrays, Arrays]:
    outputs = _TRACED.apply(operation, *inputs)
    are_given = [type(tangent) is not ad.Zero for tangent in tangents]
    if not any(are_given):
        return outputs, [*map(_zero_like, outputs)]
    results = [(each.shape, each.dtype) for each in outputs[: operation.results]]
    shapes = [(each.shape, each.dtype) for each in _chosen(inputs, are_given)]

    def filled(derivatives: Arrays, like: Arrays) -> Arrays:
        return [jnp.zeros(*kind) if each is None else each for each, kind in zip(derivatives, like, strict=True)]

    def forward(kept: Arrays, given: Arrays) -> Arrays:
        return filled(operation.forward(_TRACED, kept, _spread(given, are_given, [None] * len(are_given))), results)

    def backward(kept: Arrays, cotangents: Arrays) -> Arrays:  # JAX's transpose is the conjugate of the adjoint
        gradients = [None if each is None else _TRACED.conj(each) for each in cotangents]
        adjoints = _chosen(operation.backward(_TRACED, kept, gradients, are_given), are_given)
        return [*map(_TRACED.conj, filled(adjoints, shapes))]

    kept = operation.kept(inputs, outputs)
    linear = _linear_p.bind(*kept, *_chosen(tangents, are_given), rule=_Rule(forward, backward, len(kept)))
    return outputs, [*linear, *map(_zero_like, outputs[operation.results :])]


_operation_p = Primitive("weft_linalg")
_operation_p.multiple_results = True
_operation_p.def_impl(_evaluated)
_operation_p.def_abstract_eval(_abstract)
mlir.register_lowering(_operation_p, mlir.lower_fun(partial(_lowered, is_on_gpu=False)), platform="cpu")
mlir.register_lowering(_operation_p, mlir.lower_fun(partial(_lowered, is_on_gpu=True)), platform="cuda")
batching.primitive_batchers[_operation_p] = _mapped
ad.primitive_jvps[_operation_p] = _jvp


@dataclass(frozen=True)
class _Rule:
    """A linear function and its transpose, which both take `kept` other arrays first. JAX's own cannot be mapped."""

    forward: Callable[[Arrays, Arrays], Arrays]
    backward: Callable[[Arrays, Arrays], Arrays]
    kept: int


def _linear(*arrays: Array, rule: _Rule) -> Arrays:
    return rule.forward(arrays[: rule.kept], arrays[rule.kept :])


def _linear_abstract(*arrays: Array, rule: _Rule) -> Arrays:
    shapes = [jax.ShapeDtypeStruct(each.shape, each.dtype) for each in arrays]
    return [
        jax.core.ShapedArray(each.shape, each.dtype) for each in jax.eval_shape(partial(_linear, rule=rule), *shapes)
    ]


def _linear_transposed(cotangents: Arrays, *arrays: Array, rule: _Rule) -> Arrays:
    given = [None if type(each) is ad.Zero else each for each in cotangents]
    if all(each is None for each in given):
        return [None] * len(arrays)
    results = [*[None] * rule.kept, *rule.backward(arrays[: rule.kept], given)]
    return [result if ad.is_undefined_primal(array) else None for result, array in zip(results, arrays, strict=True)]


def _linear_mapped(arrays: Arrays, axes: _Axes, *, rule: _Rule) -> tuple[Arrays, _Axes]:
    size = next(each.shape[axis] for each, axis in zip(arrays, axes, strict=True) if axis is not None)
    given = [
        jnp.broadcast_to(each, (size, *each.shape)) if axis is None else jnp.moveaxis(each, axis, 0)
        for each, axis in zip(arrays[rule.kept :], axes[rule.kept :], strict=True)
    ]

    def mapped(function: Callable[[Arrays, Arrays], Arrays]) -> Callable[[Arrays, Arrays], Arrays]:
        return lambda kept, linear: jax.vmap(function, (list(axes[: rule.kept]), 0))(list(kept), linear)

    outputs = _linear_p.bind(
        *arrays[: rule.kept], *given, rule=_Rule(mapped(rule.forward), mapped(rule.backward), rule.kept)
    )
    return outputs, [0] * len(outputs)


def _linear_jvp(arrays: Arrays, tangents: Arrays, *, rule: _Rule) -> tuple[Arrays, Arrays]:
    are_given = [type(tangent) is not ad.Zero for tangent in tangents]

    def of_given(*given: Array) -> Arrays:
        return _linear(*_spread(given, are_given, arrays), rule=rule)

    _, derivatives = jax.jvp(of_given, _chosen(arrays, are_given), _chosen(tangents, are_given))
    return _linear_p.bind(*arrays, rule=rule), derivatives


_linear_p = Primitive("weft_linalg_tangent")
_linear_p.multiple_results = True
_linear_p.def_impl(_linear)
_linear_p.def_abstract_eval(_linear_abstract)
mlir.register_lowering(_linear_p, mlir.lower_fun(_linear))
batching.primitive_batchers[_linear_p] = _linear_mapped
ad.primitive_jvps[_linear_p] = _linear_jvp
ad.primitive_transposes[_linear_p] = _linear_transposed


def _run_job(job: Job, library: Library, options: tuple[tuple[str, object], ...], *arrays: Array) -> Outcome:
    dtype = jax.dtypes.canonicalize_dtype(common_dtype(*[array.dtype.name for array in arrays]))
    return job(library, *[array.astype(dtype) for array in arrays], **dict(options))


_run_jitted: Job = jax.jit(_run_job, static_argnums=(0, 1, 2))


def run(job: Job, given: dict[str, Any], options: dict[str, Any], cause: str, check_finite: bool) -> tuple[Array, ...]:
    """Under `jit` the arguments may all be concrete, and yet the results are traced."""
    arrays = [value if isinstance(value, jax.Array) else joining(name, value) for name, value in given.items()]
    frozen = tuple(options.items())
    if not any(isinstance(array, jax.core.Tracer) for array in arrays):
        results, info = _run_jitted(job, _CONCRETE, frozen, *arrays)
        if not isinstance(results[0], jax.core.Tracer):
            if check_finite and all(device.platform == "cpu" for device in results[0].devices()):
                for name, array in zip(given, arrays, strict=True):
                    if not np.isfinite(array).all():
                        raise not_finite(name)
            if info is not None and np.any(info):
                raise_failure(np.asarray(info), cause)
            return results
    return _run_jitted(job, _TRACED, frozen, *arrays)[0]
