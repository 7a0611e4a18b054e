#include "algorithms/src/generic/radix_sort.hpp"

#ifdef WEFT_TUNED_GPU
#include "algorithms/src/gpu/radix_sort.hpp"
#endif

namespace weft::detail {

template <class Exec, class Word>
const char* PairSort<Exec, Word>::path() {
  return sort_path(Schedule<Exec>{});
}

template <class Exec, class Word>
index_t PairSort<Exec, Word>::scratch_bytes(const Exec& exec, index_t size, int bits) {
  return size < 2 || bits == 0 ? 0 : sort_scratch_bytes<Word>(Schedule<Exec>{}, exec, size, bits);
}

template <class Exec, class Word>
Pairs<Word> PairSort<Exec, Word>::run(const Exec& exec, const SortJob<Word>& job) {
  return job.size < 2 || job.bits == 0 ? numbered(exec, job) : sort_pairs(Schedule<Exec>{}, exec, job);
}

#define WEFT_INSTANTIATE(Exec)                   \
  template struct PairSort<Exec, std::uint32_t>; \
  template struct PairSort<Exec, std::uint64_t>;
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE)

}  // namespace weft::detail
