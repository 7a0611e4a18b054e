"""What PyTorch keeps beside a tensor's memory is honoured or refused, and never left out."""

import numpy as np
import pytest
import weft

torch = pytest.importorskip("torch")
# PyTorch warns of its own internals, of tracing, and of a function that it cannot compile.
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("written", [lambda x: x, lambda x: x[1:], lambda x: x.detach()])
def test_a_write_fails_a_backward_pass_that_needs_the_old_values(written):
    w, x = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (w * x).sum()
    assert weft.sum(x) == 3
    loss.backward(retain_graph=True)
    weft.fill(written(x), 5)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_plain_tensors_of_other_kinds_are_taken():
    with torch.inference_mode():
        assert weft.fill(torch.ones(2), torch.tensor(3.0)).tolist() == [3, 3]
    assert weft.sum(torch.nn.Parameter(torch.ones(2), requires_grad=False)) == 2
    assert weft.sum(torch.ones(1).expand(5)) == 5
    assert weft.sum(torch.ones(3)[3:]) == 0


class Wrapper(torch.Tensor):
    """As a DTensor is, it has no memory of its own."""

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        raise NotImplementedError


def shrunk(tensor, size):
    tensor.untyped_storage().resize_(size)
    return tensor


@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.ones(3, dtype=torch.complex64).conj(),
        lambda: torch.ones(3, dtype=torch.complex64).conj().imag,
        lambda: torch.ones(3, requires_grad=True),
        lambda: torch.ones(3).to_sparse(),
        lambda: torch.ones(3, device="meta"),
        lambda: torch.Tensor._make_wrapper_subclass(Wrapper, (3,)),
        lambda: torch._efficientzerotensor(3),
        lambda: shrunk(torch.ones(3), 0),
        lambda: shrunk(torch.ones(6)[1::2], 20),
    ],
)
def test_a_tensor_that_is_more_or_less_than_its_memory_is_refused(make):
    with pytest.raises(ValueError, match="values "):
        weft.sum(make())


def doubled(x):
    return weft.blas.tpmv(torch.tensor([2.0]), x.clone())


def test_a_tangent_or_a_gradient_of_an_array_or_a_scalar_is_refused():
    forward = torch.autograd.forward_ad
    with forward.dual_level():
        with pytest.raises(ValueError, match="x cannot be shared: it carries a tangent"):
            doubled(forward.make_dual(torch.ones(1), torch.ones(1)))
        with pytest.raises(ValueError, match="alpha cannot be shared: it carries a tangent"):
            weft.blas.spr(np.ones(1), np.ones(1), alpha=forward.make_dual(torch.ones(()), torch.ones(())))
    with pytest.raises(ValueError, match="alpha cannot be shared: it requires a gradient"):
        weft.blas.spr(np.ones(1), np.ones(1), alpha=torch.ones((), requires_grad=True))
    with pytest.raises(ValueError, match="sd cannot be shared"):
        weft.fill_random(np.ones(1), weft.Normal(0, torch.ones((), requires_grad=True)))


def traced_by_fx(x):
    from torch.fx.experimental.proxy_tensor import make_fx

    return make_fx(doubled)(x)


@pytest.mark.parametrize(
    "transform",
    [
        lambda x: torch.jit.trace(doubled, x),
        traced_by_fx,
        lambda x: torch.func.vmap(doubled)(x[None]),
        lambda x: torch.func.jvp(doubled, (x,), (x,)),
        lambda x: torch.func.functionalize(doubled)(x),
    ],
)
def test_a_trace_or_a_transformation_is_refused(transform):
    with pytest.raises(ValueError, match=r"(ap|x) (cannot be shared|has no memory)"):
        transform(torch.ones(1))


def test_a_compiled_function_makes_the_call_each_time():
    compiled = torch.compile(lambda x: doubled(x + 1) + 1, backend="aot_eager")
    assert [compiled(torch.tensor([value])).item() for value in (1.0, 2.0)] == [5, 7]
