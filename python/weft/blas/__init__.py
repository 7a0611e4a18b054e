"""The structured BLAS, on triangular, symmetric and Hermitian matrices in full, packed and band storage.

`ap` holds a triangle column by column. `ab` has a row for each diagonal: ab[ku + i - j, j] is A[i, j].
"""

from weft._native.weft_blas import *
from weft.blas import batched as batched
