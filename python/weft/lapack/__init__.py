"""Cholesky's factors, solves and log-determinants, in the storage of `weft.blas`."""

from weft._errors import NotPositiveDefinite as NotPositiveDefinite
from weft._errors import Singular as Singular
from weft._native.weft_lapack import *
from weft.lapack import batched as batched
