"""Cholesky, inverses, and tridiagonal and band solves, on batches of small problems."""

from weft._native.weft_lapack_batched import *
