"""The BLAS on batches of small problems."""

from weft._native.weft_blas_batched import *
