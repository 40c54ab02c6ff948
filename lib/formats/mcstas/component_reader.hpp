// This reads the COMPONENT statements of a TRACE section.
#pragma once

#include <map>
#include <set>

#include "lib/formats/mcstas/token_stream.hpp"

namespace psim::mcstas {

inline constexpr int kBareSplit = 10;  // A SPLIT without a number makes this many copies.

class ComponentReader {
 public:
  ComponentReader(TokenStream& words, SourceFiles& files, Instrument& instrument,
                  const std::set<std::string>& parameter_names)
      : words_(words), files_(files), instrument_(instrument), parameter_names_(parameter_names) {}

  bool at_component();
  // Adds the component to the instrument, unless it is REMOVABLE and its instrument is included in another.
  void read_component(bool is_included);
  void read_metadata(const std::string& component);

 private:
  std::string read_name();
  std::string read_group();
  void read_type(ComponentSpec& spec);
  const ComponentSpec& original(const Reference& reference) const;
  void read_arguments(ComponentSpec& spec);
  void read_placement(ComponentSpec& spec);
  void read_extend(ComponentSpec& spec);
  JumpSpec read_jump();
  Reference read_reference();
  Reference read_frame();
  std::array<Setting, 3> read_triple();
  Setting read_setting();
  script::Source read_condition();
  std::vector<Word> read_expression();

  TokenStream& words_;
  SourceFiles& files_;
  Instrument& instrument_;
  const std::set<std::string>& parameter_names_;  // These are the instrument's parameters so far.
  int count_ = 0;     // Removed components count too, as in the names that McStas makes up.
  std::string name_;  // This names the component that is being read.
  std::size_t copied_bytes_ = 0;
  std::map<std::string, std::size_t> indices_;  // These are indices among the instrument's components.
  std::map<std::string, ComponentSpec> removed_;
  std::map<std::string, std::string> groups_;  // This maps a group's label in the file to its name.
  std::set<std::string> group_names_;
};

}  // namespace psim::mcstas
