#pragma once

#include <weft/detail/for_each/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/for_each/host/blocks.hpp>
#endif
