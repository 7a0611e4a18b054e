"""What a factorisation raises when it is given no array for `info`."""

from numpy.linalg import LinAlgError


class _Failure(LinAlgError, ArithmeticError):
    _cause: str

    def __init__(self, info: int, member: int | None = None) -> None:
        super().__init__(info, member)
        self.info = info
        self.member = member

    def __str__(self) -> str:
        where = "" if self.member is None else f", in member {self.member}"
        return f"the call failed, and its input is overwritten: {self._cause.format(self.info)}{where}"


class NotPositiveDefinite(_Failure):
    """`info` is the order of the first leading minor that is not, and `member` the first of a batch to fail."""

    _cause = "the leading minor of order {} is not positive definite"


class Singular(_Failure):
    """`info` counts from 1 to the first pivot that is zero or NaN, and `member` is the first of a batch to fail."""

    _cause = "pivot {}, counted from 1, is zero or NaN"
