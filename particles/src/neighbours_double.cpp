#include "particles/src/neighbours.hpp"

WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE, double)
