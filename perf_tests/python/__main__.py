"""Times weft from Python beside PyTorch, JAX and SciPy. Each result is checked."""

import argparse
import os

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of a GPU

import torch
from calls import beside_pytorch, beside_scipy
from gradients import with_gradients
from in_place import extremes, in_less_memory, meshes
from ways import DEVICE, microseconds

CONTESTS = {"memory": in_less_memory, "extremes": extremes, "meshes": meshes, "gradients": with_gradients}
CALLS = {"scipy": beside_scipy, "small": beside_pytorch}


def require_near(result: object, expected: object) -> None:
    """Within rounding of the largest element, since a sum may cancel."""
    pairs = (each if isinstance(each, tuple) else (each,) for each in (result, expected))
    for one, other in (map(torch.as_tensor, pair) for pair in zip(*pairs, strict=True)):
        bound = 1000 * torch.finfo(one.dtype).eps * float(other.abs().max()) if one.is_floating_point() else 0
        torch.testing.assert_close(one, other, rtol=0, atol=bound, check_device=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--order", type=int, default=16384 if DEVICE == "cuda" else 4096, help="scales each size")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--only", nargs="+", choices=[*CONTESTS, *CALLS], default=[*CONTESTS, *CALLS])
    options = parser.parse_args()
    torch.manual_seed(0)

    for group in options.only:
        title = f"\n{group + ', on ' + DEVICE:49}"
        if group in CONTESTS:
            print(f"{title}{'weft ms':>10}{'peer ms':>10}{'weft MB':>10}{'peer MB':>10}")
            for name, *ways in CONTESTS[group](options.order):
                results, seconds, sizes = zip(*(way.measure(options.repeats) for way in ways), strict=True)
                require_near(*results)
                figures = [f"{1e3 * each:10.3f}" for each in seconds] + [f"{each:10.0f}" for each in sizes]
                print(f"{name:48}", *figures, sep="", flush=True)
        else:
            print(f"{title}{'weft us':>10}{'peer us':>10}")
            for name, *calls in CALLS[group]():
                require_near(*(call() for call in calls))
                print(f"{name:48}", *(f"{each:10.1f}" for each in microseconds(*calls)), sep="", flush=True)


if __name__ == "__main__":
    main()
