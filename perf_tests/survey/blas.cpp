#include "blas/problems.hpp"
#include "survey/survey.hpp"

namespace perf {
namespace {

Scalar draw_scalar(Dice& dice) { return static_cast<Scalar>(dice.below(4)); }
Uplo draw_uplo(Dice& dice) { return dice.pick({Uplo::Lower, Uplo::Upper}); }

Placing draw_placing(Dice& dice, bool row_major, index_t rows, index_t cols, Scalar scalar) {
  return {row_major, dice.padding((row_major ? cols : rows) * size_of(scalar)), dice.shift()};
}

std::string text_of(Scalar scalar) { return text(has_imaginary_part(scalar) ? 'c' : 'f', size_of(scalar)); }
std::string text_of(Uplo uplo) { return uplo == Uplo::Lower ? " lower" : " upper"; }
std::string text_of(const Placing& placing) {
  return text(placing.row_major ? " R" : " L", placing.padding != 0 ? text('+', placing.padding) : "", '@',
              placing.shift);
}

/// `order_of(problem)` gives n, once the scalar and the band are drawn.
std::string run_drawn(Dice& dice, Contest& contest, const Level2::Routine& routine, double max_diagonals,
                      const std::function<index_t(const Level2&)>& order_of) {
  const auto diagonals = [&] { return static_cast<index_t>(dice.log_uniform(1, max_diagonals + 2)) - 1; };
  Level2 p{routine, 0, routine.storage == Storage::Band ? diagonals() : 0};
  if (p.is(Level2::Kind::General) && dice.one_in(2)) p.ku = diagonals();
  p.scalar = draw_scalar(dice);
  p.uplo = draw_uplo(dice);
  if (p.has_op()) p.op = dice.pick({Op::NoTrans, Op::NoTrans, Op::Trans, Op::ConjTrans});
  if (p.has_diag() && dice.one_in(4)) p.diag = Diag::Unit;
  p.n = order_of(p);
  p.a = p.is_packed() ? Placing{.shift = dice.shift()}
                      : draw_placing(dice, dice.one_in(2), p.stored_rows(), p.n, p.scalar);
  p.shift_x = dice.shift();
  p.shift_y = dice.shift();
  run_level2(contest, p);
  return text(p.name(), ' ', text_of(p.scalar), " n ", p.n, p.is_band() ? text(" k ", p.k) : "",
              p.is(Level2::Kind::General) ? text(", ", p.ku) : text_of(p.uplo),
              p.has_op() ? text(' ', "NTC"[static_cast<int>(p.op)]) : "", p.diag == Diag::Unit ? " unit" : "",
              text_of(p.a));
}

/// The order at which a call moves that many bytes.
index_t order_for(const Level2& p, double bytes) {
  const double elements = bytes / static_cast<double>(size_of(p.scalar));
  return static_cast<index_t>(p.is_band() ? elements / static_cast<double>(p.stored_rows() + 2)
                                          : std::sqrt(p.is_update() ? elements : 2 * elements));
}

Family bound_by_memory(const Level2::Routine& routine, int cases) {
  return {routine.name, near_copy_rate, cases, [routine](Dice& dice, Contest& contest) {
            return run_drawn(dice, contest, routine, 1000, [&](const Level2& p) { return order_for(p, dice.bytes()); });
          }};
}

Family solves(const Level2::Routine& routine, const Goal& goal, int cases) {
  return {routine.name, goal, cases, [routine](Dice& dice, Contest& contest) {
            /// cuBLAS takes a microsecond for each row of a band.
            constexpr index_t largest_order = 16384;
            return run_drawn(dice, contest, routine, 500, [&](const Level2& p) {
              return dice.extent(1000, std::min(largest_order, order_for(p, dice.max_bytes())));
            });
          }};
}

/// With all else drawn.
std::string run_drawn(Dice& dice, Contest& contest, Level3 p) {
  p.is_tall = dice.one_in(2);
  p.uplo = draw_uplo(dice);
  p.beta = dice.pick({0, 1});
  // Most programs have one layout.
  const bool usual = dice.one_in(3);
  const bool is_mixed = dice.one_in(4);
  const auto placing = [&](index_t rows, index_t cols) {
    return draw_placing(dice, is_mixed ? dice.one_in(2) : usual, rows, cols, p.scalar);
  };
  p.square = placing(p.order, p.order);
  for (Placing* oblong : {&p.first, &p.second})
    *oblong = p.is_tall ? placing(p.order, p.other) : placing(p.other, p.order);
  run_level3(contest, p, contest.backend().copy, p.flops());
  const char* way = p.kind == Level3::Kind::Symm ? (p.is_tall ? " left" : " right") : p.is_tall ? " N" : " T";
  return text(p.name(), ' ', text_of(p.scalar), " n ", p.order, " k ", p.other, way, text_of(p.uplo), " beta ", p.beta,
              text_of(p.square), text_of(p.first), p.kind == Level3::Kind::RankK ? "" : text_of(p.second));
}

Family level3(const std::string& name, Level3::Kind kind, int cases) {
  const auto run = [name, kind](Dice& dice, Contest& contest) -> std::string {
    const bool is_gpu = contest.backend().is_gpu;
    const double min_flops = is_gpu ? 2e9 : 2e7;
    const double max_flops = is_gpu ? 3e11 : large_run ? 1e11 : 1e10;
    constexpr double longest_side = 16384;
    /// With fewer columns the time goes to moving the square matrix.
    constexpr index_t columns_of_one_pass = 64;
    Level3 p{kind, dice.extent(32, longest_side), dice.extent(1, 8 * longest_side),
             name == "hemm" ? dice.pick({Scalar::ComplexFloat, Scalar::ComplexDouble}) : draw_scalar(dice)};
    p.hermitian = p.hermitian && (kind == Level3::Kind::Symm ? name == "hemm" : dice.one_in(2));
    const double time_in_flops = p.flops() * static_cast<double>(std::max(p.other, columns_of_one_pass)) / p.other;
    // Each matrix may have two copies.
    const auto bytes = static_cast<double>(3 * (p.order + 8) * (p.order + 2 * p.other + 24) * size_of(p.scalar));
    if (time_in_flops < min_flops || p.flops() > max_flops || bytes > arena_in_cases * dice.max_bytes()) return {};
    return run_drawn(dice, contest, p);
  };
  return {name, {Measure::PeerRatio, 1.1, 0.85}, cases, run, 100e-6};
}

/// With the kind, the storage and the extents drawn.
std::string run_drawn(Dice& dice, Contest& contest, Stored p) {
  using Does = Stored::Kind;
  const bool has_op = p.kind == Does::Multiply || p.kind == Does::Solve || p.kind == Does::RankK;
  if (!p.is_written() && p.kind != Does::SolveFactored) p.side = dice.pick({Side::Left, Side::Right});
  if (has_op) p.op = dice.pick({Op::NoTrans, Op::NoTrans, Op::Trans, Op::ConjTrans});
  p.uplo = draw_uplo(dice);
  const bool row_major = dice.one_in(2);
  const bool is_tall = p.is_written() ? p.op == Op::NoTrans : p.side == Side::Left;
  p.triangle = draw_placing(dice, row_major != dice.one_in(8), p.order, p.order, p.scalar);
  p.oblong = draw_placing(dice, row_major, is_tall ? p.order : p.other, is_tall ? p.other : p.order, p.scalar);
  const auto bytes = static_cast<double>(4 * (p.order + 8) * (p.order + p.other + 16) * size_of(p.scalar));
  if (bytes > 0.95 * arena_in_cases * dice.max_bytes()) return {};
  run_stored(contest, p, contest.backend().copy, p.bytes());
  return text(p.name(), ' ', text_of(p.scalar), " n ", p.order, p.other != 0 ? text(" by ", p.other) : "",
              p.storage == Storage::Band ? text(" k ", p.k) : "", p.side == Side::Left ? "" : " right", text_of(p.uplo),
              has_op ? text(' ', "NTC"[static_cast<int>(p.op)]) : "", text_of(p.triangle),
              p.other != 0 ? text_of(p.oblong) : "");
}

/// A goal of which no case is to reach under half.
constexpr Goal mean_of(Measure measure, double mean) { return {measure, mean, mean / 2}; }

/// From that order on, which on a host is at most 1,000.
Family dense(const std::string& name, const std::vector<Stored::Kind>& kinds, Storage storage, double min_order,
             double goal, int cases) {
  const auto run = [=](Dice& dice, Contest& contest) -> std::string {
    const bool is_gpu = contest.backend().is_gpu;
    Stored p{kinds[dice.below(std::ssize(kinds))], storage,
             dice.extent(is_gpu ? min_order : std::min(min_order, 1000.0), is_gpu ? 16384 : 4096)};
    p.scalar = draw_scalar(dice);
    if (p.kind != Stored::Kind::Factor) p.other = dice.extent(2, 16384);
    if (p.flops() > (is_gpu ? 1e12 : large_run ? 1e11 : 1e10)) return {};
    return run_drawn(dice, contest, p);
  };
  return {.name = name,
          .on_gpu = mean_of(Measure::PeerRatio, goal),
          .cases = cases,
          .run = run,
          .on_host = mean_of(Measure::PeerRatio, 0.9),
          .peer = storage == Storage::Packed && kinds.size() > 1 ? weft_in_full : ""};
}

Family many_columns(const std::string& name, const std::vector<Stored::Kind>& kinds, double share) {
  return {name, mean_of(Measure::CopyShare, share), 24, [=](Dice& dice, Contest& contest) {
            Stored p{kinds[dice.below(std::ssize(kinds))],
                     Storage::Band,
                     dice.extent(200, 2000),
                     1,
                     dice.extent(1, 8),
                     draw_scalar(dice)};
            p.other = static_cast<index_t>(dice.bytes() / p.bytes());
            contest.rule_out("each column"), contest.rule_out("parts"), contest.rule_out("blocks");
            return run_drawn(dice, contest, p);
          }};
}

Family batches(const std::string& name, const std::vector<Batched::Kind>& kinds, double min_order, double max_order,
               double share) {
  return {name, mean_of(Measure::CopyShare, share), 18, [=](Dice& dice, Contest& contest) {
            Batched p{kinds[dice.below(std::ssize(kinds))],
                      dice.extent(min_order, max_order),
                      {dice.one_in(2), 0, dice.shift()}};
            // The arena holds three copies, of which a full matrix of order 1 takes most.
            p.members = static_cast<index_t>(std::min(dice.bytes(), dice.max_bytes() / 2) / p.bytes());
            run_batched(contest, p);
            return text(p.name(), " n ", p.order, " times ", p.members, text_of(p.placing));
          }};
}

std::string run_band_of_batch(Dice& dice, Contest& contest) {
  const index_t order = dice.extent(100, 2048);
  const index_t k = dice.extent(1, 8);
  const Placing placing{dice.one_in(2), 0, dice.shift()};
  const auto members = static_cast<index_t>(dice.bytes() / 16 / static_cast<double>(order));
  run_shared_band(contest, order, k, members, placing);
  return text("batched gbtrs n ", order, " k ", k, " times ", members, text_of(placing));
}

std::string run_small(Dice& dice, Contest& contest) {
  using namespace routines;  // NOLINT(google-build-using-namespace)
  const bool is_gpu = contest.backend().is_gpu;
  if (dice.one_in(5)) {
    const double most = is_gpu ? 256 : 64;
    return run_drawn(
        dice, contest,
        {static_cast<Level3::Kind>(dice.below(3)), dice.extent(4, most), dice.extent(1, most), draw_scalar(dice)});
  }
  const auto routine = dice.pick({trmv, tpmv, tbmv, trsv, tpsv, tbsv, symv, spmv, sbmv, gbmv, spr, spr2});
  return run_drawn(dice, contest, routine, 32,
                   [&](const Level2& /*p*/) { return dice.extent(8, is_gpu ? 2048 : 512); });
}

}  // namespace

std::vector<Family> blas_families() {
  using namespace routines;  // NOLINT(google-build-using-namespace)
  using Does = Stored::Kind;
  using Each = Batched::Kind;
  const std::vector cholesky{Each::Potrf, Each::Pptrf, Each::Pptrs};
  constexpr Goal ahead_of_trsv{Measure::PeerRatio, 1.3, 1.0};
  return {bound_by_memory(trmv, 45),
          bound_by_memory(tpmv, 45),
          bound_by_memory(symv, 45),
          bound_by_memory(spmv, 45),
          bound_by_memory(spr, 36),
          bound_by_memory(spr2, 36),
          bound_by_memory(gbmv, 120),
          bound_by_memory(sbmv, 120),
          bound_by_memory(tbmv, 120),
          solves(trsv, ahead_of_trsv, 60),
          solves(tpsv, ahead_of_trsv, 60),
          solves(tbsv, level_with_peers, 45),
          level3("symm", Level3::Kind::Symm, 90),
          level3("hemm", Level3::Kind::Symm, 60),
          level3("syrk", Level3::Kind::RankK, 90),
          level3("syr2k", Level3::Kind::Rank2K, 90),
          dense("trmm", {Does::Multiply}, Storage::Full, 64, 1.1, 45),
          dense("trsm", {Does::Solve}, Storage::Full, 64, 1.1, 45),
          dense("packed level 3", {Does::Multiply, Does::Solve, Does::Symmetric, Does::RankK}, Storage::Packed, 4096,
                0.9, 45),
          dense("potrf", {Does::Factor}, Storage::Full, 64, 0.7, 30),
          dense("pptrf", {Does::Factor}, Storage::Packed, 64, 0.7, 30),
          many_columns("tbmm and sbmm", {Does::Multiply, Does::Symmetric}, 0.7),
          many_columns("tbsm", {Does::Solve}, 0.7),
          many_columns("pbtrs", {Does::SolveFactored}, 0.35),
          batches("batched Cholesky to 16", cholesky, 1, 16, 0.6),
          batches("batched Cholesky to 64", cholesky, 17, 64, 0.25),
          batches("batched level 2", {Each::Tpsv, Each::Spmv, Each::Gemv}, 1, 64, 0.7),
          batches("batched tridiagonals", {Each::Gtsv, Each::Ptsv}, 1, 2048, 0.5),
          {"batched gbtrs", mean_of(Measure::CopyShare, 0.35), 18, run_band_of_batch},
          {"small calls", {Measure::PeerRatio, 1.0, 0.8}, 180, run_small, 0, 20e-6}};
}

}  // namespace perf
