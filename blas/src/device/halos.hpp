#pragma once

// A triangular band multiplies in place if each team's inputs just outside its own outputs are saved first.

#include <weft/detail/exec/lease.hpp>

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/device_teams.hpp>
#include "blas/src/generic/stored_matvec.hpp"

namespace weft::blas::detail {

/// Team t finds x(its first output + start + k) at `saved[t * reach + k]`.
template <class T>
struct Halos {
  T* saved = nullptr;
  int reach = 0;
  int start = 0;

  /// Fills the `margin` places on each side of a team's `outputs` inputs in scratch, with zeros past the ends of x.
  KOKKOS_FORCEINLINE_FUNCTION void load(const Matvec<T>& matvec, const DeviceTeam& team, int outputs, int margin,
                                        T* inputs) const {
    const index_t number = team.league_rank();
    WEFT_UNROLL_BY(1)
    for (int k = team.team_rank(); k < 2 * margin; k += team_size) {
      const int j = k < margin ? k - margin : outputs + k - margin;
      const index_t i = number * outputs + j;
      const bool is_saved = j >= start && j < start + reach;
      const bool exists = i >= 0 && i < matvec.x.extent(0) && (is_saved || !matvec.is_in_place());
      inputs[j] = !exists ? T(0) : is_saved ? saved[number * reach + j - start] : matvec.x(i, 0);
    }
  }
};

template <class T>
struct SaveHalos {
  Halos<T> halos;
  Strided<const T, 2> x;
  int outputs_per_team;

  KOKKOS_FUNCTION void operator()(index_t slot) const {
    const index_t i = slot / halos.reach * outputs_per_team + halos.start + slot % halos.reach;
    if (i >= 0 && i < x.extent(0)) halos.saved[slot] = x(i, 0);
  }
};

template <class T>
class SavedHalos {
 public:
  /// Saves nothing for a product that is not in place, or that one team does.
  template <class Exec>
  SavedHalos(const Exec& exec, const Matvec<T>& matvec, int outputs_per_team)
      : m_halos{nullptr,
                matvec.is_in_place() && matvec.outputs() > outputs_per_team
                    ? static_cast<int>(max(0, max(matvec.a.below, matvec.a.above)))
                    : 0,
                outputs_per_team},
        m_slots(ceil_div(matvec.outputs(), outputs_per_team) * m_halos.reach),
        m_lease(exec, bytes_of<T>(m_slots)) {
    m_halos.saved = m_lease.as<T>();
    if ((matvec.a.below > 0) == matvec.by_rows) m_halos.start = -m_halos.reach;
    for_each_index("weft::blas::matvec::halos", exec, m_slots, SaveHalos<T>{m_halos, matvec.x, outputs_per_team});
  }

  const Halos<T>& get() const { return m_halos; }

 private:
  Halos<T> m_halos;
  index_t m_slots;
  Lease m_lease;
};

}  // namespace weft::blas::detail
