#pragma once

// Copies between Records, on one side or between the host and a device. The device does any change of layout.

#include <weft/detail/copy/column_runs.hpp>
#include <weft/detail/copy/frame.hpp>
#include <weft/detail/copy/transfer.hpp>
#include <weft/detail/exec/lease.hpp>

namespace weft::detail {

/// Covers records of one layout and phase with few runs of bytes.
template <class Src, class Dst, class CopyRun>
void for_each_run(const Src& src, const Dst& dst, const CopyRun& copy_run) {
  const auto copy_range = [&](index_t first, index_t last) {
    const auto from = weft::subrange(src, first, last);
    const auto to = weft::subrange(dst, first, last);
    if (from.is_contiguous() && to.is_contiguous()) {
      copy_run(from.data(), to.data(), static_cast<index_t>(to.size_bytes()));
    } else if (first < last) {
      detail::for_each_column(from, 0, to, 0, [&](const auto* in, auto* out) {
        copy_run(in, out, (last - first) * index_t{sizeof(*out)});
      });
    }
  };
  if constexpr (is_aosoa<typename Dst::layout>) {
    if (!src.is_contiguous() || !dst.is_contiguous()) {
      constexpr index_t width = Dst::layout::width;
      const index_t head = min(dst.size(), (width - detail::phase_of(dst)) % width);
      const index_t tail = head + (dst.size() - head) / width * width;
      copy_range(0, head);
      copy_range(head, tail);
      return copy_range(tail, dst.size());
    }
  }
  copy_range(0, dst.size());
}

template <class Src, class Dst>
inline constexpr bool same_layout = std::is_same_v<typename Src::layout, typename Dst::layout>;

template <class Exec, class Src, class Dst>
void copy_records(const Exec& exec, const Src& src, const Dst& dst) {
  if constexpr (same_layout<Src, Dst>) {
    if (src.is_contiguous() && dst.is_contiguous()) {
      const auto bytes = static_cast<index_t>(dst.size_bytes());
      return detail::transfer("copy", exec, detail::byte_box(src.data(), bytes), detail::byte_box(dst.data(), bytes));
    }
  }
  detail::move_records(Schedule<Exec>{}, "copy", exec, detail::reader(src), dst);
}

/// `size` records in the workspace of `Exec`, with the layout and phase of a model.
template <class Exec, class Model>
class StagedRecords {
 public:
  using Staged = Records<value_of<Model>, typename Model::layout, typename Exec::memory_space>;

  StagedRecords(const Exec& exec, const Model& model, index_t size)
      : m_lease(exec, static_cast<index_t>(Staged::required_bytes(detail::phase_of(model) + size))),
        m_records(weft::subrange(Staged(m_lease.as<std::byte>(), detail::phase_of(model) + size),
                                 detail::phase_of(model), detail::phase_of(model) + size)) {}

  const Staged& get() const { return m_records; }

 private:
  Lease m_lease;
  Staged m_records;
};

template <Direction To, class Exec, class Src, class Dst>
void send_records(const Exec& exec, const Src& src, const Dst& dst) {
  const Region region(exec, "copy", To == Direction::ToDevice ? "to device" : "to host");
  const auto send = [&](const void* from, void* to, index_t bytes) { detail::send_bytes(exec, To, from, to, bytes); };
  if constexpr (same_layout<Src, Dst>) {
    if (detail::phase_of(src) == detail::phase_of(dst)) return detail::for_each_run(src, dst, send);
  }
  if constexpr (To == Direction::ToDevice) {
    const StagedRecords<Exec, Src> staged(exec, src, src.size());
    detail::for_each_run(src, staged.get(), send);
    detail::copy_records(exec, staged.get(), dst);
  } else {
    const StagedRecords<Exec, Dst> staged(exec, dst, dst.size());
    detail::copy_records(exec, src, staged.get());
    detail::for_each_run(staged.get(), dst, send);
  }
}

}  // namespace weft::detail
