#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <iostream>
#include <string_view>

#include "support/paths.hpp"
#include "support/spaces.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  test::require_each_path();
  // Or Kokkos would fence for each tool that a test loads, and hide any fault in the order of the work.
  Kokkos::Tools::Experimental::set_request_tool_settings_callback(
      [](std::uint32_t /*count*/, Kokkos::Tools::Experimental::ToolSettings* settings) {
        settings->requires_global_fencing = std::getenv("WEFT_TEST_FENCING_TOOL") != nullptr;
      });
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (int i = 1; i < argc; ++i) {
    const std::string_view option = argv[i];
    if (option != "--large" && option != "--quick") {
      std::cerr << "unit_tests: unknown option " << option
                << ". It takes --large, --quick, and GoogleTest's and Kokkos's.\n";
      return 2;
    }
    (option == "--large" ? test::large_cases : test::quick_sweeps) = true;
  }
  return RUN_ALL_TESTS();
}
