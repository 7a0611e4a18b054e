#pragma once

#include <weft/detail/scatter_add/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/scatter_add/host/bins.hpp>
#endif
