#include "lib/gpu/needed_headers.hpp"

#include <map>

#include "lib/gpu/kernel_headers.hpp"

namespace psim::gpu {
namespace {

// Calls `visit` with each name that follows `mark`.
template <class Visit>
void for_each_name_after(std::string_view mark, std::string_view text, const Visit& visit) {
  for (std::size_t found = text.find(mark); found != std::string_view::npos; found = text.find(mark)) {
    text.remove_prefix(found + mark.size());
    visit(text.substr(0, text.find_first_of(" <>,:;)")));
  }
}

const std::multimap<std::string_view, std::string_view>& headers_by_type() {
  static const auto index = [] {
    std::multimap<std::string_view, std::string_view> headers;
    for (const KernelHeader& header : kernel_headers()) {
      for (const std::string_view mark : {"\nstruct ", "\nclass ", "\nenum class "})
        for_each_name_after(mark, header.text,
                            [&](std::string_view name) { headers.emplace(name, header.path); });
    }
    return headers;
  }();
  return index;
}

}  // namespace

std::set<std::string_view> headers_for(const Chain& chain) {
  std::set<std::string_view> paths;
  for (const KernelHeader& header : kernel_headers()) {
    const std::string_view path = header.path;
    if (path.starts_with("kernels/gpu/") || path.starts_with("kernels/script/")) paths.insert(path);
  }
  for (const Link& link : chain.links) {
    for_each_name_after("psim::kernel::", link.kernel.in_double.type, [&](std::string_view name) {
      const auto [first, last] = headers_by_type().equal_range(name);
      for (auto header = first; header != last; ++header) paths.insert(header->second);
    });
  }
  return paths;
}

}  // namespace psim::gpu
