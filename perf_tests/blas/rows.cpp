// The fixed rows of the BLAS.

#include <algorithm>

#include "blas/problems.hpp"

namespace perf {
namespace {

using Kind = Level2::Kind;

std::string text_of(Uplo uplo) { return uplo == Uplo::Lower ? "lower " : "upper "; }

void add(const Backend& on, const Level2& p) {
  std::string variant = p.is(Kind::General) ? "" : text_of(p.uplo);
  if (p.has_op()) variant += p.op == Op::NoTrans ? "N " : "T ";
  variant += p.is_packed() ? "packed" : p.a.row_major ? "Right" : "Left";
  add_contest(on, p.name() + suffix_of(p.scalar), count_text(p.n) + (p.is_band() ? ", k " + std::to_string(p.k) : ""),
              variant, [=](Contest& contest) { run_level2(contest, p); });
}

/// With `each` false, only the first.
void add_variants(const Backend& on, Level2 p, bool each, Scalar scalar = Scalar::Double) {
  p.scalar = scalar;
  for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
    for (const Op op : {Op::NoTrans, Op::Trans}) {
      p.uplo = uplo;
      p.op = op;
      if ((op == Op::NoTrans || p.has_op()) && (uplo == Uplo::Lower || !p.is(Kind::General))) add(on, p);
      if (!each) return;
    }
  }
}

void add_dense(const Backend& on, const Level2::Routine& routine) {
  const bool is_tpmv = routine.kind == Kind::Triangular && routine.storage == Storage::Packed;
  const index_t n = on.fitted_order(16384, 4096, 32);
  for (index_t small = 128; small < n && small <= 4096 && routine.kind != Kind::Solve; small *= 2) {
    if (full_run || (on.is_gpu && (is_tpmv || small == 128 || small == 1024)))
      add_variants(on, {routine, small}, full_run);
  }
  if (!on.is_gpu) add_variants(on, {routine, 64}, large_run);
  add_variants(on, {routine, n}, on.is_gpu || large_run);
  if (on.is_gpu && is_tpmv) add_variants(on, {routine, 2 * n}, true);
  if (on.is_gpu || full_run) {
    add_variants(on, {routine, n}, full_run, Scalar::Float);
    add_variants(on, {routine, n}, full_run || routine.kind == Kind::Symmetric, Scalar::ComplexDouble);
  }
}

void add_band(const Backend& on, const Level2::Routine& routine) {
  for (const index_t k : {2, 16, 256}) {
    Level2 p{routine, on.is_gpu ? 1 << 15 : 1 << 16, k};
    if (!on.is_gpu && k < 64) add_variants(on, {routine, 64, k}, false);
    if (p.is(Kind::Solve)) {
      add_variants(on, p, full_run || (large_run && !on.is_gpu));
      continue;
    }
    for (p.n = 128; full_run && p.n <= 4096; p.n *= 2) add_variants(on, p, false);
    p.n = 1 << 17;
    if (on.is_gpu && k == 16) add_variants(on, p, false);
    const index_t elements = on.fitted(index_t{1} << 27, index_t{1} << (large_run ? 25 : 24), 32);
    p.n = (elements / p.stored_rows() / 1000 + 1) * 1000;
    for (const bool row_major : {false, true}) {
      p.a.row_major = row_major;
      add_variants(on, p, full_run);
      if ((on.is_gpu || large_run) && !full_run && p.has_op())
        add(on, Level2{.routine = routine, .n = p.n, .k = k, .op = Op::Trans, .a = p.a});
      if (full_run || (on.is_gpu && k == 16)) {
        add_variants(on, p, false, Scalar::Float);
        add_variants(on, p, false, Scalar::ComplexDouble);
      }
    }
  }
}

void add_symm(const Backend& on, Level3 p, const std::string& suffix = "") {
  p.second = p.first;
  const auto layout = [](const Placing& placing) { return std::string(placing.row_major ? "Right" : "Left"); };
  const std::string variant = (p.is_tall ? "AB " : "BA ") + text_of(p.uplo) +
                              (p.square.row_major != p.first.row_major ? "A " : "") + layout(p.square);
  const std::string size =
      count_text(p.is_tall ? p.order : p.other) + " x " + count_text(p.is_tall ? p.other : p.order);
  const bool is_thin = p.other <= 4;
  const Ceiling& ceiling = is_thin ? on.copy : gemm_ceiling(on, p.scalar);
  const auto bytes = 0.5 * static_cast<double>(p.order * (p.order + 1 + 4 * p.other) * size_of(p.scalar));
  add_contest(on, p.name() + suffix_of(p.scalar) + suffix, size, variant,
              [=](Contest& contest) { run_level3(contest, p, ceiling, is_thin ? bytes : p.flops()); });
}

void add_rank_k(const Backend& on, index_t n, Scalar scalar) {
  const Ceiling& ceiling = gemm_ceiling(on, scalar);
  for (const Level3::Kind kind : {Level3::Kind::RankK, Level3::Kind::Rank2K}) {
    for (const bool is_tall : {true, false}) {
      if (!is_tall && !on.is_gpu && !large_run) continue;
      Level3 p{kind, n, n, scalar};
      p.is_tall = is_tall;
      p.uplo = is_tall ? Uplo::Lower : Uplo::Upper;
      add_contest(on, p.name() + suffix_of(scalar), count_text(n), is_tall ? "lower N Left" : "upper T Left",
                  [=](Contest& contest) { run_level3(contest, p, ceiling, p.flops()); });
    }
  }
}

void add_level3(const Backend& on) {
  constexpr Level3::Kind symm = Level3::Kind::Symm;
  constexpr Placing right{.row_major = true};
  const index_t n = on.fitted_order(4096, 1024, 512);
  for (const index_t order : {n, 2 * n}) {
    for (const bool is_tall : {true, false}) {
      for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
        if (on.is_gpu || order == n)
          add_symm(on, {.kind = symm, .order = order, .other = order, .is_tall = is_tall, .uplo = uplo});
      }
    }
  }
  add_symm(on, {.kind = symm, .order = n, .other = n, .square = right, .first = right});
  add_symm(on, {.kind = symm, .order = n, .other = n, .square = right});
  add_symm(on, {.kind = symm, .order = n, .other = n, .first = right});
  for (const index_t columns : {1, 2, 4}) {
    for (const bool is_tall : {true, false})
      add_symm(on, {.kind = symm, .order = 4 * n, .other = columns, .is_tall = is_tall});
  }
  add_symm(on, {symm, n / 4, n / 4, Scalar::Float});
  add_symm(on, {symm, n, n, Scalar::Float});
  add_symm(on, {symm, n, n, Scalar::ComplexDouble});
  add_rank_k(on, n, Scalar::Double);
  add_rank_k(on, n, Scalar::ComplexDouble);
  if (!full_run) return;
  for (const bool is_tall : {true, false}) {
    for (const index_t order : {64, 255, 1024, 2049, 4096, 16384}) {
      for (const index_t other : {64, 255, 1024, 4097, 16384}) {
        if (std::max(order, other) <= (on.is_gpu ? 4 * n : n))
          add_symm(on, {.kind = symm, .order = order, .other = other, .is_tall = is_tall}, " grid");
      }
    }
  }
}

void add(const Backend& on, const Stored& p) {
  const bool is_band = p.storage == Storage::Band;
  const bool is_bound_by_memory = is_band || p.order <= 64;
  const Ceiling& ceiling = is_bound_by_memory ? on.copy : gemm_ceiling(on, p.scalar);
  const std::string size = count_text(p.order) + (p.other != 0 ? " x " + count_text(p.other) : "") +
                           (is_band ? ", k " + std::to_string(p.k) : "");
  const std::string variant = (p.side == Side::Left ? "" : "BA ") + text_of(p.uplo) +
                              (p.op == Op::NoTrans ? "" : "T ") + (p.oblong.row_major ? "Right" : "Left");
  add_contest(on, p.name() + suffix_of(p.scalar), size, variant,
              [=](Contest& contest) { run_stored(contest, p, ceiling, is_bound_by_memory ? p.bytes() : p.flops()); });
}

void add_solves(const Backend& on) {
  using Does = Stored::Kind;
  constexpr Placing right{.row_major = true};
  const index_t n = on.fitted_order(4096, 1024, 1024);
  for (const Does kind : {Does::Multiply, Does::Solve}) {
    for (index_t order = 1024; order <= 2 * n; order *= 2) add(on, Stored{kind, Storage::Full, order, order});
    add(on, Stored{.kind = kind, .storage = Storage::Full, .order = n, .other = n, .side = Side::Right});
    add(on,
        Stored{.kind = kind, .storage = Storage::Full, .order = n, .other = n, .uplo = Uplo::Upper, .op = Op::Trans});
    for (const index_t columns : {4, 64}) add(on, Stored{kind, Storage::Full, 4 * n, columns});
    add(on, Stored{kind, Storage::Full, 64, 256 * n / (on.is_gpu ? 1 : 2)});
  }
  for (const Does kind : {Does::Multiply, Does::Solve, Does::Symmetric, Does::RankK})
    add(on, Stored{kind, Storage::Packed, n, n});
  for (const index_t order : {n, on.is_gpu ? 4 * n : 2 * n}) {
    for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
      Stored p{.kind = Does::Factor, .storage = Storage::Full, .order = order, .uplo = uplo};
      add(on, p);
      p.storage = Storage::Packed;
      add(on, p);
    }
  }
  for (const auto& [scalar, order] :
       {std::pair{Scalar::Double, 30'000}, {Scalar::Float, 16'384}, {Scalar::ComplexDouble, 12'000}}) {
    for (const Storage storage : {Storage::Full, Storage::Packed}) {
      if (on.is_gpu && sustained_run && on.fitted_order(order, 0, 3 * size_of(scalar)) == order)
        add(on, Stored{.kind = Does::Factor, .storage = storage, .order = order, .scalar = scalar});
    }
  }
  for (const index_t k : {8, 256}) add(on, Stored{.kind = Does::Factor, .storage = Storage::Band, .order = n, .k = k});
  for (const Does kind : {Does::Multiply, Does::Symmetric, Does::Solve, Does::SolveFactored}) {
    for (const Placing& layout : {Placing{}, right}) {
      add(on, Stored{.kind = kind,
                     .storage = Storage::Band,
                     .order = 1000,
                     .other = on.is_gpu ? 100'000 : 10'000,
                     .k = 8,
                     .triangle = layout,
                     .oblong = layout});
    }
  }
}

void add_batches(const Backend& on) {
  using Does = Batched::Kind;
  for (const Does kind :
       {Does::Potrf, Does::Pptrf, Does::Pptrs, Does::Tpsv, Does::Spmv, Does::Gemv, Does::Gtsv, Does::Ptsv}) {
    for (const index_t order :
         kind >= Does::Gtsv ? std::vector<index_t>{64, 512} : std::vector<index_t>{6, 16, 32, 64}) {
      for (const bool row_major : {false, true}) {
        Batched p{kind, order, {.row_major = row_major}};
        p.members = on.fitted(index_t{1} << 29, index_t{1} << 25, 8) / static_cast<index_t>(p.bytes());
        add_contest(on, p.name(), count_text(order), row_major ? "Right" : "Left",
                    [=](Contest& contest) { run_batched(contest, p); });
      }
    }
  }
  const index_t members = on.fitted(100'000, 5000, 1000 * 8);
  for (const index_t k : {2, 8}) {
    for (const bool row_major : {false, true}) {
      add_contest(on, "batched gbtrs", "1000 k=" + std::to_string(k), row_major ? "Right" : "Left",
                  [=](Contest& contest) { run_shared_band(contest, 1000, k, members, {.row_major = row_major}); });
    }
  }
  for (const index_t order : {3, 6}) {
    const index_t count = on.fitted(index_t{1} << 22, index_t{1} << 18, 512);
    add_contest(on, "seq pptrf and pptrs", count_text(order), "Left",
                [=](Contest& contest) { run_in_kernel(contest, order, count); });
  }
}

}  // namespace

void add_blas() {
  using namespace routines;  // NOLINT(google-build-using-namespace)
  for (const Backend* on : backends()) {
    for (const Level2::Routine& routine : {tpmv, trmv, symv, spmv, spr, spr2, trsv, tpsv}) add_dense(*on, routine);
    for (const Level2::Routine& routine : {gbmv, sbmv, tbmv, tbsv}) add_band(*on, routine);
  }
  for (const Backend* on : backends()) add_level3(*on);
  for (const Backend* on : backends()) {
    if (on->is_gpu && sustained_run) add_split_products(*on);
  }
  for (const Backend* on : backends()) add_solves(*on);
  for (const Backend* on : backends()) add_batches(*on);
}

}  // namespace perf
