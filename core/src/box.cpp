#include <algorithm>
#include <cstdint>
#include <numeric>
#include <weft/detail/base/box.hpp>

namespace weft::detail {
namespace {

/// Decides whether the sum of stride * count, with each count from 0 to its bound, can equal a target.
class StrideSum {
 public:
  void add(index_t stride, index_t bound) {
    if (stride == 0 || bound == 0) return;
    int at = 0;
    while (at < m_count && m_terms[at].stride < stride) ++at;
    if (at == m_count || m_terms[at].stride != stride) {
      for (int t = m_count++; t > at; --t) m_terms[t] = m_terms[t - 1];
      m_terms[at] = {stride, 0};
    }
    m_terms[at].bound += bound;
  }

  bool can_equal(index_t target) { return search(m_count, target); }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): as deep as there are terms
  bool search(int count, index_t target) {
    if (count == 0) return target == 0;
    const Term& largest = m_terms[count - 1];
    index_t reach_of_rest = 0;
    index_t common_factor = largest.stride;
    for (int t = 0; t < count - 1; ++t) {
      reach_of_rest += m_terms[t].stride * m_terms[t].bound;
      common_factor = std::gcd(common_factor, m_terms[t].stride);
    }
    if (target % common_factor != 0) return false;
    for (index_t taken = std::min(largest.bound, target / largest.stride); taken >= 0 && m_steps_left-- > 0; --taken) {
      const index_t left = target - taken * largest.stride;
      if (left > reach_of_rest) break;
      if (search(count - 1, left)) return true;
    }
    return false;
  }

  struct Term {
    index_t stride;
    index_t bound;
  };
  std::array<Term, 2 * Box::max_rank + 1> m_terms{};  // by rising stride
  int m_count = 0;
  int m_steps_left = 256;  // nested layouts need two or three steps an axis
};

index_t address_of(const Box& box) { return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(box.data)); }

}  // namespace

bool surely_overlap(const Box& a, const Box& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  // Counting b's bytes backwards from its last makes every term of "a's byte is b's byte" positive.
  const index_t distance = address_of(b) + b.span_bytes() - 1 - address_of(a);
  if (distance < 0 || address_of(a) + a.span_bytes() <= address_of(b)) return false;
  StrideSum sum;
  for (const Box* box : {&a, &b}) {
    sum.add(1, box->element_bytes - 1);
    for (int r = 0; r < box->rank; ++r) sum.add(box->stride[r], box->extent[r] - 1);
  }
  return sum.can_equal(distance);
}

bool overlaps_itself(const Box& box) {
  if (box.size() == 0) return false;
  // Two indices that differ last on axis r can be shifted so that one is 0 there, and both are 0 on the later axes.
  Box first = box;
  for (first.rank = 0; first.rank < box.rank; ++first.rank) {
    Box later = first;
    later.data += box.stride[first.rank];
    later.add_axis(box.extent[first.rank] - 1, box.stride[first.rank]);
    if (surely_overlap(first, later)) return true;
  }
  return false;
}

Box compacted(const Box& box, std::byte* data) {
  Box result = box;
  result.data = data;
  for (int r = 0; r < box.rank; ++r) {
    result.stride[r] = box.element_bytes;
    for (int other = 0; other < box.rank; ++other) {
      const bool inner = box.stride[other] < box.stride[r] || (box.stride[other] == box.stride[r] && other < r);
      if (inner) result.stride[r] *= box.extent[other];
    }
  }
  return result;
}

}  // namespace weft::detail
