#pragma once

#include <weft/detail/search/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/search/host/search.hpp>
#endif
#ifdef WEFT_TUNED_GPU
#include <weft/detail/search/gpu/search.hpp>
#endif
