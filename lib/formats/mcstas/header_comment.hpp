// This reads what the comment at the head of an .instr file says under %Description and %Parameters.
#pragma once

#include <map>
#include <string>

namespace psim::mcstas {

struct HeaderComment {
  struct Entry {
    std::string unit, doc;
  };
  std::string summary;  // A .comp file has this line at the end of %Identification.
  std::string description;
  std::map<std::string, Entry> parameters;
};

HeaderComment read_header_comment(const std::string& file_text);

}  // namespace psim::mcstas
