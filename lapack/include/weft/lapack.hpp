#pragma once

#include <weft/blas.hpp>
#include <weft/lapack/band.hpp>
#include <weft/lapack/cholesky.hpp>
