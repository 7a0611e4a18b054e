#pragma once

// Inside a kernel, the first argument of a routine is a team's member, or `weft::seq` for one thread.
//
// In a team each thread and lane calls, with the same arguments, outside any nested range or `single`. The call begins
// and ends with a barrier. An operand is a View, and with `seq` also a C array, a Kokkos::Array or a row's array. A
// wrong extent or option, and an output that starts where an input does, abort with a message.

#include <weft/blas.hpp>
