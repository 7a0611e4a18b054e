#include "support/labels.hpp"

#include <map>
#include <sstream>

#include "support/spaces.hpp"
#include "support/tools.hpp"

#ifdef WEFT_TEST_BLAS
#include <weft/blas/detail/algorithms.hpp>
#endif

namespace test {
namespace {

#include "weft_paths.inc"

using Labels = std::set<std::string>;
using Device = Kokkos::DefaultExecutionSpace;

Labels split(const std::string& list) {
  std::istringstream stream(list);
  Labels items;
  for (std::string item; std::getline(stream, item, ',');) items.insert(item);
  return items;
}

/// Each list is parted by commas.
struct Routines {
  std::string names;
  std::string on_host;
  std::string on_gpu;
};

std::vector<Routines> all_routines() {
  std::vector<Routines> routines = {
      {"fill", "stream,blocks,generic", "lines,transpose,generic"},
      {"copy", "stream,transpose,transpose of rows,blocks,generic", "lines,transpose,generic,to device,to host"},
      {"broadcast", "stream,transpose,transpose of rows,generic", "lines,transpose,generic"},
      {"cross", "blocks,generic", "rows"},
      {"fill_random", "line,columns,runs,tiles,records", "packets,columns,tiles,generic"},
      {"search", "chunks", "packets,elements"},
      {"count_if,erase_if_unordered", "generic", "marks"},
      {"argsort,sort_by_key,bin", "generic", "tiles"},
      {"scatter_add", "bins,generic", "tiles"},
      {"sum,transform_sum", "generic", "lanes"},
      {"segment_sum", "masks,generic", "lanes"},
      {"copy_if,remove_if", "generic", "marks"},
      {"gather,scatter,emit", "generic", "generic"}};
#ifdef WEFT_TEST_CHECKPOINTS
  routines.push_back({"save,load", "generic", "generic"});
#endif
#ifdef WEFT_TEST_BLAS
  namespace blas = weft::blas::detail;
  const auto gemm = [](bool has_vendor) {
    return std::string(has_vendor ? "vendor gemm" : "slow gemm of KokkosKernels");
  };
  const std::string host_gemm = gemm(blas::has_vendor_gemm<Kokkos::DefaultHostExecutionSpace>()) + ",assign";
  const std::string gpu_gemm = gemm(blas::has_vendor_gemm<Device>()) + ",generic";
  // Where weft has a kernel of its own, GEMM gets some of the products or none.
#ifdef __AVX2__
  const std::string host_own = "tiles";
  const std::string host_updates = "tiles,slices," + host_gemm;
#else
  const std::string& host_own = host_gemm;
  const std::string& host_updates = host_gemm;
#endif
#ifdef KOKKOS_ARCH_HOPPER90
  const std::string gpu_own = "tensor cores";
  const std::string small_updates = "few terms,tensor cores";
#else
  const std::string& gpu_own = gpu_gemm;
  const std::string small_updates = "few terms";
#endif
  const std::string gpu_both = gpu_own + ',' + gpu_gemm;
  const std::string gpu_leaves = ",band,columns,blocks";
  routines.insert(
      routines.end(),
      {{"blas::trmv", "columns,diagonals", "tiles,lines,diagonals"},
       {"blas::tbmv", "columns,diagonals", "tiles,lines,diagonals,stretches"},
       {"blas::tpmv", "columns", "tiles,lines"},
       {"blas::symv,blas::hemv", "columns,diagonals,generic", "tiles,lines,generic"},
       {"blas::spmv,blas::hpmv", "columns,generic", "tiles,lines,generic"},
       {"blas::sbmv,blas::hbmv,blas::gbmv", "columns,diagonals,generic", "tiles,lines,diagonals,stretches,generic"},
       {"blas::trsv,blas::tpsv,blas::tbsv", "blocks", "blocks"},
       {"blas::spr,blas::hpr,blas::spr2,blas::hpr2", "columns", "elements"},
       {"blas::symm,blas::hemm", host_own + ",assign,columns,diagonals", gpu_both + ",tiles,lines"},
       {"blas::spmm,blas::hpmm", host_own + ",assign,columns", gpu_both + ",tiles,lines"},
       {"blas::sbmm,blas::hbmm", host_own + ",assign,panels,columns,diagonals",
        gpu_both + ",band,blocks,tiles,lines,diagonals,stretches"},
       {"blas::syr,blas::her,blas::syr2,blas::her2", host_own, small_updates},
       {"blas::syrk,blas::herk,blas::syr2k,blas::her2k,blas::gemmt", host_updates, gpu_both + ",few terms"},
       {"blas::sprk,blas::hprk", host_updates, gpu_own + ",few terms,generic"},
       {"blas::trmm,blas::tbmm", host_own + ",assign,panels,columns,diagonals",
        gpu_gemm + gpu_leaves + ",tiles,lines,diagonals"},
       {"blas::tpmm", host_own + ",assign,panels,columns", gpu_both + gpu_leaves + ",tiles,lines"},
       {"blas::trsm,blas::tbsm", host_own + ",assign,panels,blocks", gpu_gemm + gpu_leaves},
       {"blas::tpsm", host_own + ",assign,panels,blocks", gpu_both + gpu_leaves},
       {"lapack::potrs,lapack::pbtrs", host_own + ",panels,blocks", gpu_gemm + gpu_leaves},
       {"lapack::pptrs", host_own + ",panels,blocks", gpu_both + gpu_leaves},
       {"lapack::potrf", host_own + ",panels,generic",
        gpu_own + ',' + gemm(blas::has_vendor_gemm<Device>()) + ",chain,columns,blocks"},
       {"lapack::pbtrf", host_own + ",assign,panels,generic", gpu_both + ",chain,columns"},
       {"lapack::pptrf", host_own + ",panels,generic", gpu_own + ",chain,columns,blocks"},
       {"lapack::po_logdet,lapack::pp_logdet,lapack::pb_logdet", "generic", "generic"},
       {"blas::pack,blas::unpack,blas::pack_band,blas::unpack_band,blas::symmetrize", "assign", "generic"}});
  const auto add_batched = [&](const std::string& library, const std::string& names, const std::string& on_host,
                               const std::string& on_gpu) {
    for (const std::string& name : split(names))
      routines.push_back({(library + "::batched::").append(name), on_host, on_gpu});
  };
  add_batched(
      "blas",
      "trsv,tpsv,tbsv,trmv,tpmv,tbmv,hemv,hpmv,hbmv,symv,spmv,sbmv,hemm,hpmm,hbmm,symm,spmm,sbmm,trsm,tpsm,tbsm,"
      "trmm,tpmm,tbmm,gbmv,gemv,gemm",
      "staged,runs,columns,generic", "staged,crews,generic");
  add_batched("blas", "hpr2,hpr,spr2,spr,her2,her,syr2,syr,hprk,sprk,her2k,herk,syr2k,syrk,gemmt", "staged,generic",
              "staged,generic");
  add_batched("blas", "pack,unpack,pack_band,unpack_band,symmetrize", "generic", "generic");
  add_batched("lapack", "potrf,pptrf,pbtrf", "staged,generic", "staged,warps,crews,generic");
  add_batched("lapack", "potrs,pptrs,pbtrs", "staged,runs,columns,generic", "staged,crews,generic");
  add_batched("lapack", "gtsv,ptsv", "staged,generic", "staged,runs,generic");
  add_batched("lapack", "gbtrs", "staged,generic", "runs,generic");
  add_batched("lapack", "po_logdet,pp_logdet,pb_logdet,potri,pptri,gbtrf", "generic", "generic");
#endif
  return routines;
}

template <class Exec>
Labels labels_of() {
  constexpr bool on_host = weft::detail::is_host<Exec>;
  Labels labels;
  for (const Routines& routines : all_routines()) {
    const std::string generic = !on_host && routines.names == "copy" ? "generic,to device,to host" : "generic";
    for (const std::string& name : split(routines.names)) {
      for (const std::string& path : split(!is_tuned<Exec> ? generic : on_host ? routines.on_host : routines.on_gpu)) {
        labels.insert(("weft::" + name).append("[").append(path).append("]"));
      }
    }
  }
  return labels;
}

class LabelWatch : public testing::EmptyTestEventListener {
 public:
  static inline std::map<bool, Labels> reached;  // by tests of the device, or of the host

  void OnTestStart(const testing::TestInfo& info) override {
    const std::string suite = info.test_suite_name();
    m_on_device = !weft::detail::is_host<Device> && suite.find(Device::name()) != std::string::npos;
    // The tests of the rules compare weft with itself.
    if (suite.find("Rules") == std::string::npos) ToolEvents::watch(record);
  }
  void OnTestEnd(const testing::TestInfo& /*info*/) override { ToolEvents::watch(nullptr); }

 private:
  static inline bool m_on_device = false;

  static void record(const char* label) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (std::string_view(label).starts_with("weft::")) reached[m_on_device].insert(label);
  }
};

class LabelCheck : public testing::Environment {
  void TearDown() override {
    const testing::UnitTest& run = *testing::UnitTest::GetInstance();
    if (run.test_to_run_count() != run.total_test_count()) return;
    using Host = Kokkos::DefaultHostExecutionSpace;
    check<Host>(host_paths);
    if (!weft::detail::is_host<Device>) check<Device>(gpu_paths);
  }

  template <class Exec>
  static void check(const std::string& paths_in_sources) {
    const Labels listed = labels_of<Exec>();
    const Labels of_host = labels_of<Kokkos::DefaultHostExecutionSpace>();
    const Labels& reached = LabelWatch::reached[!weft::detail::is_host<Exec>];
    for (const std::string& label : listed)
      EXPECT_TRUE(reached.contains(label)) << "no test reaches " << label << " on " << Exec::name();
    // A copy to a device may stage on the host, and any test may make its data on the default space.
    for (const std::string& label : reached) {
      EXPECT_TRUE(of_host.contains(label) || labels_of<Device>().contains(label)) << label << " is not listed";
    }
    for (const std::string& path : split(is_tuned<Exec> ? paths_in_sources : "")) {
      const auto has_path = [&](const std::string& label) { return label.ends_with('[' + path + ']'); };
      EXPECT_TRUE(std::any_of(listed.begin(), listed.end(), has_path)) << "no listed label has the path " << path;
    }
  }
};

}  // namespace

void watch_labels() {
  // Or Kokkos would fence at each region, and hide any fault in the order of the work.
  Kokkos::Tools::Experimental::set_request_tool_settings_callback(
      [](std::uint32_t /*count*/, Kokkos::Tools::Experimental::ToolSettings* settings) {
        settings->requires_global_fencing = std::getenv("WEFT_TEST_FENCING_TOOL") != nullptr;
      });
  testing::UnitTest::GetInstance()->listeners().Append(new LabelWatch);
  testing::AddGlobalTestEnvironment(new LabelCheck);
}

}  // namespace test
