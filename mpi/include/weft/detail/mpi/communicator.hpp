#pragma once

// Every MPI call is in a header, so that any MPI serves.

#include <mpi.h>

#include <exception>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <weft/detail/base/checks.hpp>

namespace weft::detail {

inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error("weft: MPI failed: " + std::string(text, length));
}

/// One rank's part in a step that all take. An exception is kept until all know of it, so none is left waiting.
class Attempt {
 public:
  enum Result { Done, Failed, Refused };
  /// As MPI_MAXLOC takes it.
  struct Verdict {
    int result;
    int rank;
  };

  template <class Step>
  Attempt(int rank, const Step& step) : m_own{Done, rank} {
    try {
      step();
    } catch (const std::invalid_argument& error) {
      keep(Refused, error.what());
    } catch (const std::exception& error) {
      keep(Failed, error.what());
    } catch (...) {
      keep(Failed, "an exception of an unknown type");
    }
  }

  const Verdict& verdict() const { return m_own; }

  /// Collective, if any rank has failed. One that has not throws the message of the worst.
  void conclude(MPI_Comm comm, Verdict worst) const {
    if (worst.result == Done) return;
    char text[1024] = {};
    m_message.copy(text, sizeof(text) - 1);
    check_mpi(MPI_Bcast(text, sizeof(text), MPI_CHAR, worst.rank, comm));
    if (m_error) std::rethrow_exception(m_error);
    const std::string message = text + (" (on rank " + std::to_string(worst.rank) + ')');
    if (worst.result == Refused) throw std::invalid_argument(message);
    throw std::runtime_error(message);
  }

 private:
  void keep(Result result, const char* message) {
    m_own.result = result;
    m_error = std::current_exception();
    m_message = message;
  }

  Verdict m_own;
  std::exception_ptr m_error;
  std::string m_message;
};

struct Communicator {
  MPI_Comm comm;
  int rank = 0;
  int size = 0;

  Communicator(const char* routine, MPI_Comm given) : comm(given) {
    detail::require(comm != MPI_COMM_NULL, routine, "the communicator must not be MPI_COMM_NULL");
    int is_inter = 0;
    check_mpi(MPI_Comm_test_inter(comm, &is_inter));
    detail::require(is_inter == 0, routine, "the communicator must not be an intercommunicator");
    check_mpi(MPI_Comm_rank(comm, &rank));
    check_mpi(MPI_Comm_size(comm, &size));
  }

  /// Runs `step` on each rank. If it throws on any, all throw.
  template <class Step>
  void all_or_none(const Step& step) const {
    const Attempt attempt(rank, step);
    Attempt::Verdict worst{};
    check_mpi(MPI_Allreduce(&attempt.verdict(), &worst, 1, MPI_2INT, MPI_MAXLOC, comm));
    attempt.conclude(comm, worst);
  }

  /// Those of rank 0.
  std::string broadcast(std::string bytes) const {
    auto length = static_cast<int>(bytes.size());
    check_mpi(MPI_Bcast(&length, 1, MPI_INT, 0, comm));
    bytes.resize(length);
    check_mpi(MPI_Bcast(bytes.data(), length, MPI_BYTE, 0, comm));
    return bytes;
  }

  /// Collective. Whether rank 0 has the same bytes.
  bool agrees(const std::string& own) const { return broadcast(own) == own; }
};

/// weft's duplicate of a user's communicator, whose messages match no receive of the user's. It is made once, and is
/// freed with the original. Objects refer to it by a number, so that they can tell when it is gone.
class Channel : public Communicator {
 public:
  /// Collective.
  static Channel& of(const char* routine, MPI_Comm given) {
    static const int key = [] {
      int made = 0;
      check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &made, nullptr));
      return made;
    }();
    const Communicator original(routine, given);
    void* channel = nullptr;
    int is_found = 0;
    check_mpi(MPI_Comm_get_attr(original.comm, key, &channel, &is_found));
    if (is_found == 0) {
      MPI_Comm duplicate{};
      check_mpi(MPI_Comm_dup(given, &duplicate));
      const std::scoped_lock lock(mutex);
      ++last_number;
      channel = &living().try_emplace(last_number, routine, duplicate, last_number).first->second;
      check_mpi(MPI_Comm_set_attr(given, key, channel));
    }
    return *static_cast<Channel*>(channel);
  }

  static Channel& numbered(const char* routine, index_t number) {
    const std::scoped_lock lock(mutex);
    const auto found = living().find(number);
    detail::require(found != living().end(), routine, "the communicator must not have been freed");
    return found->second;
  }

  Channel(const char* routine, MPI_Comm duplicate, index_t number)
      : Communicator(routine, duplicate), m_number(number) {}

  index_t number() const { return m_number; }

  static constexpr int tag_of_data = 0;
  /// A rank may start the next round of counts while another still listens for the last.
  int next_tag_of_counts() { return m_tag_of_counts = 3 - m_tag_of_counts; }

 private:
  static std::map<index_t, Channel>& living() {
    static auto& channels = *new std::map<index_t, Channel>;  // for a program that finalizes MPI as it exits
    return channels;
  }

  static int forget(MPI_Comm /*original*/, int /*key*/, void* value, void* /*extra*/) {
    MPI_Comm duplicate = static_cast<Channel*>(value)->comm;
    {
      const std::scoped_lock lock(mutex);
      living().erase(static_cast<Channel*>(value)->number());
    }
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    return has_ended == 0 ? MPI_Comm_free(&duplicate) : MPI_SUCCESS;
  }

  static inline std::mutex mutex;
  static inline index_t last_number = 0;
  index_t m_number;
  int m_tag_of_counts = 1;
};

}  // namespace weft::detail
