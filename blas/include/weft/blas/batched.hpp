#pragma once

// Each routine for a batch: `batched::spmv(exec, uplo, alpha, AP, x, beta, y)` takes AP(b, :), x(b, :) and y(b, :). An
// operand is a View or a field of Records. The output gives the batch's size, and an input whose first extent is 1
// serves each member. No call fences.

#include <weft/blas.hpp>
