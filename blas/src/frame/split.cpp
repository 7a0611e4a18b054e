#include "blas/src/frame/split.hpp"

#include <atomic>

#include "blas/src/frame/thresholds.hpp"
#include "blas/src/generic/instantiate.hpp"
#include "blas/src/generic/split/half_pieces.hpp"
#include "blas/src/generic/split/residues.hpp"
#include "blas/src/generic/split/tiles.hpp"
#include "blas/src/vendor/gemm.hpp"
#ifdef WEFT_HAS_NARROW_TILES
#include "blas/src/gpu/hopper/narrow_multiplier.hpp"
#endif

namespace weft::blas::detail {
namespace {

std::atomic<Arithmetic> chosen_arithmetic = Arithmetic::Fastest;
SplitCounts counts_on_host;

template <class T>
constexpr bool is_single = std::is_same_v<typename RealOf<T>::type, float>;
template <class T>
using FormatOf = std::conditional_t<is_single<T>, HalfPieces<T>, Residues<T>>;

/// Only a vendor that weft calls itself can be made to obey the guard. A host has its plain loop, for the tests.
template <class Exec>
constexpr bool may_split = is_host<Exec> || calls_vendor<Exec>;

template <class Exec>
struct PlainMultiplier : PlainSums {
  const Exec& exec;
  std::span<std::byte> workspace;

  template <class Gemm>
  void operator()(const auto& /*format*/, const std::vector<Gemm>& gemms) const {
    if constexpr (is_host<Exec>) {
      for (const Gemm& gemm : gemms)
        for_each_index("weft::blas::narrow_gemm", exec, gemm.planes * gemm.m * gemm.n, gemm, gemm.k);
    } else {
      narrow_gemms(exec, gemms, workspace);
    }
  }
};

template <class Exec>
bool has_own_kernel(const Exec& /*exec*/) {
  return false;
}

#ifdef WEFT_HAS_NARROW_TILES
enum class NarrowPath { TensorCores, VendorGemm };
constexpr auto labels_of(NarrowPath /*any*/) { return std::array{"tensor cores", "vendor gemm"}; }

bool has_own_kernel(const Device& exec) {
  using Path = NarrowPath;
  return choose<Path>("narrow gemm", {{Path::TensorCores, true, HopperMultiplier::runs_on(exec)},
                                      {Path::VendorGemm}}) == Path::TensorCores;
}
#endif

/// The sums are column-major, and so C is taken that way.
template <class T>
SplitOperands<T> operands_of(const Matmul<T>& p) {
  Output<T> out = p.output();
  if (p.c.runs_down_columns()) return {p.a, p.b.transposed(), out, p.is_gram};
  out.c = p.c.transposed();
  return {p.b.transposed(), p.a, out, p.is_gram};
}

/// The workspace starts with the narrow GEMM's own, and then the lines.
template <class Exec>
constexpr index_t narrow_gemm_bytes = is_host<Exec> ? 0 : 4 << 20;
template <class Exec, class T>
index_t bytes_before_tiles(const Matmul<T>& p) {
  constexpr index_t alignment_of_panels = 1024;
  return narrow_gemm_bytes<Exec> + round_up(bytes_of<Line>(p.m() + p.n()), alignment_of_panels);
}

/// Whether splitting should end sooner, by the device's rates.
template <class T>
bool repays_splitting(const Matmul<T>& p, const Rates& rates, bool is_own) {
  using Format = FormatOf<T>;
  using Limits = GpuThresholds;
  const auto [m, n, k] = std::tuple<double, double, double>(
      min(p.m(), Limits::max_split_extent), min(p.n(), Limits::max_split_extent), min(p.k(), Format::max_terms));
  const double elements = p.has_triangle() ? m * n / 2 : m * n;
  const double native =
      2 * parts_of<T> * parts_of<T> * elements * k / (is_single<T> ? rates.of_floats : rates.of_doubles);

  const GpuThresholds::SplitCosts costs = Limits::split_costs[is_own ? 0 : 1];
  const double in_tiles =
      p.has_triangle() ? elements + m * std::max(costs.share_of_width * n, costs.width) / 2 : elements;
  constexpr int sums = Format::planes * Format::sums_of_element;
  constexpr auto piece_bytes = bytes_of<typename Format::Piece>(sums * Format::pieces_of_term);
  const double operations = 2 * sums * Format::pieces_of_term * in_tiles * k;
  const double terms = (p.is_gram ? m : m + n) * k;
  const double to_fail = costs.seconds_to_start + terms * sizeof(T) / rates.of_memory;
  // The sums are written once for each chunk, and then read.
  const auto passes = static_cast<double>(Format::chunks(static_cast<index_t>(k)) + 1);
  const double bytes = (is_own && !is_complex<T> ? terms : (m + n) * k) * (sizeof(T) + piece_bytes) +
                       elements * (2 * sizeof(T) + passes * sums * costs.bytes_of_sum);
  const double split =
      to_fail + operations / (is_single<T> ? rates.of_halves : rates.of_bytes) + bytes / rates.of_memory;
  return to_fail < Limits::max_share_of_guard * native && split < costs.max_share * native;
}

template <class Exec, class T>
void describe_lines(const Exec& exec, const FormatOf<T>& format, const Operand<T>& factor, Moments* partial,
                    Line* lines, Extremes* extremes) {
  const index_t count = factor.stored.rows;
  const index_t terms = factor.stored.cols;
  const index_t shares = MeasureLines<T>::shares_of(terms);
  const index_t partials = shares * Patch::runs;
  for_each_index("weft::blas::measure_lines", exec, round_up(count, Patch::lines) * partials,
                 MeasureLines<T>{factor, partial, extremes, Divisor(shares)}, ceil_div(terms, partials));
  for_each_index("weft::blas::describe_lines", exec, count,
                 DescribeLines<T, FormatOf<T>>{format, partial, partials, count, terms, lines, extremes}, partials);
}

}  // namespace

template <class Exec, class T>
ArithmeticPath choose_arithmetic([[maybe_unused]] const Exec& exec, const Matmul<T>& p) {
  using Path = ArithmeticPath;
  const index_t extent = min(p.m(), p.n());
  bool is_valid = may_split<Exec> && extent >= Thresholds::smallest_block && p.k() >= FormatOf<T>::min_terms;
  bool is_preferred = false;
  if constexpr (is_host<Exec>) {
    is_valid = is_valid && p.m() * p.n() <= HostThresholds::max_split_multiplications / p.k();
  } else if constexpr (may_split<Exec>) {
    // A small call is spared the question.
    is_valid = is_valid && (min(extent, p.k()) >= GpuThresholds::min_split_extent || paths_are_forced());
    const std::optional<Rates> rates = is_valid ? narrow_gemm_rates(exec) : std::nullopt;
    is_valid = rates.has_value();
    is_preferred = rates && repays_splitting(p, *rates, has_own_kernel(exec));
  }
  return choose<Path>("arithmetic", {{Path::HalfPieces, is_preferred, is_valid && is_single<T>},
                                     {Path::Residues, is_preferred, is_valid && !is_single<T>},
                                     {Path::Native}});
}

template <class T>
Halving halving_to_split(const Matmul<T>& p) {
  constexpr index_t most = GpuThresholds::max_split_extent;
  return kept_square(p, {p.m() > most, p.n() > most, p.k() > FormatOf<T>::max_terms});
}

template <class Exec>
index_t workspace_limit([[maybe_unused]] const Exec& exec) {
  index_t usual = 0;
  if constexpr (!is_host<Exec> && may_split<Exec>) usual = narrow_gemm_rates(exec).value_or(Rates{}).memory_bytes / 32;
  return max(max_workspace_bytes, given_workspace_limit().value_or(usual));
}

template <class Exec, class T>
SplitBlock<Exec, T>::SplitBlock(const Exec& exec, const Matmul<T>& matmul)
    : m_exec(exec), m_matmul(matmul), m_has_own_kernel(has_own_kernel(exec)) {}

template <class Exec, class T>
template <class Visit>
auto SplitBlock<Exec, T>::with_multiplier(std::span<std::byte> workspace, const Visit& visit) const {
#ifdef WEFT_HAS_NARROW_TILES
  if constexpr (!is_host<Exec>) {
    if (m_has_own_kernel) return visit(HopperMultiplier(m_exec));
  }
#endif
  return visit(PlainMultiplier<Exec>{{}, m_exec, workspace});
}

template <class Exec, class T>
index_t SplitBlock<Exec, T>::workspace_bytes(index_t room) const {
  const Matmul<T>& p = m_matmul;
  const SplitOperands<T> operands = operands_of(p);
  const index_t before = bytes_before_tiles<Exec>(p);
  const index_t of_moments = bytes_of<Moments>(max(p.m(), p.n()) * MeasureLines<T>::shares_of(p.k()) * Patch::runs);
  return before + with_multiplier({}, [&]<class Multiplier>(const Multiplier& /*any*/) {
           return std::max({of_moments, SplitTiles<Exec, T, FormatOf<T>, Multiplier>(operands, room - before).bytes(),
                            SplitTiles<Exec, T, Magnitudes<T>, Multiplier>(operands, room - before).bytes()});
         });
}

template <class Exec, class T>
void SplitBlock<Exec, T>::run([[maybe_unused]] std::span<std::byte> workspace,
                              [[maybe_unused]] Verdict* verdict) const {
  if constexpr (may_split<Exec>) {
    using Format = FormatOf<T>;
    static constexpr Format format;
    const Exec& exec = m_exec;
    const std::span<std::byte> tiles = workspace.subspan(bytes_before_tiles<Exec>(m_matmul));
    const auto room = static_cast<index_t>(tiles.size());
    SplitOperands<T> p = operands_of(m_matmul);

    auto* lines = reinterpret_cast<Line*>(workspace.data() + narrow_gemm_bytes<Exec>);
    auto* partial = reinterpret_cast<Moments*>(tiles.data());
    const int factor_of_b = m_matmul.is_gram ? 0 : 1;
    p.lines_of_a = lines;
    p.lines_of_b = lines + factor_of_b * p.out.c.rows;
    describe_lines(exec, format, p.a, partial, lines, verdict->of_factor);
    if (factor_of_b == 1) describe_lines(exec, format, p.b, partial, lines + p.out.c.rows, verdict->of_factor + 1);

    Guard guard{verdict, &counts_on_host, Format::need_of_peaks};
    if constexpr (!is_host<Exec>) guard.counts = split_counts_of(exec);
    for_each_index("weft::blas::guard::angles", exec, 1, CompareAngles{guard, factor_of_b}, 1);
    launch_if(exec, &verdict->is_in_doubt, [&] {
      for_each_block<512>("weft::blas::guard::sample", exec, SampleMagnitudes<T>::samples, m_matmul.k(), {512, 1},
                          SampleMagnitudes<T>{guard, p.a, p.b, p.lines_of_a, p.lines_of_b, p.out.c});
    });
    with_multiplier(workspace.first(narrow_gemm_bytes<Exec>), [&]<class Multiplier>(const Multiplier& multiplier) {
      launch_if(exec, &verdict->is_in_doubt, [&] {
        SplitTiles<Exec, T, Magnitudes<T>, Multiplier>(p, room).run(exec, {}, tiles.data(), multiplier,
                                                                    CheckCosines{guard});
      });
      launch_if(exec, &verdict->splits, [&] {
        const StoreElements<T> store{p.out.scaling, p.out.real_diagonal};
        SplitTiles<Exec, T, Format, Multiplier>(p, room).run(exec, format, tiles.data(), multiplier, store);
      });
    });
  }
}

#define WEFT_INSTANTIATE(Exec, T)                                           \
  template ArithmeticPath choose_arithmetic(const Exec&, const Matmul<T>&); \
  template class SplitBlock<Exec, T>;
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE
#define WEFT_INSTANTIATE_LIMIT(Exec) template index_t workspace_limit(const Exec&);
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE_LIMIT)
template Halving halving_to_split(const Matmul<float>&);
template Halving halving_to_split(const Matmul<double>&);
template Halving halving_to_split(const Matmul<Kokkos::complex<float>>&);
template Halving halving_to_split(const Matmul<Kokkos::complex<double>>&);

}  // namespace weft::blas::detail

void weft::blas::set_arithmetic(Arithmetic arithmetic) {
  detail::require(arithmetic == Arithmetic::Fastest || arithmetic == Arithmetic::Native, "blas::set_arithmetic",
                  "the arithmetic must be Fastest or Native");
  detail::chosen_arithmetic = arithmetic;
}

weft::blas::Arithmetic weft::blas::arithmetic() { return detail::chosen_arithmetic; }

weft::blas::SplitCounts weft::blas::split_counts() {
  SplitCounts total;
  const auto add = [&](SplitCounts& counts) {
    total.blocks += std::atomic_ref(counts.blocks).load();
    total.fell_back += std::atomic_ref(counts.fell_back).load();
  };
  add(detail::counts_on_host);
#if WEFT_CALLS_DEVICE_VENDOR
  detail::for_each_split_counts(add);
#endif
  return total;
}
