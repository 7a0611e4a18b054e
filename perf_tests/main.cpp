#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <iostream>
#include <string_view>

#include "common.hpp"
#include "survey/survey.hpp"
#include "table.hpp"

#ifdef WEFT_BENCHMARK_BLAS
#include "blas/problems.hpp"
#endif

namespace perf {
namespace {

/// Each thread of the host calls `body(first, count)` on its part of `bytes`.
template <class Body>
void on_host_threads(index_t bytes, const Body& body) {
  const index_t threads = Host().concurrency();
  Kokkos::parallel_for(Range<Host>(0, threads),
                       [&](index_t t) { body(bytes * t / threads, bytes * (t + 1) / threads - bytes * t / threads); });
}

template <class Exec>
using Words = Kokkos::View<std::uint64_t*, Exec>;

template <class Exec>
bool same_words(const Words<Exec>& a, const Words<Exec>& b, index_t step) {
  return holds_for_all<Exec>(
      static_cast<index_t>(a.size()), KOKKOS_LAMBDA(index_t i) { return a(i) == b(i * step); });
}

template <class Exec>
void move_bytes(void* to, const void* from, index_t bytes) {
  constexpr int pattern = 0x5A;
  if constexpr (on_gpu<Exec>) {
#ifdef KOKKOS_ENABLE_CUDA
    cudaStream_t stream = Exec().cuda_stream();
    must_succeed(from != nullptr ? cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream)
                                 : cudaMemsetAsync(to, pattern, bytes, stream));
#elif defined(KOKKOS_ENABLE_HIP)
    hipStream_t stream = Exec().hip_stream();
    must_succeed(from != nullptr ? hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream)
                                 : hipMemsetAsync(to, pattern, bytes, stream));
#elif defined(KOKKOS_ENABLE_SYCL)
    from != nullptr ? Exec().sycl_queue().memcpy(to, from, bytes) : Exec().sycl_queue().memset(to, pattern, bytes);
#endif
  } else {
    on_host_threads(bytes, [=](index_t first, index_t count) {
      char* out = static_cast<char*>(to) + first;
      from != nullptr ? std::memcpy(out, static_cast<const char*>(from) + first, count)
                      : std::memset(out, pattern, count);
    });
  }
}

template <class Exec>
std::shared_ptr<void> allocate_bytes(index_t bytes) {
  using Space = typename Exec::memory_space;
  return {Kokkos::kokkos_malloc<Space>("data", bytes), Kokkos::kokkos_free<Space>};
}

template <class Exec>
void measure_ceiling(Contest& contest, index_t bytes, bool copy) {
  const auto from = allocate<Words<Exec>>(bytes / 8);
  const auto to = allocate<Words<Exec>>(bytes / 8);
  weft::fill_random(Exec(), from, weft::Uniform<std::uint64_t>{0, ~std::uint64_t{0}}, {});
  const std::string name = std::string("mem") + (copy ? "cpy" : "set");
  contest.run({}, static_cast<double>(copy ? 2 * bytes : bytes),
              {{name, [=] { move_bytes<Exec>(to.data(), copy ? from.data() : nullptr, bytes); }}});
  contest.check(same_words<Exec>(to, copy ? from : to, copy ? 1 : 0));
}

void measure_host_read(Contest& contest, index_t bytes) {
  const Words<Host> a("a", bytes / 8);
  const Words<Host> b("b", bytes / 8);
  weft::fill_random(Host(), a, weft::Uniform<std::uint64_t>{0, ~std::uint64_t{0}}, {});
  Kokkos::deep_copy(b, a);
  std::atomic<bool> same = true;
  const auto compare = [&](index_t first, index_t count) {
    if (std::memcmp(reinterpret_cast<char*>(a.data()) + first, reinterpret_cast<char*>(b.data()) + first, count) != 0)
      same = false;
  };
  contest.run({}, 2.0 * static_cast<double>(bytes), {{"memcmp", [&] { on_host_threads(bytes, compare); }}});
  contest.check(same);
}

/// Says which row has just run. The table follows at the end.
class Progress : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    GetErrorStream() << '[' << ++m_done << "] " << runs.front().run_name.function_name << '\n';
  }

 private:
  int m_done = 0;
};

/// Takes `flag N` or `flag=N` from the arguments.
std::optional<std::uint64_t> take_number(int& argc, char** argv, const std::string& flag) {
  char** end = argv + argc;
  char** at =
      std::find_if(argv + 1, end, [&](std::string_view word) { return word.substr(0, word.find('=')) == flag; });
  if (at == end) return std::nullopt;
  const bool is_joined = *at != flag;
  const std::string_view digits = is_joined ? *at + flag.size() + 1 : at + 1 < end ? at[1] : "";
  std::uint64_t number = 0;
  const auto [rest, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || rest != digits.data() + digits.size())
    throw std::invalid_argument(flag + " needs a whole number, not '" + std::string(digits) + "'");
  argc = static_cast<int>(std::copy(at + (is_joined ? 1 : 2), end, at) - argv);
  return number;
}

void add_rows() {
  add_cross();
  add_views();
  add_records();
  add_particles();
  add_sums();
  add_meshes();
  add_neighbours();
  add_search();
#ifdef WEFT_BENCHMARK_BLAS
  add_blas();
#endif
}

void print_help() {
  std::cout << "perf_tests: weft beside its peers. Each row is named kernel/size/layout/backend.\n"
               "  --benchmark_filter=REGEX  only the rows that match, such as 'tpmv.*Cuda'\n"
               "  --benchmark_list_tests    only print the names\n"
               "  --benchmark_out=FILE      also write JSON\n"
               "  --large                   on the host, about a gigabyte for each row, past any cache\n"
               "  --full                    that, and more sizes and variants\n"
               "  --sustained               level 3 back to back, at the GPU's power limit, and its largest orders\n"
               "  --survey                  in place of the rows, random cases of each family: survey/family/backend\n"
               "  --seed N                  the survey's seed; the default is 1\n"
               "  --cases N                 draws that many cases of each family, and prints them all\n"
               "  --paths                   the survey also times the paths that weft did not take\n";
}

}  // namespace

template <class Exec>
const Backend& backend() {
  static Backend instance;
  if (instance.fence) return instance;
  auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::string machine = std::to_string(Exec().concurrency()) + " threads";
  if constexpr (on_gpu<Exec>) {
    [[maybe_unused]] std::size_t total = 0;
#ifdef KOKKOS_ENABLE_CUDA
    must_succeed(cudaMemGetInfo(&memory, &total));
    machine = Exec().cuda_device_prop().name;
#elif defined(KOKKOS_ENABLE_HIP)
    must_succeed(hipMemGetInfo(&memory, &total));
    machine = Exec().hip_device_prop().name;
#elif defined(KOKKOS_ENABLE_SYCL)
    const sycl::device device = Exec().sycl_queue().get_device();
    memory = device.get_info<sycl::info::device::max_mem_alloc_size>();
    machine = device.get_info<sycl::info::device::name>();
#endif
  }
  std::cout << Exec::name() << ": " << machine << '\n';
  benchmark::AddCustomContext(Exec::name(), machine);
  instance = {Exec::name(),
              on_gpu<Exec>,
              static_cast<index_t>(memory),
              [] { Exec().fence(); },
              allocate_bytes<Exec>,
              move_bytes<Exec>,
              {},
              {},
              {}};
  const index_t bytes = instance.fitted(index_t{1} << 31, index_t{1} << 28, 2);
  const std::string size = count_text(bytes) + " bytes";
  instance.copy = add_ceiling(instance, "ceiling: copy", size, "GB/s",
                              [=](Contest& contest) { measure_ceiling<Exec>(contest, bytes, true); });
  instance.write = add_ceiling(instance, "ceiling: write", size, "GB/s",
                               [=](Contest& contest) { measure_ceiling<Exec>(contest, bytes, false); });
  instance.read = on_gpu<Exec> ? instance.copy
                               : add_ceiling(instance, "ceiling: read", size, "GB/s",
                                             [=](Contest& contest) { measure_host_read(contest, bytes); });
  return instance;
}

template const Backend& backend<Host>();
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
template const Backend& backend<Kokkos::DefaultExecutionSpace>();
#endif

std::vector<const Backend*> backends() {
  std::vector<const Backend*> all;
  on_each_backend([&]<class Exec>(const Exec& /*exec*/) { all.push_back(&backend<Exec>()); });
  return all;
}

}  // namespace perf

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, perf::print_help);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto take_flag = [&](std::string_view flag) {
    const auto left = static_cast<int>(std::remove(argv + 1, argv + argc, flag) - argv);
    return std::exchange(argc, left) != left;
  };
  perf::full_run = take_flag("--full");
  perf::large_run = take_flag("--large") || perf::full_run;
  perf::sustained_run = take_flag("--sustained");
  perf::compares_paths = take_flag("--paths");
  const bool surveys = take_flag("--survey");
  perf::SurveyOptions options;
  try {
    options = {perf::take_number(argc, argv, "--seed"), perf::take_number(argc, argv, "--cases")};
    if (!surveys && (options.seed || options.cases || perf::compares_paths))
      throw std::invalid_argument("--seed, --cases and --paths need --survey");
    if (options.cases == 0U) throw std::invalid_argument("--cases must be 1 or more");
  } catch (const std::invalid_argument& error) {
    std::cerr << "perf_tests: " << error.what() << '\n';
    return 2;
  }
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  perf::backends();
#ifdef WEFT_BENCHMARK_BLAS
  perf::describe_host_blas();
#endif
  perf::Survey survey(options);
  surveys ? survey.add_families() : perf::add_rows();

  perf::Progress progress;
  if (benchmark::RunSpecifiedBenchmarks(&progress) == 0) return 2;
  benchmark::Shutdown();
  const std::vector<perf::Row>& rows = perf::finished_rows();
  if (!rows.empty()) perf::print_table(std::cout << '\n', rows);
  survey.print(std::cout);
  const auto is_right = [](const perf::Row& row) { return row.is_right; };
  return std::all_of(rows.begin(), rows.end(), is_right) && survey.is_right() ? 0 : 1;
}
