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
  index_t run = 1;   // the slots of a call
  index_t runs = 0;  // in a line

  template <class Exec>
  void launch(const Exec& exec) {
    constexpr index_t host_run = 1024;
    run = is_host<Exec> ? max(1, min(order, host_run)) : 1;
    runs = ceil_div(order, run);
    for_each_index("weft::linalg::slots", exec, out.extent(0) * lines() * runs, *this, run * (1 + u.extent(2)));
  }

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const index_t number = runs == 1 ? call : call / runs;
    const index_t member = number / lines();
    const Line line = line_at(number - member * lines());
    const Span own = part_of(line.length, run, call - number * runs);
    const Span read{min(max(own.first, line.read.first), own.end), min(own.end, line.read.end)};
    if (own.first >= own.end) return;

    T* const to = &out(member, line.row, line.offset);
    const index_t step = out.stride(2);
    const index_t row = line.row - (out.extent(1) - from.extent(1));
    const bool copies = from.first != nullptr && row >= 0;
    for (index_t c = own.first; c < (copies ? read.first : own.end); ++c) to[c * step] = 0;
    if (copies) {
      const T* const given = &from(member, row, line.offset);
      const Real weight = scale.first == nullptr ? factor : factor * scale(member);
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

 private:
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
