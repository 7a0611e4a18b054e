"""Each routine against SciPy's BLAS on full storage, alone and as a batch, with random options and layouts."""

import numpy as np
import pytest
import weft
from matrices import assert_close, band, banded, random, stored
from scipy.linalg import get_blas_funcs


def reference(name, a):
    return get_blas_funcs(name if np.iscomplexobj(a) else name.replace("he", "sy"), (a,))


def storage_of(name):
    return {"p": "packed", "b": "band"}.get(name[1], "full")


class Case:
    """Options and sizes. Each method gives the keywords, and random operands with the output's expected value last."""

    def __init__(self, rng, dtype):
        self.rng, self.dtype = rng, dtype
        self.n, self.m, self.inner = (int(size) for size in rng.integers(1, 24, 3))
        self.k, self.ku = (int(width) for width in rng.integers(0, 6, 2))
        self.side, self.uplo, self.op, self.op_b, self.diag = (
            str(rng.choice(list(letters))) for letters in ("LR", "LU", "NTC", "NTC", "NU")
        )
        self.alpha, self.beta = (number.item() for number in self.random(2))

    def random(self, *shape):
        return random(self.rng, self.dtype, *shape)

    def options(self, *names):
        return {name: getattr(self, name) for name in names}

    def structured(self, name):
        """The operands of a routine with a structured factor, as matrices, and its keywords."""
        storage, is_vector = storage_of(name), name.endswith("v")
        a = self.random(self.n, self.n)
        a = (banded(a, self.k, self.k) if storage == "band" else a) / self.n + np.eye(self.n, dtype=self.dtype)
        right = self.side == "R" and not is_vector
        shape = (self.m, self.n) if right else (self.n, 1 if is_vector else self.m)
        keywords = self.options("uplo", *(["k"] if storage == "band" else []), *([] if is_vector else ["side"]))
        flat = (lambda b: b[:, 0]) if is_vector else (lambda b: b)
        return a, stored(a, storage, self.uplo, self.k), shape, right, keywords, flat

    def triangular(self, name):
        a, held, shape, right, keywords, flat = self.structured(name)
        keywords |= self.options("op", "diag", *(["alpha"] if name.endswith("m") else []))
        b = self.random(*shape)
        expected = reference(f"tr{name[2]}m", a)(
            keywords.get("alpha", 1),
            a,
            b,
            side=right,
            lower=self.uplo == "L",
            trans_a="NTC".index(self.op),
            diag=self.diag == "U",
        )
        return keywords, [held, flat(b), flat(expected)]

    def symmetric(self, name):
        a, held, shape, right, keywords, flat = self.structured(name)
        b, c = self.random(*shape), self.random(*shape)
        product = reference("hemm" if name[0] == "h" else "symm", a)
        expected = product(self.alpha, a, b, self.beta, c, side=right, lower=self.uplo == "L")
        return keywords | self.options("alpha", "beta"), [held, flat(b), flat(c), flat(expected)]

    def update(self, name):
        is_hermitian, is_vector, count = name[0] == "h", not name.endswith("k"), 2 if "2" in name else 1
        op = "N" if is_vector or self.op == "N" else "C" if is_hermitian else "T"
        alpha = self.alpha.real if is_hermitian and count == 1 else self.alpha
        beta = 1 if is_vector else self.beta.real if is_hermitian else self.beta
        shape = (self.n, 1 if is_vector else self.m) if op == "N" else (self.m, self.n)
        factors, c = [self.random(*shape) for _ in range(count)], self.random(self.n, self.n)
        update = reference(("her" if is_hermitian else "syr") + ("2k" if count == 2 else "k"), c)
        expected = update(alpha, *factors, beta, c, trans="NTC".index(op), lower=self.uplo == "L")
        keywords = {"uplo": self.uplo, "alpha": alpha} | ({} if is_vector else {"op": op, "beta": beta})
        held = [stored(matrix, storage_of(name), self.uplo, 0) for matrix in (c, expected)]
        return keywords, [*(factor[:, 0] if is_vector else factor for factor in factors), *held]

    def general(self, name):
        is_vector = name.endswith("v")
        columns, op_b = (1, "N") if is_vector else (self.n if name == "gemmt" else self.m, self.op_b)
        a = self.random(*((self.n, self.inner) if self.op == "N" else (self.inner, self.n)))
        a = banded(a, self.k, self.ku) if name == "gbmv" else a
        b = self.random(*((self.inner, columns) if op_b == "N" else (columns, self.inner)))
        c = self.random(self.n, columns)
        expected = reference("gemm", a)(self.alpha, a, b, self.beta, c, "NTC".index(self.op), "NTC".index(op_b))
        keywords = self.options("alpha", "beta") | ({"op": self.op} if is_vector else {"op_a": self.op, "op_b": op_b})
        if name == "gbmv":
            keywords, a = keywords | {"kl": self.k, "ku": self.ku}, band(a, self.k, self.ku)
        if name == "gemmt":
            keywords["uplo"] = self.uplo
            c, expected = (stored(matrix, "full", self.uplo, 0) for matrix in (c, expected))
        return keywords, [a, *(matrix[:, 0] if is_vector else matrix for matrix in (b, c, expected))]

    def conversion(self, name):
        a = self.random(self.n, self.n)
        triangle = stored(a, "full", self.uplo, 0)
        if name == "symmetrize":
            return self.options("uplo"), [triangle, np.where(np.isnan(triangle), triangle.T, triangle)]
        keywords, full, compact = self.options("uplo"), triangle, stored(a, "packed", self.uplo, 0)
        if "band" in name:
            a = self.random(self.n, self.m)
            keywords, compact = {"kl": self.k, "ku": self.ku}, band(a, self.k, self.ku)
            full = np.where(banded(a, self.k, self.ku) != 0, a, np.nan).astype(self.dtype)
        source, expected = (compact, full) if name.startswith("un") else (full, compact)
        return keywords, [source, np.full_like(expected, np.nan), expected]

    def of(self, name):
        if "pack" in name or name == "symmetrize":
            return self.conversion(name)
        if name[0] in "gt":
            return self.general(name) if name[0] == "g" else self.triangular(name)
        return self.symmetric(name) if name[2] == "m" else self.update(name)


SETTINGS = {"set_arithmetic", "split_counts"}


def routines(module):
    return [name for name in dir(module) if callable(getattr(module, name)) and name not in SETTINGS]


def test_the_tables_have_each_routine():
    assert len(routines(weft.blas)) == 47
    assert set(routines(weft.blas.batched)) == set(routines(weft.blas))


@pytest.mark.parametrize("name", routines(weft.blas))
def test_alone(name, library, scalar, rng):
    for _ in range(8):
        keywords, (*operands, expected) = Case(rng, scalar).of(name)
        arrays = [library(operand) for operand in operands]
        assert getattr(weft.blas, name)(*arrays, **keywords) is arrays[-1]
        assert_close(library.download(arrays[-1]), expected)


@pytest.mark.parametrize("name", routines(weft.blas.batched))
def test_batched(name, library, scalar, rng):
    for members in (1, 2, 5):
        case = Case(rng, scalar)
        keywords, each = zip(*(case.of(name) for _ in range(members)), strict=True)
        *operands, expected = (np.stack(column) for column in zip(*each, strict=True))
        arrays = [library(operand) for operand in operands]
        assert getattr(weft.blas.batched, name)(*arrays, **keywords[0]) is arrays[-1]
        assert_close(library.download(arrays[-1]), expected)


def test_the_defaults_are_a_plain_product_with_the_lower_triangle(library):
    c = library([[np.nan], [np.nan]])
    weft.blas.symm(library([[1.0, np.nan], [2, 3]]), library([[1.0], [10]]), c)
    assert library.download(c).tolist() == [[21], [32]]


def test_packed_and_band_storage_are_scipys(library, rng):
    ap, ab, x = rng.random(15), rng.random((3, 5)), rng.random(5)
    for uplo in "LU":
        packed = weft.blas.tpmv(library(ap), library(x), uplo=uplo)
        assert_close(library.download(packed), reference("tpmv", x)(5, ap, x, lower=uplo == "L"))
        in_band = weft.blas.tbmv(library(ab), library(x), uplo=uplo, k=2)
        assert_close(library.download(in_band), reference("tbmv", x)(2, ab, x, lower=uplo == "L"))


def test_inputs_may_repeat_an_element_and_anything_may_be_empty(rng):
    a, b = np.broadcast_to(rng.random(70), (70, 70)), np.broadcast_to(rng.random((70, 1)), (70, 50))
    assert_close(weft.blas.symm(a, b, np.empty((70, 50))), reference("symm", a)(1, a, b, lower=True))
    assert_close(weft.blas.trmv(a, np.ones(70)), np.tril(a).sum(axis=1))
    assert weft.blas.syrk(np.empty((2, 0)), np.ones((2, 2)), beta=3).tolist() == [[3, 1], [3, 3]]
    assert weft.blas.batched.tpmv(np.empty((0, 6)), np.empty((0, 3))).shape == (0, 3)
