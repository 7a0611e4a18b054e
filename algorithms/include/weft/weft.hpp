#pragma once

#include <weft/broadcast.hpp>
#include <weft/copy.hpp>
#include <weft/cross.hpp>
#include <weft/fill.hpp>
#include <weft/for_each.hpp>
#include <weft/gather.hpp>
#include <weft/random.hpp>
#include <weft/record_vector.hpp>
#include <weft/records.hpp>
#include <weft/resize.hpp>
#include <weft/search.hpp>
#include <weft/select.hpp>
#include <weft/sort.hpp>
#include <weft/sum.hpp>
#include <weft/vec.hpp>
#include <weft/version.hpp>
#include <weft/wait_for.hpp>
#include <weft/workspace.hpp>

#if __has_include(<weft/mesh.hpp>)
#include <weft/mesh.hpp>
#include <weft/neighbours.hpp>
#endif
#if __has_include(<weft/blas.hpp>)
#include <weft/blas.hpp>
#endif
#if __has_include(<weft/lapack.hpp>)
#include <weft/lapack.hpp>
#endif
