// Builds a text with the machine's own compiler, and loads it.
#pragma once

#include <memory>
#include <string>

namespace psim::script {

class HostLibrary {
 public:
  // `compiler` is a command with its options, such as "cc -x c". Throws if it fails.
  HostLibrary(const std::string& compiler, const std::string& text);

  template <class Signature>
  Signature* function(const std::string& name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

 private:
  void* symbol(const std::string& name) const;

  std::shared_ptr<void> handle_;
};

}  // namespace psim::script
