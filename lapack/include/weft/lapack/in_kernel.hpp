#pragma once

// Each routine runs inside a kernel by the rules of <weft/blas/in_kernel.hpp>. Each member of a team gets the result.

#include <weft/lapack.hpp>
