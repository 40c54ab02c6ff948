// The entries of a TOML document know where they stand, so that a wrong value gets a useful message.
#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/instrument/instrument.hpp"

namespace psim {

class TomlDocument;

// An entry is a key and its value. Each accessor throws an InputError if the value is of another kind.
class TomlEntry {
 public:
  TomlEntry(const TomlDocument& document, std::string key, const toml::node& node,
            std::string component = "");

  const std::string& key() const { return key_; }
  const toml::node& node() const { return *node_; }
  const Location& where() const { return where_; }
  // Returns the same entry, but its messages, and those of all entries within it, name this component.
  TomlEntry in_component(const std::string& name) const { return {*document_, key_, *node_, name}; }

  bool boolean() const;
  double number() const;  // The number must be finite.
  std::string string() const;
  std::string identifier() const;
  const std::string& key_as_identifier() const;
  std::string one_of(const std::vector<std::string>& words) const;
  script::Source source() const;
  Setting setting() const;  // A setting is a number, a string or { expr = "..." }.

  std::vector<TomlEntry> elements(std::string_view expected) const;  // An array's elements share its key.
  std::vector<TomlEntry> entries() const;  // A table's entries come in the file's order.
  std::optional<TomlEntry> find(std::string_view key) const;
  // Refuses any other key in this table, which messages call `table`.
  void allow_only(const std::vector<std::string>& keys, std::string_view table) const;

  // Throws "file:line: component 'c': key = value: reason".
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  const toml::table& table() const;
  std::string shown_value() const;

  const TomlDocument* document_;
  std::string key_;
  const toml::node* node_;
  Location where_;
};

// Both of these return nothing for a key that is absent. The first takes one value or a list of them.
std::vector<TomlEntry> one_or_several(const std::optional<TomlEntry>& entry);
std::vector<TomlEntry> entries_of(const std::optional<TomlEntry>& table);

class TomlDocument {
 public:
  TomlDocument(std::string_view bytes, std::string path);
  TomlDocument(const TomlDocument&) = delete;
  TomlDocument& operator=(const TomlDocument&) = delete;

  TomlEntry root() const { return {*this, "", table_}; }
  const std::string& path() const { return path_; }
  std::string_view line(std::size_t number) const;  // Lines count from 1, and lack their endings.

 private:
  void refuse_deep_keys() const;

  std::string path_, text_;
  std::vector<std::string_view> lines_;
  toml::table table_;
};

}  // namespace psim
