#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/instrument/instrument.hpp"

namespace psim::mcstas {

// This loads the files that make up one McStas instrument, and records each among the instrument's sources.
class SourceFiles {
 public:
  // The further folders are searched after the instrument's own.
  explicit SourceFiles(Instrument& instrument, std::vector<std::string> further_folders = {})
      : instrument_(instrument), further_folders_(std::move(further_folders)) {}

  // Returns the text in UTF-8, with lines that end in LF.
  script::Source add(const std::string& path, const std::string& bytes);
  // Every directive must be counted, even one whose file is missing or is skipped.
  void count_inclusion(const Location& where);
  script::Source load(const std::string& path, const Location& included_at);
  bool has_loaded(const std::string& path) const;
  const std::string& text_of(const std::string& path) const { return texts_.at(path); }

  // Looks beside the file that gives the name, beside the instrument, and in the SEARCH folders.
  std::optional<std::string> find_nearby(const std::string& name, const Location& named_at) const;
  // Looks among McStas's libraries too.
  std::optional<std::string> find_library(const std::string& name, const Location& named_at) const;

  Instrument& instrument() const { return instrument_; }

  // Looks among McStas's examples too, and throws an InputError if the file is nowhere.
  std::string find_instrument(const std::string& name, const Location& named_at) const;

  std::vector<std::string> declared;  // DECLARE has included these files.

 private:
  std::vector<std::string> nearby_folders(const Location& named_at) const;

  Instrument& instrument_;
  std::vector<std::string> further_folders_;
  std::map<std::string, std::string> texts_;
  int inclusions_ = 0;
  std::size_t bytes_ = 0;  // A file counts each time that it is loaded.
};

// Returns the path in the first folder that has the file.
std::optional<std::string> find_in(const std::vector<std::string>& folders, const std::string& name);

bool is_same_file(const std::string& a, const std::string& b);

}  // namespace psim::mcstas
