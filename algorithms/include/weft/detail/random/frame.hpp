#pragma once

#include <weft/detail/random/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/random/host/fill.hpp>
#endif
#ifdef WEFT_TUNED_GPU
#include <weft/detail/random/gpu/fill.hpp>
#endif
