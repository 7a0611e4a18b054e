#pragma once

// One checkpoint for all ranks: `Checkpoint(comm, path)`, and `load` with a communicator. Link weft::mpi and
// weft::hdf5.

#include <weft/detail/mpi/communicator.hpp>
#include <weft/hdf5.hpp>

namespace weft {

namespace detail {

template <>
class SaversIn<MPI_Comm> : public Savers {
 public:
  SaversIn(const char* routine, MPI_Comm comm) : m_routine(routine), m_channel(Channel::of(routine, comm).number()) {}

  int rank() const override { return channel().rank; }
  int size() const override { return channel().size; }
  void all_or_none(const std::function<void()>& step) const override { channel().all_or_none(step); }
  std::string broadcast(const std::string& bytes) const override { return channel().broadcast(bytes); }

  Share share_of(index_t count) const override {
    Share share{0, count, 0};
    check_mpi(MPI_Scan(&count, &share.first, 1, MPI_INT64_T, MPI_SUM, channel().comm));
    check_mpi(MPI_Allreduce(&count, &share.total, 1, MPI_INT64_T, MPI_SUM, channel().comm));
    share.first -= count;
    return share;
  }

 private:
  const Channel& channel() const { return Channel::numbered(m_routine, m_channel); }

  const char* m_routine;
  index_t m_channel;
};

}  // namespace detail

/// An even share of the records of `group`, in order of rank. It is collective, and otherwise like the `load` of one
/// process.
template <class Record, class Layout = SoA, detail::ExecutionSpace Exec>
[[nodiscard]] auto load(const Exec& exec, MPI_Comm comm, const std::filesystem::path& path, const std::string& group) {
  return detail::load_share<Record, Layout>(exec, detail::SaversIn<MPI_Comm>("load", comm), path, group, nullptr);
}

/// The same, where a field that the file lacks is taken from `missing`.
template <class Record, class Layout = SoA, detail::ExecutionSpace Exec>
[[nodiscard]] auto load(const Exec& exec, MPI_Comm comm, const std::filesystem::path& path, const std::string& group,
                        const std::type_identity_t<Record>& missing) {
  return detail::load_share<Record, Layout>(exec, detail::SaversIn<MPI_Comm>("load", comm), path, group, &missing);
}

}  // namespace weft
