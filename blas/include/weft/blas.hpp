#pragma once

// The structured BLAS. The first argument of a routine says where it runs: on an execution space instance, or inside a
// kernel on a team's member or `weft::seq`. `blas::batched` has each routine for a batch.

#include <weft/blas/arithmetic.hpp>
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
