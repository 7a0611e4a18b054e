// The code that the pages under docs/ quote.

#include <cstdint>
#include <weft/weft.hpp>

struct Particle {
  double x, y, z;
  std::uint16_t colour;
  std::int32_t value;
  double* py;
};
WEFT_RECORD(Particle, x, y, z, colour, value, py);

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;

bool rows(const Exec& exec, weft::index_t n) {
  const weft::Records<Particle, weft::SoA> p("particles", n);  // zeroed
  Kokkos::parallel_for(
      Kokkos::RangePolicy(exec, 0, n), KOKKOS_LAMBDA(weft::index_t i) {
        p[i].x = p[i].y + 1;  // a member is a reference, so this stores
        Particle copy = p[i];
        copy.colour = 3;
        p[i] = copy;
      });
  return weft::all_of(
      exec, p, KOKKOS_LAMBDA(weft::Row<const Particle> row) { return row.x == 1 && row.colour == 3; });
}

bool tiles(const Exec& exec) {
  const Kokkos::View<double**> tile("tile", 2, 3), image("image", 200, 300);
  weft::fill_random(exec, tile, weft::Normal<double>{0, 1}, weft::Rng{.seed = 7});
  weft::broadcast(exec, tile, image);  // repeats the tile along both axes
  return weft::equal(exec, Kokkos::subview(tile, 1, Kokkos::ALL), Kokkos::subview(image, 7, std::pair(6, 9)));
}

bool sorts_and_sums(const Exec& exec, weft::index_t n) {
  const weft::Records<Particle, weft::SoA> p("particles", n);
  weft::fill_random(exec, weft::field<&Particle::x>(p), weft::Normal<double>{0, 1}, weft::Rng{.seed = 7});
  weft::fill_random(exec, weft::field<&Particle::colour>(p), weft::Uniform<std::uint16_t>{0, 9}, weft::Rng{.seed = 8});
  const double before = weft::sum(exec, weft::field<&Particle::x>(p));

  const auto colours = weft::field<&Particle::colour>(p);
  weft::sort_by_key(exec, colours, p);
  const double total = weft::sum(exec, weft::field<&Particle::x>(p));  // the same bits as before the sort
  return total == before;
}

bool searches(const Exec& exec, const Vector& a, const Vector& b, weft::index_t expected) {
  const Kokkos::View<weft::index_t> result("result");
  const weft::index_t i = weft::mismatch(exec, a, b);  // fences exec
  weft::mismatch_async(exec, a, b, result);            // into a rank-0 View of weft::index_t (bool for a yes or no)

  int wrong = 0;
  Kokkos::parallel_reduce(
      Kokkos::TeamPolicy(exec, 1, Kokkos::AUTO),
      KOKKOS_LAMBDA(const Kokkos::TeamPolicy<>::member_type& team, int& count) {
        const weft::index_t by_team = weft::mismatch(team, a, b);     // all members call, and each gets the answer
        const weft::index_t alone = weft::mismatch(weft::seq, a, b);  // one thread, in a kernel or on the host
        count += by_team == expected && alone == expected && result() == expected ? 0 : 1;
      },
      wrong);
  return i == expected && wrong == 0;
}

bool random_values(const Exec& exec, const Vector& out, int step, weft::index_t first_row, weft::index_t index) {
  const weft::Rng rng{.seed = 7, .stream = step, .offset = 3 * first_row};
  weft::fill_random(exec, out, weft::Uniform<double>{-1, 1}, rng);
  const double u = weft::draw(weft::Uniform<double>{-1, 1}, rng, index);  // out(index), on the host or in a kernel
  return weft::find(exec, out, u) == index;
}

bool symmetric_product(const Exec& exec, int m, int n) {
  const Kokkos::View<double**> a("a", m, m), b("b", m, n), c("c", m, n);
  weft::fill(exec, a, 2);
  weft::fill(exec, b, 3);

  constexpr weft::index_t bytes = 256 << 20;
  namespace blas = weft::blas;
  blas::symm(exec, blas::Side::Left, blas::Uplo::Lower, 1, a, b, 0, c);  // c = a b
  blas::set_arithmetic(blas::Arithmetic::Native);  // turns it off for the process; the default is Fastest
  weft::set_workspace_limit(bytes);                // for one call of level 3 or LAPACK
  return weft::all_of(
      exec, Vector(c.data(), c.size()), KOKKOS_LAMBDA(double element) { return element == 6 * m; });
}

bool in_space(const Exec& exec, int n) {
  const Kokkos::View<double* [3]> x("x", n);
  const Vector charges("charges", n), closeness("closeness", n);
  weft::fill_random(exec, x, weft::Uniform<double>{0, 4}, weft::Rng{.seed = 7});
  weft::fill(exec, charges, 1);

  const weft::Domain<double, 3> domain{.lower = {0, 0, 0}, .upper = {8, 8, 4}, .periodic = {true, true, false}};
  const weft::Mesh<double, 3> mesh{domain, {16, 16, 8}};
  const Kokkos::View<double***> grid("grid", mesh.nodes(0), mesh.nodes(1), mesh.nodes(2));
  weft::deposit(exec, mesh, weft::Spline<1>{}, x, charges, grid);

  weft::Neighbours<> list;
  list.build(exec, domain, x, 0.5);
  weft::sum_over_neighbours(
      exec, list, x, closeness,
      KOKKOS_LAMBDA(weft::index_t, weft::index_t j, const weft::Vec<double, 3>& d) { return charges(j) / norm(d); });
  return std::abs(weft::sum(exec, Vector(grid.data(), grid.size())) - n) < 1e-9 && weft::sum(exec, closeness) > n;
}

int main(int argc, char** argv) {
  static_assert(WEFT_VERSION >= 200);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const Vector a("a", 100), b("b", 100);
  weft::fill(exec, Kokkos::subview(b, 37), 1);
  return rows(exec, 100) && tiles(exec) && sorts_and_sums(exec, 1000) && searches(exec, a, b, 37) &&
                 random_values(exec, a, 1, 20, 5) && symmetric_product(exec, 30, 20) && in_space(exec, 1000)
             ? 0
             : 1;
}
