"""The compiled operations, each with its rules of differentiation and of mapping, for all libraries.

The first axis of each array counts the members, and vectors are the columns of a matrix. A derivative of None is zero.
`backward` is the adjoint of `forward` under the real inner product. Both are made of operations, and so have
derivatives of their own.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, ClassVar, Literal

from weft._native import weft_linalg as native
from weft.linalg._forms import Array, Form, Shape

if TYPE_CHECKING:
    from weft.linalg._libraries import Library

Arrays = Sequence[Array]
Output = tuple[Shape, Literal["scalar", "real", "index"]]


@lru_cache(1024)
def _routine(name: str, form: Form, adjoint: bool) -> Callable[..., object]:
    letters = {"storage": form.storage[0].upper(), "meaning": form.meaning[0].upper()}
    uplo, op = "L" if form.lower else "U", "C" if adjoint else "N"
    return partial(getattr(native, name), **letters, uplo=uplo, ku=form.ku, op=op)


def _sum(*terms: Array) -> Array:
    first, *others = (term for term in terms if term is not None)
    return sum(others, first)


@dataclass(unsafe_hash=True)  # a frozen one takes longer to make
class Operation:
    """By default it has one output like its first input, and no derivative."""

    form: Form
    adjoint: bool = False
    routine: ClassVar[str]
    results: ClassVar[int] = 1
    """How many of the first outputs have derivatives."""

    def outputs(self, inputs: Arrays) -> list[Output]:
        return [(inputs[0].shape, "scalar")]

    def compute(self, inputs: Arrays, outputs: Arrays, stream: int | None = None) -> None:
        _routine(self.routine, self.form, self.adjoint)(*inputs, *outputs, cuda_stream=stream)

    def kept(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        """What the rules need. An operation without rules keeps nothing."""
        return ()

    def forward(self, library: "Library", kept: Arrays, tangents: Arrays) -> Arrays:
        raise NotImplementedError("weft.linalg has no second derivative of a factor or of a log-determinant")

    def backward(self, library: "Library", kept: Arrays, gradients: Arrays, wanted: Sequence[bool]) -> Arrays:
        return Operation.forward(self, library, kept, gradients)

    def mapped(self, library: "Library", inputs: Arrays, are_mapped: Sequence[bool]) -> tuple[Arrays, list[bool]]:
        """The outputs, and which have the new first axis that the mapped inputs have."""
        lead = tuple(inputs[are_mapped.index(True)].shape[:2])
        own = [tuple(array.shape[2 if is_mapped else 1 :]) for array, is_mapped in zip(inputs, are_mapped, strict=True)]
        members = [
            library.xp.broadcast_to(array, lead + shape).reshape(math.prod(lead), *shape)
            for array, shape in zip(inputs, own, strict=True)
        ]
        outputs = [output.reshape(*lead, *output.shape[1:]) for output in library.apply(self, *members)]
        return outputs, [True] * len(outputs)


class _Linear(Operation):
    def opposite(self) -> Operation:
        return self

    def forward(self, library: "Library", kept: Arrays, tangents: Arrays) -> Arrays:
        return library.apply(self, *tangents)

    def backward(self, library: "Library", kept: Arrays, gradients: Arrays, wanted: Sequence[bool]) -> Arrays:
        return library.apply(self.opposite(), *gradients)


class KeepRead(_Linear):
    """The elements that are read, times how often the matrix has them, and zeros."""

    routine = "keep_read"


class Pack(_Linear):
    routine = "pack"

    def outputs(self, inputs: Arrays) -> list[Output]:
        return [((inputs[0].shape[0], *self.form.shape(inputs[0].shape[-1])), "scalar")]

    def opposite(self) -> Operation:
        return Unpack(self.form)


class Unpack(_Linear):
    routine = "unpack"

    def outputs(self, inputs: Arrays) -> list[Output]:
        order = self.form.order(inputs[0].shape)
        return [((inputs[0].shape[0], order, order), "scalar")]

    def opposite(self) -> Operation:
        return Pack(self.form)


class Cholesky(Operation):
    """From a to its factor and `info`."""

    routine = "factor"

    def outputs(self, inputs: Arrays) -> list[Output]:
        return [(inputs[0].shape, "scalar"), (inputs[0].shape[:1], "index")]

    def kept(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        return outputs[:1]

    def forward(self, library: "Library", kept: Arrays, tangents: Arrays) -> Arrays:
        return library.apply(CholeskyDerivative(self.form), *kept, *tangents)

    def backward(self, library: "Library", kept: Arrays, gradients: Arrays, wanted: Sequence[bool]) -> Arrays:
        return library.apply(CholeskyDerivative(self.form, adjoint=True), *kept, *gradients)


class CholeskyDerivative(Operation):
    routine = "factor_derivative"


class Lu(Operation):
    """From a band to its LU, the pivots and `info`. The form is the LU's."""

    routine = "factor_lu"

    def outputs(self, inputs: Arrays) -> list[Output]:
        members, _, order = inputs[0].shape
        return [((members, *self.form.shape(order)), "scalar"), ((members, order), "index"), ((members,), "index")]


def form_of_lu(form: Form) -> Form:
    """Pivoting widens U."""
    return form._replace(ku=form.kl + form.ku)


class Invert(Operation):
    """From a and its factor to the stored elements of the inverse. a is there so that a derivative cannot pass by."""

    def outputs(self, inputs: Arrays) -> list[Output]:
        return [(inputs[0].shape, "scalar"), (inputs[0].shape[:1], "index")]

    def compute(self, inputs: Arrays, outputs: Arrays, stream: int | None = None) -> None:
        _routine("invert", self.form, self.adjoint)(inputs[1], *outputs, cuda_stream=stream)


class _OnColumns(Operation):
    """Its second input and its first output are columns, and mapping only those makes more of them."""

    def outputs(self, inputs: Arrays) -> list[Output]:
        return [(inputs[1].shape, "scalar")]

    def mapped(self, library: "Library", inputs: Arrays, are_mapped: Sequence[bool]) -> tuple[Arrays, list[bool]]:
        if not are_mapped[1] or sum(are_mapped) > 1:
            return super().mapped(library, inputs, are_mapped)
        size, members, order, columns = inputs[1].shape
        wide = library.xp.moveaxis(inputs[1], 0, 2).reshape(members, order, size * columns)
        x, *others = library.apply(self, inputs[0], wide, *inputs[2:])
        x = library.xp.moveaxis(x.reshape(members, order, size, columns), 2, 0)
        return [x, *others], [True] + [False] * len(others)

    def _outer(self, library: "Library", y: Array, x: Array) -> Array:
        """The gradient of a, where y is that of op(A) x."""
        return library.apply(Outer(self.form), *((x, y) if self.adjoint else (y, x)))[0]


def _product(library: "Library", form: Form, adjoint: bool, a: Array, x: Array) -> Array:
    """With the part of op(A) that depends on a."""
    if a is None or x is None:
        return None
    if form.meaning == "unit":
        (a,), form = library.apply(KeepRead(form), a), form._replace(meaning="triangular")
    return library.apply(Multiply(form, adjoint), a, x)[0]


class Multiply(_OnColumns):
    """From a and x to op(A) x."""

    routine = "multiply"

    def kept(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        return inputs

    def forward(self, library: "Library", kept: Arrays, tangents: Arrays) -> Arrays:
        (a, x), (da, dx) = kept, tangents
        return [_sum(*(_product(library, self.form, self.adjoint, *pair) for pair in ((da, x), (a, dx))))]

    def backward(self, library: "Library", kept: Arrays, gradients: Arrays, wanted: Sequence[bool]) -> Arrays:
        (a, x), (y,) = kept, gradients
        of_x = _product(library, self.form, not self.adjoint, a, y) if wanted[1] else None
        return [self._outer(library, y, x) if wanted[0] else None, of_x]


class Outer(Operation):
    """From u and v to the gradient of u' A v with respect to a."""

    routine = "outer"

    def outputs(self, inputs: Arrays) -> list[Output]:
        members, order, _ = inputs[0].shape
        return [((members, *self.form.shape(order)), "scalar")]

    def kept(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        return inputs

    def forward(self, library: "Library", kept: Arrays, tangents: Arrays) -> Arrays:
        (u, v), (du, dv) = kept, tangents
        pairs = [(one, other) for one, other in ((du, v), (u, dv)) if one is not None and other is not None]
        return [_sum(*(library.apply(self, *pair)[0] for pair in pairs))]

    def backward(self, library: "Library", kept: Arrays, gradients: Arrays, wanted: Sequence[bool]) -> Arrays:
        (u, v), (a,) = kept, gradients
        of_u = _product(library, self.form, False, a, v) if wanted[0] else None
        return [of_u, _product(library, self.form, True, a, u) if wanted[1] else None]


class OuterPlus(Outer):
    """It also takes the gradient of a log-determinant and the inverse, and adds their share in the same pass."""

    routine = "outer_plus"
    forward = Operation.forward
    backward = Operation.backward


class Solve(_OnColumns):
    """From a, b and a's factors to the x with op(A) x = b. The factors are constants, and a takes their derivatives.

    A triangle and a tridiagonal have no factors. A tridiagonal also gives `info`.
    """

    @property
    def is_tridiagonal(self) -> bool:
        return self.form.meaning == "general" and self.form.kl == self.form.ku == 1

    def outputs(self, inputs: Arrays) -> list[Output]:
        return (
            [(inputs[1].shape, "scalar"), (inputs[1].shape[:1], "index")]
            if self.is_tridiagonal
            else [(inputs[1].shape, "scalar")]
        )

    def compute(self, inputs: Arrays, outputs: Arrays, stream: int | None = None) -> None:
        a, b, *factors = inputs
        if self.is_tridiagonal:
            _routine("solve_tridiagonal", self.form, self.adjoint)(a, b, *outputs, cuda_stream=stream)
        elif self.form.meaning == "general":
            _routine("solve_lu", form_of_lu(self.form), self.adjoint)(*factors, b, *outputs, cuda_stream=stream)
        else:
            _routine("substitute", self.form, self.adjoint)(*(factors or [a]), b, outputs[0], cuda_stream=stream)

    def kept(self, inputs: Arrays, outputs: Arrays) -> Arrays:
        return [inputs[0], outputs[0], *inputs[2:]]

    def forward(self, library: "Library", kept: Arrays, tangents: Arrays) -> Arrays:
        (a, x, *factors), (da, db, *_) = kept, tangents
        b = _sum(db, None if da is None else -_product(library, self.form, self.adjoint, da, x))
        return library.apply(Solve(self.form, self.adjoint), a, b, *factors)[:1]

    def backward(self, library: "Library", kept: Arrays, gradients: Arrays, wanted: Sequence[bool]) -> Arrays:
        a, x, *factors = kept
        of_b = library.apply(Solve(self.form, not self.adjoint), a, gradients[0], *factors)[0]
        return [self._outer(library, -of_b, x) if wanted[0] else None, of_b, *[None] * len(factors)]


class SolveLogdet(Solve):
    """It also gives log det A."""

    results = 2

    def outputs(self, inputs: Arrays) -> list[Output]:
        return [(inputs[1].shape, "scalar"), (inputs[1].shape[:1], "real")]

    def compute(self, inputs: Arrays, outputs: Arrays, stream: int | None = None) -> None:
        super().compute(inputs, outputs, stream)
        _routine("log_determinant", self.form, self.adjoint)(inputs[2], outputs[1], cuda_stream=stream)

    def forward(self, library: "Library", kept: Arrays, tangents: Arrays) -> Arrays:
        (a, _, factor), (dx,) = kept, super().forward(library, kept, tangents)
        if tangents[0] is None:
            return [dx, None]
        inverse, _ = library.apply(Invert(self.form), a, factor)
        (da,) = library.apply(KeepRead(self.form), tangents[0])
        return [dx, (library.conj(inverse) * da).real.sum(tuple(range(1, a.ndim)))]

    def backward(self, library: "Library", kept: Arrays, gradients: Arrays, wanted: Sequence[bool]) -> Arrays:
        (a, x, factor), (of_x, of_logdet) = kept, gradients
        if of_logdet is None or not wanted[0]:
            return [None] * 3 if of_x is None else super().backward(library, kept, gradients, wanted)
        of_b = None if of_x is None else super().backward(library, kept, gradients, [False])[1]
        u, v = (x[..., :0], x[..., :0]) if of_b is None else (-of_b, x)
        inverse, _ = library.apply(Invert(self.form), a, factor)
        return [library.apply(OuterPlus(self.form), u, v, of_logdet, inverse)[0], of_b, None]
