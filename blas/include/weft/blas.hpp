#pragma once

#include <weft/blas/matmul.hpp>
#include <weft/blas/matvec.hpp>
#include <weft/blas/options.hpp>
#include <weft/blas/solve.hpp>
#include <weft/blas/storage.hpp>
#include <weft/blas/triangular.hpp>
#include <weft/blas/update.hpp>
#include <weft/version.hpp>
#include <weft/wait_for.hpp>
#include <weft/workspace.hpp>
