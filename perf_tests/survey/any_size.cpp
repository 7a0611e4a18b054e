// The families that run from one huge problem to millions of tiny ones. Each size is log-uniform over its whole range.

#include "blas/problems.hpp"
#include "survey/survey.hpp"

namespace perf {
namespace {

using Kind = Stacked::Kind;
using Layout = Stacked::Layout;

constexpr Goal ahead_on_host{Measure::PeerRatio, 1.2, 0.7};

Scalar any_scalar(Dice& dice) { return static_cast<Scalar>(dice.below(4)); }
std::string name_of(Scalar scalar) {
  return std::array{"float", "double", "complex float", "complex double"}[static_cast<int>(scalar)];
}

std::string run_described(Contest& contest, const Stacked& p) {
  run_stacked(contest, p);
  return text(p.kind == Kind::Gemm && p.columns == 1 && p.members == 1 ? "gemv" : p.name(), ' ', name_of(p.scalar),
              " n ", p.order, p.is_on_triangle() ? "" : text(" by ", p.columns), " times ", p.members,
              std::array{" L", " R", " interleaved"}[static_cast<int>(p.layout)]);
}

/// No peer takes members that interleave, so those race the peers on another layout, and have a family of their own.
Family batched(const std::string& name, const std::vector<Kind>& kinds, double mean, double worst,
               bool interleaves = false) {
  const auto run = [=](Dice& dice, Contest& contest) -> std::string {
    const bool is_gpu = contest.backend().is_gpu;
    const Layout layout = interleaves ? Layout::Interleaved : dice.pick({Layout::Columns, Layout::Rows});
    Stacked p{kinds[dice.below(std::ssize(kinds))],
              any_scalar(dice),
              layout,
              dice.extent(2, is_gpu || large_run ? 2048 : 1024),
              0,
              0};
    const bool is_square = p.is_on_triangle() || (p.kind >= Kind::Gemm && !dice.one_in(4));
    p.columns = is_square ? p.order : dice.extent(1, static_cast<double>(p.order));
    const double bytes = dice.log_uniform(1.0 / 8, 1) * dice.max_bytes() / (is_gpu ? 5.6 : 12);
    p.members = std::max<index_t>(2, static_cast<index_t>(bytes) / (p.order * p.order * size_of(p.scalar)));
    return run_described(contest, p);
  };
  return {.name = name, .on_gpu = {Measure::PeerRatio, mean, worst}, .cases = 45, .run = run, .on_host = ahead_on_host};
}

Family inverses() {
  const auto run = [](Dice& dice, Contest& contest) -> std::string {
    const index_t order = contest.backend().is_gpu ? dice.extent(4096, 16384) : dice.extent(200, 2500);
    const Stacked p{dice.pick({Kind::Potri, Kind::Pptri}),
                    any_scalar(dice),
                    dice.pick({Layout::Columns, Layout::Rows}),
                    order,
                    order,
                    1};
    return static_cast<double>(order * order * size_of(p.scalar)) > 1.3 * dice.max_bytes() ? ""
                                                                                           : run_described(contest, p);
  };
  return {.name = "potri and pptri",
          .on_gpu = {Measure::PeerRatio, 2, 1.5},
          .cases = 12,
          .run = run,
          .on_host = ahead_on_host};
}

Family products(const std::string& name, bool has_one_column) {
  const auto run = [=](Dice& dice, Contest& contest) -> std::string {
    const bool is_gpu = contest.backend().is_gpu;
    const double largest = has_one_column ? 16384 : is_gpu ? 8192 : 1500;
    const Stacked p{Kind::Gemm,
                    any_scalar(dice),
                    dice.pick({Layout::Columns, Layout::Rows}),
                    dice.extent(16, largest),
                    has_one_column ? 1 : dice.extent(2, largest),
                    1};
    const auto bytes = static_cast<double>(p.order * std::max(p.order, p.columns) * size_of(p.scalar));
    return bytes > dice.max_bytes() ? "" : run_described(contest, p);
  };
  return {.name = name, .on_gpu = {Measure::PeerRatio, 1, 0.95}, .cases = 36, .run = run, .on_host = ahead_on_host};
}

Family tridiagonals() {
  const auto run = [](Dice& dice, Contest& contest) {
    const Scalar scalar = any_scalar(dice);
    // Four sets of six arrays, and cuSPARSE's buffers.
    const double most = std::min(0x1p24, arena_in_cases * dice.max_bytes() / static_cast<double>(64 * size_of(scalar)));
    const double rows = dice.log_uniform(most / 8, most) / (contest.backend().is_gpu ? 1 : 2);
    const index_t order = dice.extent(4, rows);
    const Tridiagonals p{dice.one_in(2), scalar, dice.one_in(2), order,
                         std::max<index_t>(1, static_cast<index_t>(rows) / order)};
    run_tridiagonals(contest, p);
    return text(p.is_definite ? "ptsv " : "gtsv ", name_of(scalar), " n ", order, " times ", p.members,
                p.interleaves ? " interleaved" : "");
  };
  return {.name = "gtsv and ptsv",
          .on_gpu = {Measure::PeerRatio, 2, 0.9},
          .cases = 60,
          .run = run,
          .on_host = ahead_on_host};
}

Family long_bands(const std::string& name, bool factors) {
  const auto run = [=](Dice& dice, Contest& contest) {
    const Scalar scalar = any_scalar(dice);
    const index_t k = dice.extent(1, 32);
    const double most = dice.max_bytes() / static_cast<double>((k + 2) * size_of(scalar));
    const auto order =
        static_cast<index_t>(dice.log_uniform(1e5, std::min(most, contest.backend().is_gpu ? 1e7 : 1e6)));
    const Placing placing{dice.one_in(2)};
    run_long_band(contest, scalar, order, k, factors, placing);
    return text(name_of(scalar), " n ", order, " k ", k, placing.row_major ? " R" : " L");
  };
  return {.name = name, .on_gpu = {Measure::PeerRatio, 30, 10}, .cases = 30, .run = run, .on_host = ahead_on_host};
}

}  // namespace

std::vector<Family> any_size_families() {
  return {batched("batched Cholesky", {Kind::Potrf, Kind::Pptrf, Kind::Potri, Kind::Potrs}, 3, 0.9),
          batched("batched trsm and trmm", {Kind::Trsm, Kind::Trmm}, 2, 0.9),
          batched("batched gemm", {Kind::Gemm}, 1.5, 0.9),
          batched("batched hemm", {Kind::Hemm}, 1.5, 0.7),
          batched("batched herk and her2k", {Kind::Herk, Kind::Herk, Kind::Her2k}, 1.8, 0.9),
          batched("interleaved Cholesky", {Kind::Potrf, Kind::Pptrf, Kind::Potri, Kind::Potrs}, 3, 0.9, true),
          batched("interleaved trsm and trmm", {Kind::Trsm, Kind::Trmm}, 2, 0.9, true),
          batched("interleaved products", {Kind::Gemm, Kind::Hemm, Kind::Herk}, 1.5, 0.7, true),
          tridiagonals(),
          long_bands("long pbtrf and pbtrs", true),
          long_bands("long tbsv", false),
          inverses(),
          products("gemm", false),
          products("gemv", true)};
}

}  // namespace perf
