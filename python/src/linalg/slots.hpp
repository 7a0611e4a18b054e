#pragma once

// The kernel that writes each slot of a matrix's storage: zeros where nothing is read, and else a copy or a gradient.

#include <weft/blas/detail/scalars.hpp>
#include <weft/blas/options.hpp>
#include <weft/detail/exec/loops.hpp>

namespace weft::python::linalg {

using namespace blas::detail;  // NOLINT(google-build-using-namespace): both are weft's own private names

enum class Storage { Full, Packed, Banded };
/// Only a band may be `General`. A `Unit` triangle has ones on its diagonal.
enum class Meaning { General, Triangular, Unit, Hermitian };

/// What `Form` is in Python. A band has `ku` diagonals over the main one, and its array gives the others.
struct Form {
  Storage storage;
  Meaning meaning;
  blas::Uplo uplo;
  index_t ku;
};

/// out = factor scale from + U V^H on the slots that are read. A Hermitian one also gets V U^H, and half of the real
/// part on its diagonal. The first axis of each array counts the members, and an array without data is left out.
template <class T>
struct Slots {
  using Real = typename RealOf<T>::type;
  Form form;
  index_t order;
  Strided<T, 3> out;
  Strided<const T, 3> from = {};  // which lacks the first rows where `out` is a band's LU
  Real factor = 1;
  Strided<const Real, 1> scale = {};
  Strided<const T, 3> u = {};
  Strided<const T, 3> v = {};
  index_t run = 1;   // the slots of a host's call, or the members of a device's
  index_t runs = 0;  // in a line, or in the batch

  template <class Exec>
  void launch(const Exec& exec) {
    constexpr index_t host_run = 1024;
    const index_t members = out.extent(0);
    run = is_host<Exec> ? max(1, min(order, host_run)) : device_run;
    runs = ceil_div(is_host<Exec> ? order : members, run);
    for_each_index("weft::linalg::slots", exec, lines() * runs * (is_host<Exec> ? members : order), *this,
                   run * (1 + u.extent(2)));
  }

  KOKKOS_FUNCTION void operator()(index_t call) const {
    KOKKOS_IF_ON_HOST((write_along_line(call);))
    KOKKOS_IF_ON_DEVICE((write_across_members(call);))
  }

 private:
  static constexpr int device_run = 8;

  KOKKOS_FORCEINLINE_FUNCTION void write_along_line(index_t call) const {
    const index_t number = runs == 1 ? call : call / runs;
    const index_t member = number / lines();
    const Line line = line_at(number - member * lines());
    const Span own = part_of(line.length, run, call - number * runs);
    const Span read{min(max(own.first, line.read.first), own.end), min(own.end, line.read.end)};
    if (own.first >= own.end) return;

    T* const to = &out(member, line.row, line.offset);
    const index_t step = out.stride(2);
    const index_t row = row_in_from(line);
    const bool copies = row >= 0;
    for (index_t c = own.first; c < (copies ? read.first : own.end); ++c) to[c * step] = 0;
    if (copies) {
      const T* const given = &from(member, row, line.offset);
      const Real weight = weight_of(member);
      for (index_t c = read.first; c < read.end; ++c) to[c * step] = weight * given[c * from.stride(2)];
      for (index_t c = max(read.first, read.end); c < own.end; ++c) to[c * step] = 0;
    }
    for (index_t k = 0; k < u.extent(2); ++k) {
      add_products(to, line, read, &u(member, 0, k), u.stride(1), &v(member, 0, k), v.stride(1));
      if (form.meaning == Meaning::Hermitian)
        add_products(to, line, read, &v(member, 0, k), v.stride(1), &u(member, 0, k), u.stride(1));
    }
    if (form.meaning != Meaning::Unit && form.meaning != Meaning::Hermitian) return;
    for (index_t c = max(read.first, line.diagonal.first); c < min(read.end, line.diagonal.end); ++c)
      to[c * step] = form.meaning == Meaning::Unit ? 0 : as_real(to[c * step]) / 2;
  }

  /// Neighbouring threads take neighbouring slots. Finding a slot takes longer than writing it, so each thread writes
  /// its own in several members.
  KOKKOS_FORCEINLINE_FUNCTION void write_across_members(index_t call) const {
    const auto number = static_cast<index_t>(static_cast<std::uint64_t>(call) / order);
    const auto first = static_cast<index_t>(static_cast<std::uint64_t>(number) / lines());
    const Line line = line_at(number - first * lines());
    const index_t c = call - number * order;
    if (c >= line.length) return;
    const int count = static_cast<int>(min(run, out.extent(0) - first * run));
    T values[device_run] = {};
    const auto for_each_member = [&](const auto& visit) {
      WEFT_UNROLL
      for (int k = 0; k < device_run; ++k) {
        if (k == count) break;
        visit(values[k], first * run + k);
      }
    };
    const bool is_diagonal = line.diagonal.contains(c);
    if (line.read.contains(c) && !(is_diagonal && form.meaning == Meaning::Unit)) {
      if (const index_t row = row_in_from(line); row >= 0)
        for_each_member([&](T& value, index_t m) { value = weight_of(m) * from(m, row, line.offset + c); });
      const auto add_outer = [&](const Strided<const T, 3>& x, const Strided<const T, 3>& y, index_t k) {
        for_each_member([&](T& value, index_t m) {
          add_product(value, x(m, line.i + c * line.di, k), conjugate_if(true, y(m, line.j + c * line.dj, k)));
        });
      };
      WEFT_UNROLL_BY(1)
      for (index_t k = 0; k < u.extent(2); ++k) {
        add_outer(u, v, k);
        if (form.meaning == Meaning::Hermitian) add_outer(v, u, k);
      }
    }
    const bool halves = is_diagonal && form.meaning == Meaning::Hermitian;
    for_each_member([&](const T& value, index_t m) {
      out(m, line.row, line.offset + c) = select(halves, T(as_real(value) / 2), value);
    });
  }

  /// A row of the array, or a column of a packed matrix. Its slot c holds element (i + c di, j + c dj).
  struct Line {
    index_t row;
    index_t offset;
    index_t length;
    Span read;
    Span diagonal;
    index_t i;
    index_t di;
    index_t j;
    index_t dj;
  };

  KOKKOS_FUNCTION index_t lines() const { return form.storage == Storage::Banded ? out.extent(1) : order; }

  /// It is negative where nothing is copied.
  KOKKOS_FORCEINLINE_FUNCTION index_t row_in_from(const Line& line) const {
    return from.first == nullptr ? -1 : line.row - (out.extent(1) - from.extent(1));
  }

  KOKKOS_FORCEINLINE_FUNCTION Real weight_of(index_t member) const {
    return scale.first == nullptr ? factor : factor * scale(member);
  }

  KOKKOS_FORCEINLINE_FUNCTION Line line_at(index_t k) const {
    const index_t n = order;
    const bool is_lower = form.uplo == blas::Uplo::Lower;
    if (form.storage == Storage::Banded) {
      const index_t down = k - form.ku;
      return {k, 0, n, {-down, n - down}, {0, down == 0 ? n : 0}, down, 1, 0, 1};
    }
    if (form.storage == Storage::Full)
      return {k, 0, n, {is_lower ? 0 : k, is_lower ? k + 1 : n}, {k, k + 1}, k, 0, 0, 1};
    if (is_lower) return {0, triangle_number(n) - triangle_number(n - k), n - k, {0, n}, {0, 1}, k, 1, k, 0};
    return {0, triangle_number(k), k + 1, {0, n}, {k, k + 1}, 0, 1, k, 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_products(T* to, const Line& line, Span read, const T* x, index_t x_step,
                                                const T* y, index_t y_step) const {
    for (index_t c = read.first; c < read.end; ++c) {
      add_product(to[c * out.stride(2)], x[(line.i + c * line.di) * x_step],
                  conjugate_if(true, y[(line.j + c * line.dj) * y_step]));
    }
  }
};

}  // namespace weft::python::linalg
