"""A way to do a job, and what it costs."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import weft

DEVICE = "cuda" if weft.backend == "cuda" else "cpu"


@dataclass
class Way:
    """`inputs` are what the way must keep, and `run` gets copies of them. Neither `copy` nor `compared` is timed."""

    inputs: Sequence[torch.Tensor]
    run: Callable[..., Any]
    copy: Callable[[torch.Tensor], object] = torch.clone
    compared: Callable[[Any], object] = lambda result: result

    def measure(self, repeats: int) -> tuple[object, float, float]:
        """The result, the median of the seconds, and the MB of the inputs and of all that PyTorch allocates."""
        seconds = []
        for _ in range(repeats + 1):
            copies = [*map(self.copy, self.inputs)]
            finish()
            start = time.perf_counter()
            result = self.run(*copies)
            finish()
            seconds.append(time.perf_counter() - start)
        copies = [*map(self.copy, self.inputs)]
        with torch.profiler.profile(profile_memory=True, acc_events=True) as profile:
            self.run(*copies)
        events = sorted(profile.profiler.kineto_results.events(), key=lambda event: event.start_ns())
        changes = [event.nbytes() for event in events if event.device_type().name.lower() == DEVICE]
        peak = np.cumsum([0, *changes]).max() + sum(tensor.nbytes for tensor in self.inputs)
        is_counted = all(isinstance(each, torch.Tensor) for each in copies)
        return self.compared(result), statistics.median(seconds[1:]), peak / 1e6 if is_counted else np.nan


Contest = tuple[str, Way, Way]
"""A name, weft's way and the peer's."""


def finish() -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


def random(*shape: int) -> torch.Tensor:
    return torch.rand(shape, dtype=torch.float64, device=DEVICE)


def definite(*shape: int) -> torch.Tensor:
    a = random(*shape, shape[-1])
    return a + a.mT + 2 * shape[-1] * torch.eye(shape[-1], device=DEVICE)


def microseconds(*calls: Callable[[], object]) -> list[float]:
    """The medians, of turns that last about 20 ms each."""

    def once(call: Callable[[], object], count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        finish()
        return (time.perf_counter() - start) / count * 1e6

    counts = [1 + int(2e4 / min(once(call, 1), once(call, 1))) for call in calls]
    turns = [[*map(once, calls, counts)] for _ in range(9)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]
