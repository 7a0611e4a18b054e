#include <weft/detail/positions.hpp>

namespace weft::detail {

void require_axis(const char* routine, int axis, double lower, double upper, bool has_finite_length) {
  if (lower < upper && has_finite_length) return;
  Message message(routine);
  message << "each axis of the domain must have a finite length above 0, and axis " << axis;
  say_real(message, " runs from ", lower);
  say_real(message, " to ", upper);
  throw_fault(message);
}

}  // namespace weft::detail
