"""The package as a guest in a process, and what it ships."""

import importlib.util
import inspect
import pickle
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import weft

WORK = "a = numpy.eye(300); weft.blas.syrk(a, a.copy()); weft.fill(numpy.empty(1 << 20), 1)"


def output_of(program):
    """Of a new interpreter, which must end cleanly and without a warning."""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, "")
    return ended.stdout.strip()


@pytest.mark.parametrize("modules", ["weft, numpy", "numpy, weft", "weft, torch, numpy", "torch, numpy, weft"])
def test_it_lives_beside_other_libraries(modules, monkeypatch):
    other = pytest.importorskip("torch" if "torch" in modules else "numpy").__name__
    monkeypatch.delenv("OMP_PROC_BIND", raising=False)
    program = f"""
import os
cores = os.sched_getaffinity(0)
import {modules}
{WORK}
{other}.ones((300, 300)) @ {other}.ones((300, 300))
print(all(os.sched_getaffinity(int(thread)) == cores for thread in os.listdir("/proc/self/task")))
"""
    assert output_of(program) == "True"


def test_it_works_in_a_handler_at_exit():
    program = "import atexit; atexit.register(lambda: print(weft.sum(numpy.ones(3)))); import weft, numpy"
    assert output_of(program) == "3.0"


def test_the_interpreter_may_end_while_a_thread_is_in_a_call():
    program = """
import threading, time, numpy, weft
def work(x=numpy.empty(1 << 16)):
    while True:
        weft.fill(x, 1)
threading.Thread(target=work, daemon=True).start()
time.sleep(0.3)
"""
    assert output_of(program) == ""


def test_a_fork_is_refused_and_does_not_hang():
    program = f"""
import os, warnings, numpy, weft
warnings.simplefilter("ignore")
{WORK}
if os.fork() == 0:
    try:
        {WORK}
    except RuntimeError as fault:
        print(fault, flush=True)
    if weft.backend == "cuda":
        os._exit(0)  # as multiprocessing does; Kokkos would complain that CUDA has not ended
else:
    assert os.wait()[1] == 0
"""
    assert 'start processes by "spawn"' in output_of(program)


@pytest.mark.parametrize("before_fork", ["import weft", "pass"])
def test_a_first_call_in_a_fork_runs_where_openmp_has_run_before(before_fork):
    program = f"""
import ctypes, os, signal, warnings, numpy
warnings.simplefilter("ignore")
region = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda data: None)
ctypes.CDLL("libgomp.so.1").GOMP_parallel(region, None, 2, 0)
{before_fork}
if os.fork() == 0:
    signal.alarm(60)
    import weft
    {WORK}
    print(weft.sum(numpy.ones(1 << 20)), flush=True)
    os._exit(0)
assert os.wait()[1] == 0
"""
    assert output_of(program) == "1048576.0"


@pytest.mark.skipif(weft.backend == "cuda", reason="CUDA needs all the address space that it can get")
def test_a_lack_of_memory_raises_and_gives_back_what_the_call_took():
    # The sort gets its workspace, and the items find no room.
    program = """
import ctypes, resource
ctypes.CDLL(None).mallopt(-8, 1)  # M_ARENA_MAX, or malloc maps a new arena when it fails
import numpy, weft
def size():
    with open("/proc/self/statm") as numbers:
        return int(numbers.read().split()[0]) * resource.getpagesize()
keys, items = numpy.zeros(1 << 22, "i"), numpy.zeros((1 << 22, 16))
weft.sort_by_key(keys, keys)
weft.release_workspace()
before = size()
resource.setrlimit(resource.RLIMIT_AS, (before + (300 << 20), -1))
try:
    weft.sort_by_key(keys, items)
except MemoryError as fault:
    print(size() - before < 1 << 24, fault)
"""
    assert output_of(program).startswith("True weft: no memory for 536870912 bytes")


@pytest.mark.skipif(weft.backend != "cuda", reason="needs a CUDA build")
def test_a_cuda_build_without_a_gpu_raises(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    program = "import weft, numpy\ntry: weft.sum(numpy.ones(3))\nexcept RuntimeError as fault: print(fault)"
    assert "finds no GPU" in output_of(program)


def test_threads_get_the_same_results(rng):
    a = rng.random((200, 200))
    expected = weft.blas.syrk(a, np.zeros_like(a))
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(lambda _: weft.blas.syrk(a, np.zeros_like(a)), range(40)):
            np.testing.assert_array_equal(result, expected)
    weft.release_workspace()


def test_a_call_releases_the_gil():
    # With no switch by the clock, the other thread runs only if a call lets it.
    interval, may_run, has_run, x = sys.getswitchinterval(), threading.Event(), threading.Event(), np.empty(1 << 20)
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=lambda: may_run.wait() and has_run.set()).start()
        may_run.set()
        assert any(weft.fill(x, 0) is x and has_run.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)


def test_a_call_keeps_no_reference():
    ap, x = np.ones(6), np.ones(3)
    before = sys.getrefcount(ap), sys.getrefcount(x)
    weft.blas.tpmv(ap, x)
    with pytest.raises(ValueError, match="uplo"):
        weft.blas.tpmv(ap, x, uplo="")
    assert (sys.getrefcount(ap), sys.getrefcount(x)) == before


SETTINGS = {"release_workspace", "set_workspace_limit", "set_arithmetic", "split_counts"}


def test_the_settings_refuse_what_they_do_not_know():
    with pytest.raises(ValueError, match='"fastest" or "native"'):
        weft.blas.set_arithmetic("tf32")
    with pytest.raises(ValueError, match="must not be negative"):
        weft.set_workspace_limit(-1)


@pytest.mark.parametrize("module", [weft, weft.blas, weft.blas.batched, weft.lapack, weft.lapack.batched])
def test_each_routine_pickles_and_has_a_signature(module):
    routines = [found for name, found in vars(module).items() if callable(found) and name[0].islower()]
    assert len(routines) > 5
    for routine in routines:
        assert pickle.loads(pickle.dumps(routine)) is routine
        assert routine.__doc__
        assert "cuda_stream" in inspect.signature(routine).parameters or routine.__name__ in SETTINGS
    assert inspect.signature(weft.blas.tpmv).parameters["uplo"].default == "L"


def test_docstrings_and_stubs():
    assert "packed triangular" in weft.blas.tpmv.__doc__
    stubs = Path(weft.__file__).with_name("_native")
    for stub in stubs.glob("*.pyi"):
        compile(stub.read_text(), stub, "exec")
    assert re.search(r"def tpmv\(ap: .*, x: .*, \*, uplo: .*Literal\['L', 'U'\]", (stubs / "weft_blas.pyi").read_text())


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_example(page):
    examples = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        if "import torch" not in example or importlib.util.find_spec("torch"):
            assert output_of(example) == ""
