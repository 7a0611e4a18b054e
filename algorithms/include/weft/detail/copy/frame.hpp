#pragma once

#include <weft/detail/copy/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/copy/host/records.hpp>
#endif
