#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

namespace psim::serve {

using Json = nlohmann::ordered_json;

// A channel takes over standard input and output, so that nothing that a component prints can get into it. A
// message is a line of JSON, which is followed by as many raw bytes as its field "bytes" says.
class Channel {
 public:
  Channel();

  // Returns nothing when the other side has gone.
  std::optional<Json> receive();
  // Any thread may call this.
  void send(Json message, std::string_view bytes = {});

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  File in_, out_;
  std::mutex sending_;
};

}  // namespace psim::serve
