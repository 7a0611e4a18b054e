// A checkpoint shares its file with other contents, other savers and other programs. None of them may lose anything.

#include <hdf5.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <numeric>

#include "hdf5/checkpoints.hpp"

namespace test {

struct Position {
  double x;
  bool operator==(const Position&) const = default;
};
WEFT_RECORD(Position, x);

struct Letter {
  char letter;
  bool operator==(const Letter&) const = default;
};
WEFT_RECORD(Letter, letter);

/// A file through HDF5's own calls. Closing it closes all that was opened in it.
class OpenFile {
 public:
  OpenFile(const fs::path& path, unsigned mode) : m_id(H5Fopen(path.c_str(), mode, H5P_DEFAULT)) {}
  ~OpenFile() {
    std::vector<hid_t> objects(H5Fget_obj_count(m_id, H5F_OBJ_ALL | H5F_OBJ_LOCAL));
    H5Fget_obj_ids(m_id, H5F_OBJ_ALL | H5F_OBJ_LOCAL, objects.size(), objects.data());
    for (const hid_t object : objects) H5Idec_ref(object);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  operator hid_t() const { return m_id; }

  hobj_ref_t address_of(const char* name) const {
    hobj_ref_t address = 0;
    EXPECT_GE(H5Rcreate(&address, m_id, name, H5R_OBJECT, -1), 0) << name;
    return address;
  }
  bool has_attribute(const char* object, const char* name) const {
    return H5Aexists_by_name(m_id, object, name, H5P_DEFAULT) > 0;
  }

 private:
  hid_t m_id;
};

class SharedFile : public Checkpoints<Kokkos::DefaultHostExecutionSpace> {
 protected:
  using Host = Kokkos::DefaultHostExecutionSpace;

  SharedFile() {
    fs::copy_file(stored / "shared.h5", path);
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
  }

  static std::vector<Position> counted(index_t n, double first) {
    std::vector<Position> values(n);
    for (Position& value : values) value.x = first++;
    return values;
  }
  static void save_positions(index_t n, const fs::path& to, const std::string& group, double first = 7) {
    weft::save(Host(), records_of<weft::SoA, Host>(counted(n, first)), to, group);
  }
  std::vector<Position> positions_in(const std::string& group) const {
    return values_of(weft::load<Position>(Host(), path, group));
  }
  std::string error_of_saving(index_t n, const std::string& group) const {
    return error_of([&] { save_positions(n, path, group); });
  }
};

TEST_F(SharedFile, OtherContentsStayAsTheyWere) {
  const auto addresses = [&] {
    const OpenFile file(path, H5F_ACC_RDONLY);
    std::vector<hobj_ref_t> found;
    for (const char* name : {"ordered", "mesh/axis", "mesh/density", "density", "log", "run", "run/history"})
      found.push_back(file.address_of(name));
    return found;
  };
  const std::vector<hobj_ref_t> before = addresses();
  save(4, path, "run/electrons");
  for (const index_t n : {3, 1000, 0, 5}) {
    save_positions(n, path, "run");
    EXPECT_EQ(positions_in("run"), counted(n, 7));
  }
  EXPECT_TRUE(holds(4, path, "run/electrons"));
  EXPECT_EQ(addresses(), before);  // so each reference and each hard link holds

  const OpenFile file(path, H5F_ACC_RDWR);
  EXPECT_TRUE(file.has_attribute("run", "time"));
  EXPECT_TRUE(file.has_attribute("run/x", "units"));
  EXPECT_TRUE(file.has_attribute("ordered", "note 9"));
  const hsize_t longer = 9;
  EXPECT_GE(H5Dset_extent(H5Dopen2(file, "log", H5P_DEFAULT), &longer), 0);
  std::vector<index_t> history(50), expected(50);
  std::iota(expected.begin(), expected.end(), 0);
  H5Dread(H5Dopen2(file, "run/history", H5P_DEFAULT), H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, history.data());
  EXPECT_EQ(history, expected);
}

TEST_F(SharedFile, ALinkOrAScaleNeverCarriesASaveToOtherData) {
  save_positions(3, path, "second");
  EXPECT_EQ(positions_in("second"), counted(3, 7));
  EXPECT_EQ(positions_in("first"), counted(3, 1));

  const hobj_ref_t scaled = OpenFile(path, H5F_ACC_RDONLY).address_of("scaled/x");
  save_positions(3, path, "scaled");
  EXPECT_EQ(OpenFile(path, H5F_ACC_RDONLY).address_of("scaled/x"), scaled);
  EXPECT_SAYS(error_of_saving(4, "scaled"), "dimension scale");
  EXPECT_SAYS(error_of_saving(3, "latest"), "has another name");
  save_positions(3, folder / "other.h5", "part");
  EXPECT_SAYS(error_of_saving(3, "elsewhere/part"), "link to another file");
}

TEST_F(SharedFile, AStructWithFewerFieldsIsRefused) {
  save(3, path, "first");  // a group that only h5py has written keeps its x
  EXPECT_SAYS(error_of_saving(5, "first"),
              "fields that the struct lacks: \"alive\", \"m\", \"phase\", \"species\", \"v\"");
  save(4, path, "cells");
  EXPECT_SAYS(error_of_saving(4, "cells"), "\"v\"");
  EXPECT_TRUE(holds(4, path, "cells"));
}

TEST_F(SharedFile, AFileThatIsOpenForWritingIsRefused) {
  {
    const OpenFile file(path, H5F_ACC_RDWR);
    EXPECT_SAYS(error_of_saving(3, "new"), "open for writing");
  }
  const OpenFile file(path, H5F_ACC_RDONLY);
  EXPECT_EQ(error_of_saving(3, "new"), "no error");
}

TEST_F(SharedFile, SaversWaitForEachOther) {
  constexpr int savers = 3;
  constexpr int rounds = 8;
  const auto group_of = [](int saver, int round) { return std::to_string(saver) + '/' + std::to_string(round); };
  const auto records = records_of<weft::SoA, Host>(counted(1000, 7));  // too few to wake a thread, which a fork lacks
  for (int saver = 0; saver < savers; ++saver) {
    if (fork() != 0) continue;
    alarm(60);
    for (int round = 0; round < rounds; ++round) weft::save(Host(), records, path, group_of(saver, round));
    std::_Exit(0);
  }
  for (int saver = 0, status = 0; saver < savers; ++saver) EXPECT_TRUE(wait(&status) > 0 && status == 0);
  for (int k = 0; k < savers * rounds; ++k) EXPECT_EQ(positions_in(group_of(k % savers, k / savers)), counted(1000, 7));
  EXPECT_EQ(positions_in("run"), counted(3, 1));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(SharedFile, ItKeepsItsPermissions) {
  const gid_t group = geteuid() == 0 ? 12 : getegid();
  ASSERT_EQ(chown(path.c_str(), static_cast<uid_t>(-1), group), 0);
  const bool is_tagged = setxattr(path.c_str(), "user.tag", "kept", 4, 0) == 0;
  chmod(path.c_str(), 0664);
  save_positions(5, path, "run");
  struct stat status {};
  stat(path.c_str(), &status);
  EXPECT_EQ(status.st_mode & 07777, 0664);
  EXPECT_EQ(status.st_gid, group);
  EXPECT_EQ(getxattr(path.c_str(), "user.tag", nullptr, 0), is_tagged ? 4 : -1);

  chmod(path.c_str(), 0400);
  EXPECT_SAYS(error_of_saving(3, "run"), geteuid() == 0 ? "read-only" : "Permission denied");
  EXPECT_EQ(positions_in("run"), counted(5, 7));
}

TEST_F(SharedFile, ALinkToNoFileGetsItsTarget) {
  fs::create_symlink("middle.h5", folder / "link.h5");
  fs::create_symlink("target.h5", folder / "middle.h5");
  save(2, folder / "link.h5", "cells");
  EXPECT_TRUE(fs::is_symlink(folder / "link.h5") && fs::is_symlink(folder / "middle.h5"));
  EXPECT_TRUE(holds(2, folder / "target.h5", "cells"));
}

TEST_F(SharedFile, RepeatedSavesOfAnySizesLeaveItsSizeBounded) {
  constexpr index_t most = 3000;
  const index_t live_bytes = 2 * most * sizeof(Cell) + fs::file_size(path);
  for (const fs::path& file : {path, folder / "own.h5"}) {
    Dice dice(1);
    for (int step = 0; step < 150; ++step) {
      const index_t n = step < 50 ? most - 50 + step : dice.roll(0, most);
      save(n, file, step % 2 == 0 ? "electrons" : "ions");
      ASSERT_TRUE(holds(n, file, step % 2 == 0 ? "electrons" : "ions"));
    }
    EXPECT_LT(fs::file_size(file), 3 * live_bytes) << file;
  }
}

TEST_F(SharedFile, AVirtualDatasetLoadsIfItsSourcesAreThere) {
  const auto error_in = [&](const char* group) { return error_of([&] { positions_in(group); }); };
  save_positions(3, folder / "rank0.h5", "part", 0);
  EXPECT_SAYS(error_in("joined"), "missing from \"rank1.h5\"");
  save_positions(3, folder / "rank1.h5", "part", 3);
  EXPECT_EQ(positions_in("joined"), counted(6, 0));
  EXPECT_SAYS(error_in("hollow"), "claims 1099511627776 records");
  EXPECT_SAYS(error_in("circular"), "its own source");
}

TEST_F(SharedFile, ACharLoadsWithEitherSign) {
  for (const char* group : {"signed", "unsigned"})
    EXPECT_EQ(values_of(weft::load<Letter>(Host(), path, group)), (std::vector<Letter>{{'A'}, {'\310'}}));
}

}  // namespace test
