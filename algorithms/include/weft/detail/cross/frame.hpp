#pragma once

#include <weft/detail/cross/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/cross/host/blocks.hpp>
#endif
#ifdef WEFT_TUNED_GPU
#include <weft/detail/cross/gpu/rows.hpp>
#endif
