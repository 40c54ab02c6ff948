#include "lib/runner/written_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "lib/base/atomic_file.hpp"
#include "lib/base/message_scope.hpp"
#include "lib/base/paths.hpp"

namespace psim {

void deliver_written_files(const compiled::Image& image, const RunRequest& request, const std::string& ending,
                           const std::vector<std::string>& inputs) {
  std::set<std::string> spared = {real_path(request.output)};
  for (const std::string& input : inputs) spared.insert(real_path(input));
  for (const auto& [name, source] : image.files.written()) {
    const std::filesystem::path wanted = name;
    std::string path;
    for (int number = 1;; ++number) {
      path = path_beside(request.output, fmt::format("{}{}{}{}", wanted.stem().string(), ending,
                                                     number > 1 ? fmt::format("_{}", number) : "",
                                                     wanted.extension().string()));
      const bool is_plain_file = std::filesystem::is_regular_file(std::filesystem::symlink_status(path));
      if (!spared.contains(real_path(path)) && (!name_is_taken(path) || (request.force && is_plain_file)))
        break;
    }
    spared.insert(real_path(path));
    AtomicFile file(path);
    std::ofstream copy(file.temporary_path(), std::ios::binary);
    if (std::filesystem::file_size(source) > 0 &&
        !(copy << std::ifstream(source, std::ios::binary).rdbuf() << std::flush))
      throw_write_error(path);
    file.commit(request.force);
    MessageScope::send({Message::Kind::kNote, fmt::format("the compiled code has written {}.", path)});
  }
}

}  // namespace psim
