#pragma once

#include <unistd.h>

#include <weft/hdf5.hpp>

#include "support/records.hpp"

namespace test {

namespace fs = std::filesystem;
inline const fs::path stored = WEFT_TEST_CHECKPOINTS;

template <class Exec>
class Checkpoints : public testing::Test {
 protected:
  Checkpoints() { fs::create_directories(folder); }
  ~Checkpoints() override { fs::remove_all(folder); }

  static void save(index_t n, const fs::path& to, const std::string& group) {
    weft::save(Exec(), records_of<weft::SoA, Exec>(numbered_from<Cell>(0, n)), to, group);
  }

  static testing::AssertionResult holds(index_t n, const fs::path& from, const std::string& group) {
    return same_values(values_of(weft::load<Cell>(Exec(), from, group)), numbered_from<Cell>(0, n));
  }

  static std::string error_of(const std::function<void()>& call) {
    try {
      call();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "no error";
  }

  /// A death test's child runs the test again, and must find the same folder.
  static fs::path shared_folder() {
    setenv("WEFT_TEST_PROCESS", std::to_string(getpid()).c_str(), 0);
    return fs::temp_directory_path() / (std::string("weft-") + getenv("WEFT_TEST_PROCESS"));
  }

  const fs::path folder = shared_folder();
  const fs::path path = folder / "state.h5";
};

#define EXPECT_SAYS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

}  // namespace test
