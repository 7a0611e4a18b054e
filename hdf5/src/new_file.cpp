// Rank 0 lays out contiguous datasets in a draft, with a serial HDF5. Each rank then writes its own bytes of them.

#include <map>
#include <weft/detail/base/checks.hpp>

#include "hdf5/src/attributes.hpp"
#include "hdf5/src/layout.hpp"
#include "hdf5/src/xdmf.hpp"

namespace weft::detail {
namespace {

void write_at(int file, const void* data, index_t bytes, index_t offset) {
  for (index_t done = 0; done < bytes;) {
    const ssize_t written = pwrite(file, static_cast<const char*>(data) + done, bytes - done, offset + done);
    if (written >= 0 || errno != EINTR) done += checked_call(written, "writing");
  }
}

std::string text_of_fields(const std::vector<SavedField>& fields) {
  std::string text;
  for (const SavedField& field : fields) {
    text += ' ' + field.name + ':' + "biufc"[static_cast<int>(field.kind)] + std::to_string(field.component_bytes);
    for (const index_t extent : field.extents) text += '[' + std::to_string(extent) + ']';
  }
  return text;
}

std::string joined(const Names& path) {
  std::string text;
  for (const std::string& name : path) text += '/' + name;
  return text;
}

}  // namespace

void Savers::agree(const char* routine, const std::string& what) const {
  const std::string first = broadcast(what);
  all_or_none([&] {
    if (what != first) refuse(routine, "the ranks must agree, but rank 0 has " + first + " and another has " + what);
  });
}

class NewFile::State {
 public:
  State(std::unique_ptr<Savers> savers, const std::filesystem::path& path)
      : m_savers(std::move(savers)), m_path(path) {}
  ~State() { discard(); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  void open() {
    constexpr const char* routine = "Checkpoint";
    call(routine, "the path \"" + m_path.string() + '"', [&] {
      m_draft_path = on_first(routine, "", [&] {
        m_absolute = std::filesystem::absolute(m_path);
        m_draft = std::make_unique<Draft>(m_path);
        if (m_draft->open_original() != 0) require_no_writer(open_to_read(m_path));
        m_draft->start_with(empty_file(*m_draft));
        return m_draft->path().string();
      });
    });
  }

  void write(const SavedGroup& given, index_t records, const SlabMover& mover) {
    constexpr const char* routine = "Checkpoint::save";
    const std::string part = group_named(given.group);
    call(routine, part + " with" + text_of_fields(given.fields), [&] {
      const Names path = path_of_group(routine, given.group);
      const Share share = m_savers->share_of(records);
      const SavedGroup saved{m_path, joined(path), given.fields};
      if (!m_groups.try_emplace(saved.group, saved, share.total).second)
        refuse(routine, part + " must be saved only once");
      const std::string offsets = on_first(routine, part, [&] { return lay_out(saved, path, share.total); });
      m_savers->all_or_none(
          [&] { with_context(routine, part, m_path, [&] { write_share(saved, share, offsets, mover); }); });
    });
  }

  void set(const std::string& name, const Attribute& value) {
    constexpr const char* routine = "Checkpoint::set";
    call(routine, "attribute \"" + name + "\" = " + text_of(value), [&] {
      require(!name.empty() && name != version_attribute && (name + text_of(value)).find('\0') == std::string::npos,
              routine, "the name must be neither empty nor weft_format, and no text may hold a null character");
      m_attributes[name] = value;
    });
  }

  void show(const std::string& group, const std::string& positions) {
    constexpr const char* routine = "Checkpoint::add_to_xdmf";
    call(routine, "XDMF of \"" + positions + "\" in " + group_named(group), [&] {
      const auto found = m_groups.find(joined(path_of_group(routine, group)));
      if (found == m_groups.end()) refuse(routine, group_named(group) + " must have been saved");
      require(m_path.extension() != ".xdmf", routine, "the checkpoint itself must not have the extension .xdmf");
      m_grids[found->first] = xdmf_grid(found->second.first, found->second.second, positions);
    });
  }

  void commit() {
    constexpr const char* routine = "Checkpoint::commit";
    call(routine, "a commit", [&] {
      on_first(routine, "", [&] {
        write_attributes();
        std::string grids;
        for (const auto& [group, grid] : m_grids) grids += grid;
        std::optional<Draft> xdmf;
        if (!grids.empty()) {
          xdmf.emplace(m_absolute.replace_extension(".xdmf")).open_original();
          xdmf->start_with(xdmf_document(grids));
        }
        m_draft->replace_original();
        if (xdmf) xdmf->replace_original();
        return std::string();
      });
    });
    discard();
  }

 private:
  /// A file that lacks what a call should have added must never replace a whole one.
  template <class Work>
  void call(const char* routine, const std::string& what, const Work& work) {
    require(m_is_open, routine,
            "the checkpoint must not have been committed, and no earlier call on it must have failed");
    try {
      m_savers->agree(routine, what);
      work();
    } catch (...) {
      discard();
      throw;
    }
  }

  /// Runs `work` on rank 0, and gives each rank its bytes.
  template <class Work>
  std::string on_first(const char* routine, const std::string& part, const Work& work) const {
    std::string bytes;
    m_savers->all_or_none([&] {
      const LibraryLock lock;
      if (m_savers->rank() == 0) with_context(routine, part, m_path, [&] { bytes = work(); });
    });
    return m_savers->broadcast(bytes);
  }

  void discard() {
    const LibraryLock lock;
    m_is_open = false;
    m_draft.reset();
  }

  /// Returns the bytes of each dataset's offset.
  std::string lay_out(const SavedGroup& saved, const Names& path, index_t records) const {
    index_t bytes = m_draft->size() + (4 + std::ssize(path)) * for_headers + std::ssize(saved.group);
    for (const SavedField& field : saved.fields) bytes += for_headers + records * member_bytes(field);
    m_draft->reserve(bytes);
    std::string offsets;
    Id file = open_to_write(*m_draft);
    Id group = versioned_group(file, path);
    for (const SavedField& field : saved.fields) {
      const Id dataset(H5Dcreate2(group, field.name.c_str(), type_of(field.kind, field.component_bytes),
                                  space_of(shape_of(field, records)), H5P_DEFAULT, allocated_unwritten(), H5P_DEFAULT));
      const auto offset = static_cast<index_t>(H5Dget_offset(dataset));
      offsets.append(reinterpret_cast<const char*>(&offset), sizeof(offset));
    }
    group.close();
    file.close();
    return offsets;
  }

  void write_share(const SavedGroup& saved, const Share& share, const std::string& offsets,
                   const SlabMover& mover) const {
    const void* buffer = prepare_buffer(saved, share.count, mover);
    if (share.count == 0) return;
    // Without this flag Linux's NFS may write back a whole page, with stale bytes for another rank's part.
    const Descriptor file(m_draft_path, O_WRONLY | O_DSYNC, 0,
                          "opening \"" + m_draft_path + "\", which all ranks must reach");
    for (int number = 0; number < std::ssize(saved.fields); ++number) {
      index_t offset = 0;
      std::memcpy(&offset, offsets.data() + number * sizeof(offset), sizeof(offset));
      const index_t bytes = member_bytes(saved.fields[number]);
      for_each_slab(saved, number, share.count, [&](const Slab& slab) {
        mover.move(slab);
        write_at(file, buffer, slab.count * bytes, offset + (share.first + slab.first) * bytes);
      });
    }
  }

  void write_attributes() const {
    index_t bytes = m_draft->size() + 4 * for_headers;
    for (const auto& [name, value] : m_attributes) bytes += 2 * (for_headers + std::ssize(name + text_of(value)));
    m_draft->reserve(bytes);
    Id file = open_to_write(*m_draft);
    for (const auto& [name, value] : m_attributes) write_attribute(file, name, value);
    file.close();
  }

  std::unique_ptr<Savers> m_savers;
  std::filesystem::path m_path;
  std::filesystem::path m_absolute;
  std::string m_draft_path;
  std::unique_ptr<Draft> m_draft;  ///< on rank 0
  bool m_is_open = true;
  std::map<std::string, std::pair<SavedGroup, index_t>> m_groups;  ///< with the records of all ranks
  std::map<std::string, Attribute> m_attributes;
  std::map<std::string, std::string> m_grids;
};

NewFile::NewFile(std::unique_ptr<Savers> savers, const std::filesystem::path& path)
    : m_state(std::make_unique<State>(std::move(savers), path)) {
  m_state->open();
}
NewFile::NewFile(NewFile&&) noexcept = default;
NewFile& NewFile::operator=(NewFile&&) noexcept = default;
NewFile::~NewFile() = default;

NewFile::State& NewFile::state() const {
  require(m_state != nullptr, "Checkpoint", "it must not have been moved from");
  return *m_state;
}

void NewFile::write(const std::string& group, const std::vector<SavedField>& fields, index_t records,
                    const SlabMover& mover) {
  state().write({{}, group, fields}, records, mover);
}
void NewFile::set(const std::string& name, const Attribute& value) { state().set(name, value); }
void NewFile::show(const std::string& group, const std::string& positions) { state().show(group, positions); }
void NewFile::commit() { state().commit(); }

}  // namespace weft::detail
