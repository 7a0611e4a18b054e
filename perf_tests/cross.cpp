// The cross product: weft::cross in each layout, and what it costs to write it by hand over Records.

#include <weft/cross.hpp>
#include <weft/eigen.hpp>

#include "common.hpp"

namespace perf {

/// x, y and z as a user's own pointers reach them. `Step` is the doubles from one record to the next.
template <int Step>
struct Pointers {
  double* x;
  index_t pitch;

  struct Components {
    double &x, &y, &z;
  };
  KOKKOS_FUNCTION index_t gap() const { return Step == 1 ? pitch : 1; }
  KOKKOS_FUNCTION Components operator[](index_t i) const {
    return {x[Step * i], x[Step * i + gap()], x[Step * i + 2 * gap()]};
  }
};

template <int Step, class View>
Pointers<Step> pointers_to(const View& view) {
  return {view.data(), static_cast<index_t>(view.stride(1))};
}

template <class Rows>
struct SpelledOut {
  Rows a, b, r;
  KOKKOS_FUNCTION void operator()(index_t i) const {
    r[i].x = a[i].y * b[i].z - a[i].z * b[i].y;
    r[i].y = a[i].z * b[i].x - a[i].x * b[i].z;
    r[i].z = a[i].x * b[i].y - a[i].y * b[i].x;
  }
};

template <class Column>
struct ColumnViews {
  Column x, y, z;
  KOKKOS_FUNCTION Pointers<1>::Components operator[](index_t i) const { return {x(i), y(i), z(i)}; }
};

template <class View>
KOKKOS_FUNCTION auto eigen_row(const View& view, index_t i) {
  return weft::as_eigen(view, i);
}
template <int Step>
KOKKOS_FUNCTION auto eigen_row(const Pointers<Step>& p, index_t i) {
  return Eigen::Map<Eigen::Vector3d, Eigen::Unaligned, Eigen::InnerStride<>>(&p[i].x, Eigen::InnerStride<>(p.gap()));
}

template <class Rows>
struct ByEigen {
  Rows a, b, r;
  KOKKOS_FUNCTION void operator()(index_t i) const { eigen_row(r, i) = eigen_row(a, i).cross(eigen_row(b, i)); }
};

#ifdef KOKKOS_ENABLE_CUDA
template <class Body>
__global__ void raw_kernel(index_t n, Body body) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) body(i);
}
#endif

template <class Exec, int Step, class View>
std::vector<Entrant> plain_kernels(const View& a, const View& b, const View& r) {
  const auto n = static_cast<index_t>(r.extent(0));
  const SpelledOut<Pointers<Step>> body{pointers_to<Step>(a), pointers_to<Step>(b), pointers_to<Step>(r)};
  std::vector<Entrant> entrants{kokkos_loop<Exec>("plain Kokkos", n, body)};
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (on_gpu<Exec>) {
    entrants.push_back({"plain CUDA", [=] { raw_kernel<<<(n + 255) / 256, 256, 0, Exec().cuda_stream()>>>(n, body); }});
  }
#endif
  return entrants;
}

template <class Exec, class View>
void run_cross(Contest& contest, const View& a, const View& b, const View& r, const std::vector<Entrant>& entrants) {
  const auto n = static_cast<index_t>(r.extent(0));
  randomize<Exec>(a, 1);
  randomize<Exec>(b, 2);
  contest.run(backend<Exec>().copy, 72.0 * static_cast<double>(n), entrants);
  randomize<Exec>(r, 3);
  entrants[0].call();
  contest.check(holds_for_all<Exec>(
      3 * n, KOKKOS_LAMBDA(index_t k) {
        const index_t i = k / 3;
        const index_t next = (k + 1) % 3;
        const index_t last = (k + 2) % 3;
        return Kokkos::abs(r(i, k % 3) - (a(i, next) * b(i, last) - a(i, last) * b(i, next))) < 1e-15;
      }));
}

/// A `Step` of 0 means that plain pointers cannot follow the layout.
template <class Exec, int Step, class View>
void run_library(Contest& contest, const View& a, const View& b, const View& r) {
  std::vector<Entrant> entrants;
  if constexpr (Step != 0) entrants = plain_kernels<Exec, Step>(a, b, r);
  entrants.insert(entrants.begin(), {"weft", [=] { weft::cross(Exec(), a, b, r); }});
  run_cross<Exec>(contest, a, b, r, entrants);
}

template <class Exec, class Layout, int Step>
void add_on_views(index_t n) {
  add_contest(backend<Exec>(), "cross", count_text(n), layout_name<Layout>(false), [=](Contest& contest) {
    using View = Kokkos::View<double* [3], Layout, Exec>;
    run_library<Exec, Step>(contest, allocate<View>(n), allocate<View>(n), allocate<View>(n));
  });
}

template <class Exec, class Layout, int Step>
void add_on_records(index_t n) {
  using R = weft::Records<Particle, Layout, Exec>;
  const auto add = [n](const std::string& kernel,
                       const std::function<void(Contest&, const R&, const R&, const R&)>& body) {
    add_contest(backend<Exec>(), kernel, count_text(n), layout_name<Layout>(),
                [=](Contest& contest) { body(contest, allocate<R>(n), allocate<R>(n), allocate<R>(n)); });
  };
  add("cross", [](Contest& contest, const R& a, const R& b, const R& r) {
    run_library<Exec, Step>(contest, xyz(a), xyz(b), xyz(r));
  });

  if constexpr (Step != 0) {
    using Raw = Pointers<Step>;
    const auto add_way = [&]<template <class> class Body>(const std::string& kernel, Body<Raw> /*way*/,
                                                          const auto& rows_of) {
      add(kernel, [=](Contest& contest, const R& a, const R& b, const R& r) {
        const Body<decltype(rows_of(a))> body{rows_of(a), rows_of(b), rows_of(r)};
        const Body<Raw> raw{pointers_to<Step>(xyz(a)), pointers_to<Step>(xyz(b)), pointers_to<Step>(xyz(r))};
        run_cross<Exec>(contest, xyz(a), xyz(b), xyz(r),
                        {kokkos_loop<Exec>("weft", n, body), kokkos_loop<Exec>("raw pointers", n, raw)});
      });
    };
    add_way("cross by r[i].x", SpelledOut<Raw>{}, [](const R& p) { return p; });
    add_way("cross by columns", SpelledOut<Raw>{}, [](const R& p) {
      const auto x = weft::field<&Particle::x>(p);
      return ColumnViews<std::remove_const_t<decltype(x)>>{x, weft::field<&Particle::y>(p),
                                                           weft::field<&Particle::z>(p)};
    });
    add_way("cross by Eigen", ByEigen<Raw>{}, [](const R& p) { return xyz(p); });
  }
}

void add_cross() {
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    const index_t n = backend<Exec>().fitted(index_t{1} << 26, index_t{1} << 22, 3 * sizeof(Particle));
    add_on_views<Exec, Left, 1>(n);
    add_on_views<Exec, Right, 3>(n);
    add_on_records<Exec, weft::SoA, 1>(n);
    add_on_records<Exec, weft::AoS, sizeof(Particle) / sizeof(double)>(n);
    add_on_records<Exec, weft::AoSoA<32>, 0>(n);
  });
}

}  // namespace perf
