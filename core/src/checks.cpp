#include <stdexcept>
#include <utility>
#include <weft/detail/base/checks.hpp>

namespace weft::detail {

void refuse(std::string_view routine, std::string_view rule, std::initializer_list<Description> operands) {
  std::string message = "weft::";
  message.append(routine).append(": ").append(rule);
  const char* separator = "; got ";
  for (const Description& operand : operands) {
    message.append(std::exchange(separator, ", "));
    message.append(operand.label.empty() ? "unlabelled" : '"' + operand.label + '"').append(" (");
    const char* times = "";
    for (const index_t extent : operand.extents) {
      message.append(std::exchange(times, " x ")).append(std::to_string(extent));
    }
    message.append(")");
  }
  throw std::invalid_argument(message);
}

}  // namespace weft::detail
