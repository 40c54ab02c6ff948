// The words of an .instr file, and of the files that it includes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/formats/mcstas/source_files.hpp"

namespace psim::mcstas {

struct Word {
  enum Kind { kName, kNumber, kString, kSign, kBlock, kInclude, kInvalid, kEnd };

  Kind kind = kEnd;
  std::string text;  // a string with its quotes; a block without its %{ and %}; why it is invalid
  Location where;
  bool follows_space = false;

  // Keywords come in any case. Give them in capitals.
  bool is(std::string_view keyword_or_sign) const;
  std::string unquoted() const;
};

// Each `expect` throws an InputError if something else comes.
class TokenStream {
 public:
  TokenStream(const script::Source& file, SourceFiles& files);

  const Word& peek();
  // Where any text follows, be it a word or not.
  std::optional<Location> remainder() const;
  Word take();
  bool at(std::string_view keyword_or_sign) { return peek().is(keyword_or_sign); }
  bool accept(std::string_view keyword_or_sign);
  void expect(std::string_view keyword_or_sign);
  Word expect(Word::Kind kind, std::string_view wanted);
  // The name or the string that comes next, without quotes.
  std::string expect_label(std::string_view wanted);
  // `keywords` are those that could stand here, to offer the nearest.
  [[noreturn]] void fail_expecting(std::string_view wanted, const std::vector<std::string>& keywords = {});

  // The component that words and messages belong to from now on.
  void set_component(std::string name) { component_ = std::move(name); }

 private:
  struct OpenFile {
    explicit OpenFile(script::Source source) : rest(std::move(source)) { advance(); }
    void advance();

    Word word;            // that comes next
    script::Source rest;  // from `offset` on
    std::size_t offset = 0;
  };

  void include(const Word& directive);

  SourceFiles& files_;
  std::vector<OpenFile> open_;
  std::string component_;
};

}  // namespace psim::mcstas
