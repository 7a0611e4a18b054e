#include <csignal>
#include <fstream>
#include <weft/vec.hpp>

#include "hdf5/checkpoints.hpp"

namespace test {

struct Narrow {
  std::uint8_t count;
  std::int32_t charge;
  float mass;
};
WEFT_RECORD(Narrow, count, charge, mass);

struct Widened {
  std::int16_t count;
  double charge, mass;
  weft::Vec<int, 2> added;
  bool operator==(const Widened&) const = default;
};
WEFT_RECORD(Widened, count, charge, mass, added);

struct Lossy {
  float charge;
};
WEFT_RECORD(Lossy, charge);

template <class Exec>
using NewFiles = Checkpoints<Exec>;
TYPED_TEST_SUITE(NewFiles, Spaces, SpaceName);

TYPED_TEST(NewFiles, OnlyACommitReplacesTheFile) {
  this->save(7, this->path, "old");
  const auto cells = records_of<weft::AoS, TypeParam>(numbered_from<Cell>(0, 300));
  const auto start = [&] {
    weft::Checkpoint file(this->path);
    file.save(TypeParam(), cells, "run/cells");
    file.save(TypeParam(), weft::subrange(cells, 0, 0), "run/none");
    return file;
  };
  start();
  EXPECT_EXIT(([&] {
                const auto file = start();
                raise(SIGKILL);
              }()),
              testing::KilledBySignal(SIGKILL), "");
  weft::Checkpoint file = start();
  EXPECT_TRUE(refuses([&] { file.save(TypeParam(), cells, "/run/cells/"); }, "only once"));
  file = start();
  EXPECT_SAYS(this->error_of([&] { this->save(1, this->path, "old"); }), "not committed");
  EXPECT_TRUE(this->holds(7, this->path, "old"));
  file.commit();
  EXPECT_TRUE(refuses([&] { file.commit(); }, "must not have been committed"));
  this->save(2, this->path, "later");
  EXPECT_TRUE(this->holds(300, this->path, "run/cells") && this->holds(0, this->path, "run/none"));
  EXPECT_SAYS(this->error_of([&] { static_cast<void>(this->holds(7, this->path, "old")); }), "doesn't exist");
  EXPECT_EQ(std::distance(fs::directory_iterator(this->folder), {}), 1);
}

TYPED_TEST(NewFiles, AnAttributeComesBackExactlyOrNotAtAll) {
  weft::Checkpoint file(this->path);
  file.set("step", 1);
  file.set("step", -300);
  file.set("seed", UINT64_MAX);
  file.set("dt", 0.1);
  file.set("is done", true);
  file.set("title", "Ångström");
  file.commit();
  EXPECT_EQ(weft::load_attribute<float>(this->path, "step"), -300);
  EXPECT_EQ(weft::load_attribute<std::uint64_t>(this->path, "seed"), UINT64_MAX);
  EXPECT_EQ(weft::load_attribute<double>(this->path, "dt"), 0.1);
  EXPECT_TRUE(weft::load_attribute<bool>(this->path, "is done"));
  EXPECT_EQ(weft::load_attribute<std::string>(this->path, "title"), "Ångström");
  EXPECT_EQ(weft::load_attribute<std::string>(stored / "h5py.h5", "note"), "kept by a save");
  for (const char* name : {"step", "seed", "dt", "title"})
    EXPECT_SAYS(this->error_of([&] { static_cast<void>(weft::load_attribute<unsigned>(this->path, name)); }),
                "cannot hold");
  EXPECT_SAYS(this->error_of([&] { static_cast<void>(weft::load_attribute<int>(this->path, "time")); }),
              "no such attribute");
}

TYPED_TEST(NewFiles, ALoadWidensAndFillsIn) {
  const TypeParam exec;
  weft::save(exec, records_of<weft::SoA, TypeParam>(std::vector<Narrow>{{200, INT32_MIN + 1, 0.1F}}), this->path,
             "ions");
  const std::vector<Widened> expected{{200, INT32_MIN + 1, 0.1F, {3, 4}}};
  EXPECT_TRUE(values_of(weft::load<Widened>(exec, this->path, "ions", {0, 0, 0, {3, 4}})) == expected);
  EXPECT_SAYS(this->error_of([&] { static_cast<void>(weft::load<Widened>(exec, this->path, "ions")); }), "\"added\"");
  EXPECT_SAYS(this->error_of([&] { static_cast<void>(weft::load<Lossy>(exec, this->path, "ions")); }), "is int32");
  EXPECT_SAYS(this->error_of([&] { static_cast<void>(weft::load<Cell>(exec, this->path, "ions", {})); }), "no dataset");
}

/// read_xdmf.py opens what this leaves in the folder that it names.
TYPED_TEST(NewFiles, XdmfKeepsNamesAsText) {
  const char* kept = std::getenv("WEFT_TEST_KEEP");
  const fs::path shown = (kept == nullptr ? this->folder : kept) / "a & b.h5";
  const auto cells = records_of<weft::SoA, TypeParam>(numbered_from<Cell>(0, 5));
  const auto commit = [&](const std::string& group, const std::string& positions) {
    weft::Checkpoint file(shown);
    file.save(TypeParam(), cells, group);
    file.set("title", "Ångström");
    file.add_to_xdmf(group, positions);
    file.commit();
  };
  EXPECT_TRUE(refuses([&] { commit("cells", "m"); }, "a field of 2 or 3 reals"));
  EXPECT_TRUE(refuses([&] { commit("a:b", "v"); }, "no colon"));
  commit("<\"cells\">", "v");
  std::ostringstream text;
  text << std::ifstream(fs::path(shown).replace_extension(".xdmf")).rdbuf();
  EXPECT_SAYS(text.str(), ">a &#38; b.h5:/&#60;&#34;cells&#34;&#62;/v<");
}

}  // namespace test
