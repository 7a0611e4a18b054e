"""The order of work on a GPU."""

import weakref

import numpy as np
import pytest
import weft
from weft import _arrays

on_gpu = pytest.mark.skipif(weft.backend != "cuda", reason="needs a CUDA build")
SLOW_CYCLES = 200_000


class OnGpu:
    """Shares nothing, and gives the stream that it was asked to make wait."""

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream):
        return stream


class OfCupy(OnGpu):
    __module__ = "cupy"


@pytest.mark.parametrize(
    ("kinds", "given", "expected"),
    [
        ((OfCupy, OfCupy), None, ([-1, -1], 0, 40, False)),
        ((OnGpu, OfCupy), None, ([40, -1], 0, 40, True)),
        ((OfCupy, OnGpu), None, ([1, 1], 0, 0, True)),
        ((OfCupy, OfCupy), 50, ([50, 50], 0, 50, True)),
    ],
)
def test_the_outputs_library_gives_the_stream_and_the_others_wait(kinds, given, expected, monkeypatch):
    monkeypatch.setattr(_arrays, "_current_stream", lambda library, gpu: 40 if library == "cupy" else None)
    assert _arrays.share([("a", kinds[0](), False), ("out", kinds[1](), True)], given) == expected


@on_gpu
def test_a_call_keeps_its_place_on_pytorchs_stream():
    torch = pytest.importorskip("torch")
    with torch.cuda.stream(torch.cuda.Stream()):
        a, out, seen = (torch.zeros(1000, device="cuda") for _ in range(3))
        for turn in range(1000):
            torch.cuda._sleep(SLOW_CYCLES)
            a.fill_(turn)
            seen[turn] = weft.copy(a, out)[turn]
        assert seen.tolist() == list(range(1000))


@on_gpu
def test_another_librarys_input_is_awaited_and_held():
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        a, out = torch.zeros(1000, device="cuda"), cupy.zeros(1000, np.float32)
        weft.copy(a, out)  # the first call on a stream may wait for the device
        torch.cuda._sleep(5000 * SLOW_CYCLES)
        weft.copy(a.fill_(7), out)
        held = weakref.ref(a)
        del a
        assert held() is not None
        assert cupy.asnumpy(out).tolist() == [7] * 1000
        weft.fill(out, 0)
        assert held() is None


@on_gpu
def test_pytorch_can_capture_a_call():
    torch = pytest.importorskip("torch")
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.stream(stream):
        ap, x = torch.tensor([2.0], device="cuda"), torch.ones(1, device="cuda")
        weft.blas.tpmv(ap, x)
    with torch.cuda.graph(graph, stream=stream):
        weft.blas.tpmv(ap, x)
    graph.replay()
    graph.replay()
    assert x.item() == 8
