// The files that make up one McStas instrument.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/instrument/instrument.hpp"

namespace psim::mcstas {

// Records each file among the instrument's sources.
class SourceFiles {
 public:
  explicit SourceFiles(Instrument& instrument) : instrument_(instrument) {}

  // The text in UTF-8, with lines that end in LF.
  script::Source add(const std::string& path, const std::string& bytes);
  // For every directive, even one whose file is missing or is skipped.
  void count_inclusion(const Location& where);
  script::Source load(const std::string& path, const Location& included_at);
  bool has_loaded(const std::string& path) const;
  const std::string& text_of(const std::string& path) const { return texts_.at(path); }

  // Beside the file that names it, beside the instrument, or in a SEARCH folder.
  std::optional<std::string> find_nearby(const std::string& name, const Location& named_at) const;
  // Also among McStas's examples. Throws if it is nowhere.
  std::string find_instrument(const std::string& name, const Location& named_at) const;

 private:
  std::vector<std::string> nearby_folders(const Location& named_at) const;

  Instrument& instrument_;
  std::map<std::string, std::string> texts_;
  int inclusions_ = 0;
  std::size_t bytes_ = 0;  // a file counts each time that it is loaded
};

bool is_same_file(const std::string& a, const std::string& b);

}  // namespace psim::mcstas
