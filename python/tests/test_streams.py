"""The order of work on a GPU."""

import contextlib
import subprocess
import sys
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
    ("kinds", "given", "captures", "expected"),
    [
        ((OfCupy, OfCupy), None, False, ([-1, -1], 0, 40, (), False)),
        ((OnGpu, OfCupy), None, False, ([40, -1], 0, 40, (), True)),
        ((OnGpu, OfCupy), None, True, ([-1, -1], 0, 40, (), True)),
        ((OfCupy, OnGpu), None, False, ([-1, 1], 0, 0, (40,), True)),
        ((OfCupy, OnGpu), None, True, ([-1, -1], 0, 40, (), True)),
        ((OfCupy, OfCupy), 50, False, ([-1, -1], 0, 50, (40,), True)),
    ],
)
def test_the_outputs_library_gives_the_stream_and_the_others_wait(kinds, given, captures, expected, monkeypatch):
    monkeypatch.setattr(_arrays, "_current_stream", lambda library, gpu: 40 if library == "cupy" else None)
    monkeypatch.setattr(_arrays, "_is_capturing", lambda stream: captures and stream == 40)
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


@on_gpu
@pytest.mark.parametrize("case", ["cupy input", "jax input", "cupy output", "own stream", "side stream"])
def test_a_capture_takes_any_librarys_arrays_and_a_named_stream(case):
    torch, cupy, jax = (pytest.importorskip(name) for name in ("torch", "cupy", "jax"))
    stream, side, graph = torch.cuda.Stream(), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    two = np.float32([2])
    ap = {"cupy input": cupy.asarray, "jax input": jax.numpy.asarray}.get(case, lambda a: torch.tensor(a).cuda())(two)
    x = cupy.ones(1, "f") if case == "cupy output" else torch.ones(1, device="cuda")
    named = {"own stream": stream.cuda_stream, "side stream": side.cuda_stream}.get(case)
    torch.cuda.synchronize()
    weft.blas.tpmv(ap, x, cuda_stream=named or stream.cuda_stream)
    with torch.cuda.graph(graph, stream=stream):
        weft.blas.tpmv(ap, x, cuda_stream=named)
    graph.replay()
    graph.replay()
    torch.cuda.synchronize()
    assert x.item() == 8


@on_gpu
@pytest.mark.parametrize("is_per_thread", [False, True])
def test_another_librarys_next_write_waits_for_the_call(is_per_thread):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    stream = cupy.cuda.Stream.ptds if is_per_thread else cupy.cuda.Stream(non_blocking=True)
    with torch.cuda.stream(torch.cuda.Stream()), stream:
        a, out = torch.zeros(1000, device="cuda"), cupy.zeros(1000, np.float32)
        weft.copy(a.fill_(7), out)
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(500 * SLOW_CYCLES)
        weft.copy(a, out)
        a.fill_(9)
        assert cupy.asnumpy(out).tolist() == [7] * 1000


@on_gpu
@pytest.mark.parametrize("fate", ["deleted", "donated"])
def test_a_queued_call_holds_the_memory_of_a_jax_input(fate):
    torch, jax = pytest.importorskip("torch"), pytest.importorskip("jax")
    overwrite = jax.jit(lambda array: array + 2, donate_argnums=0)
    overwrite(jax.numpy.zeros(1000, "f"))
    with torch.cuda.stream(torch.cuda.Stream()):
        out, a = torch.zeros(1000, device="cuda"), jax.numpy.full(1000, 7, "f")
        weft.copy(a, out)
        torch.cuda._sleep(2000 * SLOW_CYCLES)
        weft.copy(a, out)
        with contextlib.suppress(ValueError):  # JAX may refuse to donate what another library holds
            a.delete() if fate == "deleted" else overwrite(a)
        jax.block_until_ready([jax.numpy.full(1000, 9, "f") for _ in range(8)])
        assert out.tolist() == [7] * 1000


@on_gpu
def test_a_call_leaves_the_current_device_alone():
    torch = pytest.importorskip("torch")
    x, other = torch.ones(3, device="cuda:0"), torch.cuda.device_count() - 1
    with torch.cuda.device(other):
        assert weft.sum(x) == 3
        assert torch.cuda.current_device() == other


@on_gpu
def test_a_lack_of_memory_on_the_gpu_raises_and_keeps_nothing():
    torch = pytest.importorskip("torch")
    keys, items = torch.ones(1 << 22, dtype=torch.int32, device="cuda"), torch.ones((1 << 22, 64), device="cuda")
    weft.sort_by_key(keys[:9], items[:9])
    weft.release_workspace()
    ballast = torch.empty(torch.cuda.mem_get_info()[0] - (500 << 20), dtype=torch.uint8, device="cuda")
    free = torch.cuda.mem_get_info()[0]
    with pytest.raises(MemoryError):
        weft.sort_by_key(keys, items)
    assert torch.cuda.mem_get_info()[0] > free - (32 << 20)
    del ballast
    torch.cuda.empty_cache()
    assert weft.sum(keys) == 1 << 22


@on_gpu
def test_a_bad_index_on_the_gpu_stops_the_kernel_with_a_message():
    pytest.importorskip("cupy")
    program = "import cupy, weft; print(weft.gather(cupy.ones(2), cupy.arange(3), cupy.ones(3)))"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert ended.returncode != 0
    assert "weft::gather: each of the indices must be at least 0 and below 2, and one is 2" in ended.stderr
