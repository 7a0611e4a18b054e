#include "hdf5/src/xdmf.hpp"

#include <algorithm>
#include <sstream>
#include <weft/detail/base/checks.hpp>

namespace weft::detail {
namespace {

constexpr const char* describing = "Checkpoint::add_to_xdmf";

std::string escaped(const std::string& name) {
  std::string text;
  for (const char letter : name) {
    // A colon parts the file from the dataset, and XML has no way to write most control characters.
    require(letter != ':' && static_cast<unsigned char>(letter) >= ' ', describing,
            "the names of the file and the group must have no colon and no control character");
    const bool is_markup = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    text += is_markup ? "&#" + std::to_string(int{letter}) + ';' : std::string(1, letter);
  }
  return text;
}

std::string data_item(const SavedGroup& saved, index_t records, const SavedField& field) {
  const bool is_byte = field.component_bytes == 1;
  const char* type = field.kind == NumberKind::Real       ? "Float"
                     : field.kind == NumberKind::Unsigned ? (is_byte ? "UChar" : "UInt")
                                                          : (is_byte ? "Char" : "Int");
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << R"(<DataItem Format="HDF" NumberType=")" << type << R"(" Precision=")" << field.component_bytes
       << R"(" Dimensions=")" << records;
  for (const index_t extent : field.extents) text << ' ' << extent;
  text << "\">" << escaped(saved.path.filename()) << ':' << escaped(saved.group + '/' + field.name) << "</DataItem>";
  return text.str();
}

}  // namespace

std::string xdmf_grid(const SavedGroup& saved, index_t records, const std::string& positions) {
  const auto points = std::ranges::find(saved.fields, positions, &SavedField::name);
  if (points == saved.fields.end() || points->kind != NumberKind::Real || points->extents.size() != 1 ||
      points->extents[0] < 2 || points->extents[0] > 3)
    refuse(describing, "the positions must be a field of 2 or 3 reals, and \"" + positions + "\" is not");
  std::string text = "    <Grid Name=\"" + escaped(saved.group.substr(1)) + "\">\n";
  text += R"(      <Topology TopologyType="Polyvertex" NodesPerElement="1" NumberOfElements=")" +
          std::to_string(records) + "\"/>\n";
  text += std::string("      <Geometry GeometryType=\"") + (points->extents[0] == 2 ? "XY" : "XYZ") + "\">" +
          data_item(saved, records, *points) + "</Geometry>\n";
  for (const SavedField& field : saved.fields) {
    if (field.name == positions || field.kind == NumberKind::Complex || field.extents.size() > 1) continue;
    const char* shape = field.extents.empty() ? "Scalar" : field.extents[0] == 3 ? "Vector" : "Matrix";
    text += "      <Attribute Name=\"" + escaped(field.name) + R"(" Center="Node" AttributeType=")" + shape + "\">" +
            data_item(saved, records, field) + "</Attribute>\n";
  }
  return text + "    </Grid>\n";
}

std::string xdmf_document(const std::string& grids) {
  return "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n  <Domain>\n" + grids + "  </Domain>\n</Xdmf>\n";
}

}  // namespace weft::detail
