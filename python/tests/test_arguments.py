"""A wrong argument is named, and nothing is converted or written."""

import re

import numpy as np
import pytest
import weft
from weft import blas, lapack


def ones(*shape, dtype=np.float64):
    return np.ones(shape, dtype)


def read_only(array):
    array.flags.writeable = False
    return array


class Elsewhere:
    def __init__(self, device):
        self.device = device

    def __dlpack_device__(self):
        return self.device


X = ones(3)
MISUSES = [
    (
        TypeError,
        "weft.blas.tpmv: ap must be float64, to go with x, not float32",
        lambda: blas.tpmv(ones(6, dtype="f"), X),
    ),
    (
        TypeError,
        "x must be float32, float64, complex64 or complex128, not int64",
        lambda: blas.tpmv(X, ones(2, dtype=int)),
    ),
    (TypeError, "ap must be an array that has DLPack, not list", lambda: blas.tpmv([1.0] * 6, X)),
    (TypeError, "ap must hold plain numbers in this machine's byte order", lambda: blas.tpmv(ones(6, dtype=">f8"), X)),
    (TypeError, "ap must hold plain numbers", lambda: blas.tpmv(ones(6, dtype=object), X)),
    (TypeError, "strides of whole elements", lambda: blas.tpmv(ones(6, dtype="f8,i4")["f0"], X)),
    (TypeError, "x is missing", lambda: blas.tpmv(X)),
    (TypeError, "k is missing", lambda: blas.tbmv(ones(2, 3), X)),
    (TypeError, "x is given twice", lambda: blas.tpmv(ones(6), X, x=X)),
    (TypeError, "at most 2 arguments go by position", lambda: blas.tpmv(ones(6), X, "L")),
    (TypeError, "it has no argument lower", lambda: blas.tpmv(ones(6), X, lower=True)),
    (TypeError, "k must be an integer, not 1.0", lambda: blas.tbmv(ones(2, 3), X, k=1.0)),
    (TypeError, "alpha must be a real number, not 1j", lambda: blas.spr(X, ones(6), alpha=1j)),
    (TypeError, "alpha must be a real number, not '2'", lambda: blas.spr(X, ones(6), alpha="2")),
    (TypeError, "info must be int64, not float64", lambda: lapack.pptrf(X, info=ones())),
    (TypeError, "out must be float64, to go with ap", lambda: lapack.batched.pp_logdet(ones(1, 3) * 1j, ones(1) * 1j)),
    (TypeError, "value must be an integer, not 1.5", lambda: weft.fill(ones(2, dtype=int), 1.5)),
    (
        TypeError,
        "distribution must be a Uniform for integers",
        lambda: weft.fill_random(ones(dtype=int), weft.Normal()),
    ),
    (TypeError, "order must be int32 or int64, not float64", lambda: weft.argsort(ones(3), X)),
    (ValueError, "x is an output, and must not be read-only", lambda: blas.tpmv(ones(6), read_only(ones(3)))),
    (ValueError, "x must have no negative stride", lambda: blas.tpmv(ones(6), X[::-1])),
    (ValueError, "ap must have 1 axis, not 2", lambda: blas.tpmv(ones(3, 3), X)),
    (ValueError, "b must have 2 or 3 axes, not 1", lambda: lapack.batched.pptrs(ones(1, 6), X)),
    (ValueError, "out must have 0 to 8 axes, not 9", lambda: weft.fill(ones(*[1] * 9), 0)),
    (ValueError, "dst must have 2 axes, as src has", lambda: weft.copy(ones(1, 3), X)),
    (ValueError, "n (n + 1) / 2 elements, so it should be (6); got ap (5), x (3)", lambda: blas.tpmv(ones(5), X)),
    (ValueError, "it should be (3 x 3); got a (2 x 2), x (3)", lambda: blas.trmv(ones(2, 2), X)),
    (ValueError, "it should be (3 x 3); got ab (2 x 3), x (3)", lambda: blas.tbmv(ones(2, 3), X, k=2)),
    (ValueError, "the first should be (3 x 2)", lambda: blas.gemv(ones(2, 3), X, ones(2), op="T")),
    (ValueError, "the second should be (3 x 5)", lambda: blas.gemm(ones(2, 3), ones(3, 4), ones(2, 5))),
    (ValueError, "must be square; got a (2 x 3)", lambda: lapack.potrf(ones(2, 3))),
    (ValueError, "share no element with an input; got ap (3), x (2)", lambda: blas.tpmv(X, X[1:])),
    (ValueError, "uplo must be one of 'L', 'U', not 'lower'", lambda: blas.tpmv(ones(6), X, uplo="lower")),
    (ValueError, "k must be 0 or more, not -1", lambda: blas.tbmv(ones(2, 3), X, k=-1)),
    (ValueError, "info must have one element", lambda: lapack.pptrf(X, info=ones(2, dtype=int))),
    (ValueError, "value must be from -128 to 127, not 128", lambda: weft.fill(ones(2, dtype="i1"), 128)),
    (ValueError, "value must be within the range of float32", lambda: weft.fill(ones(2, dtype="f"), 1e39)),
    (ValueError, "seed must be from 0 to 18446744073709551615", lambda: weft.fill_random(X, weft.Uniform(), seed=-1)),
    (ValueError, "weft.fill_random: ", lambda: weft.fill_random(X, weft.Uniform(1, 0))),
    (ValueError, "a must start at a multiple", lambda: weft.find(ones(17, dtype="u1")[1:].view("f8"), 0)),
    (ValueError, "indices must be at least 0 and below 2", lambda: weft.gather(ones(2), np.arange(3), X)),
    (ValueError, "indices must be at least 0 and below 3", lambda: weft.scatter(ones(1), np.array([-1]), X)),
    (ValueError, "below 3, and one is 4", lambda: weft.scatter_add(ones(3), np.array([0, 4, -1]), X)),
    (TypeError, "upper is missing", lambda: weft.deposit(ones(2), ones(2), X)),
    (TypeError, "upper must be a real number, not 'a'", lambda: weft.deposit(ones(2), ones(2), X, upper="a")),
    (ValueError, "one for each of up to 3 axes, not ()", lambda: weft.deposit(ones(2), ones(2), X, upper=())),
    (ValueError, "one for each column of x", lambda: weft.deposit(ones(2), ones(2), X, upper=(2, 2))),
    (ValueError, "x must have 1, 2 or 3 columns", lambda: weft.deposit(ones(2, 4), ones(2), X, upper=2)),
    (ValueError, "the grid must have an axis for each", lambda: weft.deposit(ones(2, 2), ones(2), X, upper=2)),
    (ValueError, "order must be from 0 to 3", lambda: weft.deposit(ones(2), ones(2), X, upper=2, order=4)),
    (ValueError, "in the domain, and one is 1 on axis 0", lambda: weft.interpolate(ones(3), ones(2), X, upper=0.5)),
    (ValueError, "values is masked", lambda: weft.sum(np.ma.array([1, -999, 2], mask=[0, 1, 0]))),
    (ValueError, "out is masked", lambda: weft.fill(np.ma.array(X), 0)),
    (ValueError, "value is masked", lambda: weft.fill(X, np.ma.masked)),
    (TypeError, "out must be int32 or int64, to go", lambda: weft.segment_sum(ones(3, dtype="i"), np.arange(4), X)),
    (ValueError, "offsets must not decrease", lambda: weft.segment_sum(ones(2), np.array([0, 2, 1, 2]), X)),
    (ValueError, "offsets must be at least 0 and below 3", lambda: weft.segment_sum(ones(2), np.arange(4), X)),
    (
        ValueError,
        "pivots must be at least 0 and below 3",
        lambda: lapack.batched.gbtrs(ones(1, 4, 3), np.array([[0, 3, 2]]), X[None], kl=1, ku=1),
    ),
    (ValueError, "ap must be on the host, as x is, not on GPU 1", lambda: blas.tpmv(Elsewhere((2, 1)), X)),
    (ValueError, "ap must be on the host or on an NVIDIA GPU", lambda: blas.tpmv(Elsewhere((8, 0)), X)),
    (ValueError, "cuda_stream is given, but x is on the host", lambda: blas.tpmv(ones(6), X, cuda_stream=0)),
]


@pytest.mark.parametrize(("error", "text", "call"), MISUSES, ids=[text for _, text, _ in MISUSES])
def test_a_misuse_is_named(error, text, call):
    with pytest.raises(error, match=re.escape(text)):
        call()
    assert X.tolist() == [1, 1, 1]


def test_what_is_no_misuse():
    assert blas.tpmv(x=ones(2), ap=read_only(np.array([1.0, 2, 3]))).tolist() == [1, 5]
    assert blas.tbmv(np.array([[2.0, 3]])[::-1], ones(2), k=np.int32(0)).tolist() == [2, 3]
    assert weft.fill(ones(2).view(np.recarray), np.float32(0.5)).tolist() == [0.5, 0.5]


def test_jax_gives_inputs_only():
    jax = pytest.importorskip("jax")
    array = jax.device_put(np.float32([1, 2, 3]), jax.devices("cpu")[0])
    assert blas.tpmv(array, ones(2, dtype="f")).tolist() == [1, 5]
    with pytest.raises(TypeError, match="out is an output, and an array of JAX cannot be written"):
        weft.fill(array, 0)
