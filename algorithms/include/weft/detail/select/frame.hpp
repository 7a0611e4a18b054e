#pragma once

#include <weft/detail/select/generic.hpp>

#ifdef WEFT_TUNED_GPU
#include <weft/detail/select/gpu/marks.hpp>
#endif
