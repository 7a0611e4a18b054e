#pragma once

// Each routine for a batch, by the rules of <weft/blas/batched.hpp>. The result of member b goes to element b of a last
// argument. A member that fails has a NaN in its outputs, and harms no other. B is B(b, :) or B(b, :, :).

#include <weft/lapack.hpp>
