// The sizes that the GPU schedules choose, against the limits in NVIDIA's data sheets and programming guide.

#include <gtest/gtest.h>

#include <weft/detail/gpu/limits.hpp>

namespace test {

using namespace weft::detail;  // NOLINT(google-build-using-namespace)

struct Card {
  const char* name;
  int architecture;
  GpuLimits limits;
};

constexpr Card cards[] = {
    {"V100", 700, {80, {2048, 96 << 10}, 6 << 20}},    {"T4", 750, {40, {1024, 64 << 10}, 4 << 20}},
    {"A100", 800, {108, {2048, 164 << 10}, 40 << 20}}, {"L40S", 890, {142, {1536, 100 << 10}, 96 << 20}},
    {"H200", 900, {132, {2048, 228 << 10}, 60 << 20}}, {"RTX 5090", 1200, {170, {1536, 100 << 10}, 96 << 20}}};

TEST(GpuLimits, AnyLaunchFitsEachCard) {
  for (const Card& card : cards) {
    SCOPED_TRACE(card.name);
    const Multiprocessor& real = card.limits.each;
    for (const int threads : {warp_size, 128, team_size, largest_team}) {
      for (const weft::index_t scratch : {weft::index_t{0}, most_scratch_bytes / 2, most_scratch_bytes}) {
        for (int wanted = 1; wanted <= 8; ++wanted) {
          const auto fits = [&](int teams) {
            return teams * threads <= real.threads && teams * scratch <= real.scratch_bytes;
          };
          const int resident = multiprocessor_of(card.architecture).holds(wanted, threads, scratch);
          EXPECT_TRUE(resident >= 1 && fits(resident));
          EXPECT_TRUE(resident == wanted || !fits(resident + 1));
          EXPECT_EQ(card.limits.teams_at_once(wanted, threads, scratch), resident * card.limits.multiprocessors);
          EXPECT_TRUE(fits(multiprocessor_of(0).holds(wanted, threads, scratch))) << "as an unknown card";
        }
      }
    }
  }
}

}  // namespace test
