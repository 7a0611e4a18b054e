"""What `fill_random` draws from. The output gives the dtype."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Uniform:
    """Uniform on [lo, hi), for reals and integers."""

    lo: float = 0
    hi: float = 1


@dataclass(frozen=True)
class Normal:
    """Gaussian, for reals."""

    mean: float = 0
    sd: float = 1
