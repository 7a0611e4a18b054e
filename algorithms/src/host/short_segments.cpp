#include <array>
#include <weft/detail/host/vector.hpp>
#include <weft/detail/sum/host/short_segments.hpp>

namespace weft::detail {
namespace {

template <class Real>
class MaskedRows {
 public:
  MaskedRows(const Real* terms, index_t length) : m_terms(terms), m_masks(masks.data() + max_terms - length) {}

  /// The +0 stands for the last row of the generic schedule.
  template <int Rows>
  Real sum() const {
    return Vectors::sum(folded<Rows, Vectors::lanes>(0)) + Real(0);
  }

 private:
  using Word = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  using Vectors = HostVector<Real>;
  using Lanes = typename Vectors::type;
  using Words = typename HostVector<Word>::type;

  static constexpr int max_terms = max_masked_rows * sum_lanes;
  static constexpr auto masks = [] {
    std::array<Word, 2 * max_terms> ones_then_zeros{};
    for (int k = 0; k < max_terms; ++k) ones_then_zeros[k] = -1;
    return ones_then_zeros;
  }();

  /// Those rows' vectors at `term`.
  template <int Rows>
  [[gnu::always_inline]] Lanes tree(int term) const {
    if constexpr (Rows == 1) {
      const Words kept = load_unaligned<Words>(m_terms + term) & load_unaligned<Words>(m_masks + term);
      return load_unaligned<Lanes>(&kept);
    } else {
      return tree<Rows / 2>(term) + tree<Rows / 2>(term + Rows / 2 * sum_lanes);
    }
  }

  /// The vector at `lane`, once the lanes have folded to `Width`.
  template <int Rows, int Width>
  [[gnu::always_inline]] Lanes folded(int lane) const {
    if constexpr (Width == sum_lanes) {
      return tree<Rows>(lane);
    } else {
      return folded<Rows, 2 * Width>(lane) + folded<Rows, 2 * Width>(lane + Width);
    }
  }

  const Real* m_terms;
  const Word* m_masks;
};

}  // namespace

template <class Real>
Real masked_sum(const Real* terms, index_t length, int rows) {
  static_assert(max_masked_rows == 8);
  const MaskedRows<Real> masked(terms, length);
  if (rows <= 2) return rows == 1 ? masked.template sum<1>() : masked.template sum<2>();
  return rows == 4 ? masked.template sum<4>() : masked.template sum<8>();
}

template float masked_sum(const float*, index_t, int);
template double masked_sum(const double*, index_t, int);

}  // namespace weft::detail
