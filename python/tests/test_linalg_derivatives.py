"""The derivatives of weft.linalg under PyTorch and JAX, against finite differences and against dense autograd."""

import functools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import weft
from numpy.linalg import LinAlgError
from test_linalg import band_of, normal, stored
from weft import linalg

pytestmark = pytest.mark.filterwarnings("ignore")  # the frameworks warn of their own internals
SUFFIXES = {"full": "", "packed": "_packed", "banded": "_banded"}


def cases_of(rng, scalar, n=3, batch=(), columns=2, k=1):
    """Each function with its arguments. Those whose name starts with "x" return x alone."""
    general = normal(rng, (*batch, n, n), scalar) + 4 * np.sqrt(n) * np.eye(n, dtype=scalar)
    definite = general + general.conj().swapaxes(-1, -2)
    b = normal(rng, (n, columns), scalar)
    cases = {}
    for storage, suffix in SUFFIXES.items():
        for lower in (False, True):
            a, name = stored(definite, storage, lower, k), f"{storage} {'lower' if lower else 'upper'}"
            cases[f"factor {name}"] = (functools.partial(getattr(linalg, "cholesky" + suffix), lower=lower), a)
            cases[f"logdet {name}"] = (functools.partial(linalg.solve_logdet, storage=storage, lower=lower), a, b)
            solve = getattr(linalg, "cho_solve" + suffix)
            factor = stored(general, storage, lower, k)
            cases[f"x factored {name}"] = (lambda c, b, solve=solve, lower=lower: solve((c, lower), b), factor, b)
    for trans, lower, unit in [("N", False, False), ("T", True, False), ("C", False, True), ("N", True, True)]:
        solve = functools.partial(linalg.solve_triangular, trans=trans, lower=lower, unit_diagonal=unit)
        cases[f"x triangle {trans} {lower} {unit}"] = (solve, general / n, b)
    for kl, ku in [(1, 1), (2, 1), (0, 0)]:
        cases[f"x band {kl} {ku}"] = (functools.partial(linalg.solve_banded, (kl, ku)), band_of(general, kl, ku), b)
    cases["x definite band"] = (linalg.solveh_banded, stored(definite, "banded", False, k), b)
    cases["x tridiagonal"] = (linalg.solve_tridiagonal, *np.moveaxis(band_of(general, 1, 1), -2, 0), b)
    cases["pack"] = (linalg.pack, general)
    cases["unpack"] = (functools.partial(linalg.unpack, lower=True), stored(general, "packed", True, k))
    return cases


NAMES = list(cases_of(np.random.default_rng(0), np.float64))
SOLVES = [name for name in NAMES if name.startswith("x")]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=["cpu", "cuda"] if weft.backend == "cuda" else ["cpu"])
def device(request):
    return request.param


@pytest.fixture
def tensor(torch, device):
    return lambda values: torch.tensor(values, device=device, requires_grad=True)


@pytest.fixture
def jax(device):
    jax = pytest.importorskip("jax")
    with jax.enable_x64(True), jax.default_device(jax.devices(device)[0]):
        yield jax


def leaves(results):
    return list(results) if isinstance(results, (tuple, list)) else [results]


def as_numpy(array):
    return array.detach().resolve_conj().cpu().numpy() if hasattr(array, "detach") else np.asarray(array)


def assert_near(actual, expected, tolerance=1e-10):
    for one, other in zip(leaves(actual), leaves(expected), strict=True):
        np.testing.assert_allclose(as_numpy(one), as_numpy(other), rtol=tolerance, atol=tolerance, equal_nan=False)


def loss_of(function):
    return lambda *arrays: sum((abs(result + 1) ** 2).sum() for result in leaves(function(*arrays)))


@pytest.mark.parametrize("scalar", [np.float64, np.complex128])
@pytest.mark.parametrize("name", NAMES)
def test_pytorch_against_finite_differences(torch, tensor, rng, name, scalar):
    """Also of the elements that are not read, whose differences are 0. Many columns take GEMM."""
    function, *arrays = cases_of(rng, scalar, batch=(2,), columns=int(rng.choice([1, 5])))[name]
    inputs = [*map(tensor, arrays)]
    assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
    if name in SOLVES:
        assert torch.autograd.gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True)


@pytest.mark.parametrize("name", NAMES)
def test_jax_against_finite_differences(jax, rng, name):
    from jax.test_util import check_grads

    function, *arrays = cases_of(rng, np.complex128 if rng.integers(3) else np.float64)[name]
    order = 2 if name in ("x factored packed lower", "x definite band", "x triangle C False True", "x band 2 1") else 1
    check_grads(lambda *given: function(*map(jax.numpy.asarray, given)), arrays, order, eps=1e-6)


@pytest.mark.parametrize("name", SOLVES)
def test_second_derivatives_in_each_order_of_modes(torch, tensor, rng, name):
    function, *arrays = cases_of(rng, np.float64)[name]
    inputs, loss, all_of = [*map(tensor, arrays)], loss_of(function), tuple(range(len(arrays)))
    expected = torch.autograd.functional.hessian(loss, tuple(inputs))
    for outer in (torch.func.jacfwd, torch.func.jacrev):
        for inner in (torch.func.jacfwd, torch.func.jacrev):
            for row, wanted in zip(outer(inner(loss, all_of), all_of)(*inputs), expected, strict=True):
                assert_near(row, wanted)


@pytest.mark.parametrize("name", ["x definite band", "x tridiagonal"])
def test_second_derivatives_of_jax_in_each_order_of_modes(jax, torch, tensor, rng, name):
    function, *arrays = cases_of(rng, np.float64)[name]
    loss, ends = loss_of(function), (0, len(arrays) - 1)
    whole = torch.autograd.functional.hessian(loss, tuple(map(tensor, arrays)))
    for outer in (jax.jacfwd, jax.jacrev):
        for inner in (jax.jacfwd, jax.jacrev):
            for row, i in zip(jax.jit(outer(inner(loss, ends), ends))(*arrays), ends, strict=True):
                assert_near(row, [whole[i][j] for j in ends])


@pytest.mark.parametrize("name", ["factor banded lower", "logdet packed upper"])
def test_any_other_second_derivative_raises(jax, torch, tensor, rng, name):
    function, *arrays = cases_of(rng, np.float64)[name]
    for transforms, given in ((jax, arrays), (torch.func, [*map(tensor, arrays)])):
        for outer in (transforms.jacfwd, transforms.jacrev):
            for inner in (transforms.jacfwd, transforms.jacrev):
                with pytest.raises(NotImplementedError, match="no second derivative"):
                    outer(inner(loss_of(function)))(*given)


@pytest.mark.parametrize("storage", SUFFIXES)
@pytest.mark.parametrize(("batch", "n", "k"), [((), 300, 150), ((3,), 90, 70), ((), 200, 3), ((40,), 7, 9)])
def test_large_matrices_against_dense_autograd(torch, tensor, rng, scalar, storage, batch, n, k):
    lower, k = bool(rng.integers(2)), k if storage == "banded" else n
    general = np.tril(np.triu(normal(rng, (*batch, n, n), scalar), -k), k)
    a = tensor(general + general.conj().swapaxes(-1, -2) + (8 * n**0.5) * np.eye(n, dtype=scalar))
    b = tensor(normal(rng, (*batch, n, int(rng.choice([1, 3, 40]))), scalar))
    places = torch.tensor(stored(np.arange(1, n * n + 1).reshape(n, n), storage, lower, k), device=a.device)

    def gathered(matrix):
        return torch.nn.functional.pad(matrix.flatten(-2), (1, 0))[..., places]

    def ours(a, b):
        factor = getattr(linalg, "cholesky" + SUFFIXES[storage])(gathered(a), lower=lower)
        x = getattr(linalg, "cho_solve" + SUFFIXES[storage])((factor, lower), b)
        return factor, x, *linalg.solve_logdet(gathered(a), b, storage, lower)

    def dense(a, b):
        strict = a.tril(-1).triu(-k) if lower else a.triu(1).tril(k)
        whole = strict + strict.mH + a.diagonal(0, -2, -1).real.diag_embed()
        factor = torch.linalg.cholesky(whole, upper=not lower)
        x = torch.cholesky_solve(b, factor, upper=not lower)
        return gathered(factor), x, x, 2 * factor.diagonal(0, -2, -1).real.log().sum(-1)

    tangents = tuple(tensor(normal(rng, each.shape, scalar)).detach() for each in (a, b))
    tolerance = 300 * np.finfo(scalar).eps
    assert_near(*(torch.func.jvp(way, (a, b), tangents)[1] for way in (ours, dense)), tolerance)
    weights = [tensor(normal(rng, each.shape, as_numpy(each).dtype)) for each in dense(a, b)]
    assert_near(*(torch.autograd.grad(way(a, b), (a, b), weights) for way in (ours, dense)), tolerance)


@pytest.mark.parametrize("name", ["factor full lower", "logdet banded upper", "x band 2 1", "x triangle N True True"])
def test_a_nan_that_is_never_read_reaches_no_derivative(torch, tensor, rng, name):
    function, a, *others = cases_of(rng, np.float64)[name]
    loss = loss_of(lambda a: function(a, *map(tensor, others), check_finite=False))
    expected = torch.func.grad(loss)(tensor(a))
    unread = torch.where(expected == 0, torch.nan, 0)
    assert unread.isnan().any()
    assert_near(torch.func.grad(loss)(tensor(a) + unread), expected)
    assert_near(torch.func.jvp(loss, (tensor(a) + unread,), (1 + unread.double(),))[1], expected.sum())


@pytest.mark.parametrize("axes", [(0, None), (None, 1), (0, 1)])
@pytest.mark.parametrize("name", ["logdet packed lower", "x band 1 1", "x band 2 1"])
def test_a_map_is_a_loop(jax, torch, tensor, rng, name, axes):
    function, a, b = cases_of(rng, np.float64, batch=(4, 2), columns=4)[name]
    a, b = a if axes[0] == 0 else a[0], b if axes[1] == 1 else b[:, 0]
    each = [(a[m] if axes[0] == 0 else a, b[:, m] if axes[1] == 1 else b) for m in range(4)]
    gradient = torch.func.grad(loss_of(function), (0, 1))
    expected = [torch.stack(parts) for parts in zip(*(gradient(*map(tensor, pair)) for pair in each), strict=True)]
    assert_near(torch.vmap(gradient, axes)(tensor(a), tensor(b)), expected)
    assert_near(jax.jit(jax.vmap(jax.grad(loss_of(function), (0, 1)), axes))(a, b), expected)
    summed = expected[0] if axes[0] == 0 else expected[0].sum(0)
    for transforms, given in ((jax, (a, jax.numpy.asarray(b))), (torch.func, (tensor(a), tensor(b)))):
        losses = transforms.vmap(loss_of(function), axes)
        assert_near(transforms.grad(lambda a, b, losses=losses: losses(a, b).sum())(*given), summed)


def test_a_whole_graph_compiles(torch, tensor, rng):
    for n in (3, 4):  # the second has symbolic extents
        cases = cases_of(rng, np.float64, n, batch=(n - 1,))
        names = ["factor packed lower", "logdet full upper", "x factored banded upper", "x band 2 1", "x tridiagonal"]
        for name in [*names, "x triangle T True False", "pack"]:
            torch.compiler.reset()
            function, *arrays = cases[name]
            inputs = [*map(tensor, arrays)]
            compiled = torch.compile(loss_of(function), fullgraph=True, backend="aot_eager", dynamic=n == 4)
            assert_near(*(torch.autograd.grad(way(*inputs), inputs) for way in (compiled, loss_of(function))))


def test_forward_mode_in_each_kind_of_graph(torch, tensor, rng):
    function, a, b = cases_of(rng, np.float64)["logdet banded lower"]
    a, b, forward = tensor(a).detach(), tensor(b).detach(), torch.autograd.forward_ad

    def loss(a):
        return loss_of(function)(a, b)

    class Loss(torch.nn.Module):
        def forward(self, a):
            return loss(a)

    expected, ones = torch.func.grad(loss)(a).sum(), torch.ones_like(a)
    compiled = torch.compile(lambda a: torch.func.jvp(loss, (a,), (ones,))[1], fullgraph=True, backend="aot_eager")
    assert_near(compiled(a), expected)
    assert_near(torch.func.linearize(loss, a)[1](ones), expected)
    exported = torch.export.export(Loss(), (a,)).module()
    with forward.dual_level():
        assert_near(forward.unpack_dual(exported(forward.make_dual(a, ones))).tangent, expected)


def test_a_failure_raises_or_gives_nan_in_its_member_alone(jax, torch, tensor):
    a = np.array([[[4.0, 0], [0, 1]], [[1, 0], [0, 0]]])
    ways = {
        "order 2 is not positive definite": (linalg.cholesky, [[2, 0], [0, 1]]),
        "not positive definite": (lambda a: linalg.solveh_banded(a.sum(-2)[..., None, :], [4, 1]), [1, 1]),
        "pivot 2": (lambda a: linalg.solve_triangular(a, np.array([4.0, 1])), [1, 1]),
    }
    for text, (function, first) in ways.items():
        for way, given in ((function, tensor(a)), (torch.vmap(function), tensor(a)), (function, jax.numpy.asarray(a))):
            with pytest.raises(LinAlgError, match=text + r".*in member \(1,\)"):
                way(given)
        compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
        closed = jax.jit(functools.partial(function, jax.numpy.asarray(a)))
        for result in map(as_numpy, (compiled(tensor(a)), jax.vmap(function)(a), closed())):
            assert result[0].tolist() == first
            assert np.isnan(result[1]).all()


@pytest.mark.parametrize(
    ("module", "script"),
    [
        ("torch", "x = torch.compile(solve, fullgraph=True, backend='aot_eager')(torch.tensor([[2.0, 4]]))"),
        ("jax", "x = jax.jit(solve)(jax.numpy.array([[2.0, 4]])); assert x.dtype == 'float32'"),
    ],
)
def test_a_framework_is_first_met_inside_a_trace(module, script):
    pytest.importorskip(module)
    lines = [
        "import sys; from weft import linalg; assert not {'torch', 'jax', 'scipy'} & set(sys.modules)",
        f"import {module}; solve = lambda ab: linalg.solve_banded((0, 0), ab, [2, 8])",
        script,
        "assert x.tolist() == [1, 2]",
    ]
    subprocess.run([sys.executable, "-c", "\n".join(lines)], check=True, timeout=300)


def test_the_example_fits_a_gaussian_process(tmp_path):
    pytest.importorskip("torch"), pytest.importorskip("matplotlib")
    example = Path(__file__).parents[2] / "examples" / "fit_gaussian_process.py"
    output = subprocess.check_output([sys.executable, example, "--plot", tmp_path / "fit.png"], text=True, timeout=300)
    assert float(output.split("noise ")[1]) == pytest.approx(0.2, rel=0.1)
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")
