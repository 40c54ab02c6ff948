// This splits an .instr file, and the files that it includes, into words.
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
  // A string keeps its quotes, and a block loses its %{ and %}. An invalid word holds the reason.
  std::string text;
  Location where;
  bool follows_space = false;

  // The file may have a keyword in any letter case, but the argument must be in capitals.
  bool is(std::string_view keyword_or_sign) const;
  std::string unquoted() const;
};

// Each `expect` throws an InputError if something else comes.
class TokenStream {
 public:
  TokenStream(const script::Source& file, SourceFiles& files);

  const Word& peek();
  // Returns the place of any text that is left, whether or not it is a word.
  std::optional<Location> remainder() const;
  Word take();
  bool at(std::string_view keyword_or_sign) { return peek().is(keyword_or_sign); }
  bool accept(std::string_view keyword_or_sign);
  void expect(std::string_view keyword_or_sign);
  Word expect(Word::Kind kind, std::string_view wanted);
  script::Source expect_code();
  // Returns the name or the string that comes next, without quotes.
  std::string expect_label(std::string_view wanted);
  // `keywords` are those that could stand here. The message offers the nearest.
  [[noreturn]] void fail_expecting(std::string_view wanted, const std::vector<std::string>& keywords = {});

  // From now on, words and messages belong to this component.
  void set_component(std::string name) { component_ = std::move(name); }

 private:
  struct OpenFile {
    explicit OpenFile(script::Source source) : rest(std::move(source)) { advance(); }
    void advance();

    Word word;            // This word comes next.
    script::Source rest;  // The text from `offset` on is still unread.
    std::size_t offset = 0;
  };

  void include(const Word& directive);

  SourceFiles& files_;
  std::vector<OpenFile> open_;
  std::string component_;
};

}  // namespace psim::mcstas
