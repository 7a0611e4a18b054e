// What a thread has asked of the launches within a scope.

#include <utility>
#include <weft/detail/exec/condition.hpp>
#include <weft/detail/exec/host_tasks.hpp>

namespace weft::detail {
namespace {

thread_local const int* launch_flag = nullptr;
thread_local bool stays_on_one_thread = false;

}  // namespace

LaunchCondition::LaunchCondition(const int* flag) { launch_flag = flag; }
LaunchCondition::~LaunchCondition() { launch_flag = nullptr; }
const int* LaunchCondition::current() { return launch_flag; }

OnOneThread::OnOneThread() : m_outer(std::exchange(stays_on_one_thread, true)) {}
OnOneThread::~OnOneThread() { stays_on_one_thread = m_outer; }
bool OnOneThread::holds() { return stays_on_one_thread; }

}  // namespace weft::detail
