#pragma once

#include <weft/detail/copy/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/copy/host/records.hpp>
#endif
#ifdef WEFT_TUNED_GPU
#include <weft/detail/copy/gpu/records.hpp>
#endif
