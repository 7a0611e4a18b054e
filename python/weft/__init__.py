"""Packed and band linear algebra, batches, random fills, sorts and sums, in place on the arrays of other libraries.

Arrays come first, and options and scalars go by keyword. A call returns its output, and converts nothing.
"""

try:
    from weft._native import backend as backend
except ImportError as fault:
    if "libcuda." not in str(fault):
        raise
    raise RuntimeError(
        "weft was built for CUDA, and finds no driver of a GPU. To do without one, install it with WEFT_BACKEND=openmp"
    ) from fault

from weft import blas as blas
from weft import lapack as lapack
from weft import linalg as linalg
from weft._distributions import Normal as Normal
from weft._distributions import Uniform as Uniform
from weft._native import release_workspace as release_workspace
from weft._native import set_workspace_limit as set_workspace_limit
from weft._native import version as _version
from weft._native.weft import *
from weft._publish import publish as _publish

__version__: str = _version

_publish(globals(), vars(blas), vars(blas.batched), vars(lapack), vars(lapack.batched))
