#include "lib/cli/pages/page.hpp"

#include <openssl/evp.h>

#include <bit>
#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"
#include "lib/cli/pages/web_files.hpp"

namespace psim::pages {
namespace {

// Without a "<", no text can end the script element or open a comment in it.
std::string json_for_script(const Json& data) {
  return boost::replace_all_copy(data.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c");
}

}  // namespace

Json packed(std::span<const double> numbers) {
  static_assert(std::endian::native == std::endian::little);
  std::string text((numbers.size_bytes() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(numbers.data()),
                  static_cast<int>(numbers.size_bytes()));
  return {{"packed", std::move(text)}};
}

Json value_json(const script::Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json parameters_json(const std::vector<ResolvedParameter>& parameters) {
  Json list = Json::array();
  for (const ResolvedParameter& parameter : parameters)
    list.push_back(
        {{"name", parameter.name}, {"unit", parameter.unit}, {"value", value_json(parameter.value)}});
  return list;
}

std::unique_ptr<OutputLock> lock_page(const std::string& path, bool force) {
  if (!path.ends_with(".html") && !path.ends_with(".htm"))
    throw InputError("name the page with -o NAME.html.");
  return lock_output(path, force);
}

void print_page(std::ostream& page, const std::string& folder, const Json& data) {
  for (const WebFile& file : web_files()) {
    if (file.name == "head.html") page << file.text;
  }
  for (const WebFile& file : web_files()) {
    if (file.name.ends_with(".css")) {
      page << "<style>\n" << file.text << "</style>\n";
    } else if (file.name == "plotly.js" || file.name.starts_with("common/") ||
               file.name.starts_with(folder + '/')) {
      page << "<script>\n" << file.text << "\n</script>\n";
    }
  }
  page << R"(<script id="data" type="application/json">)" << json_for_script(data) << "</script>\n";
}

void write_page(const std::string& path, bool force, const std::string& folder, const Json& data) {
  AtomicFile output(path);
  std::ofstream page(output.temporary_path(), std::ios::binary);
  print_page(page, folder, data);
  if (!page.flush()) throw_write_error(path);
  output.commit(force);
}

}  // namespace psim::pages
