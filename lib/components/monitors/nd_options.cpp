#include "lib/components/monitors/nd_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "lib/base/lookalikes.hpp"
#include "lib/data/text.hpp"

namespace psim::nd {
namespace {

template <class Meaning>
using Words = std::map<std::string_view, Meaning>;

// Returns the words in lower case. Punctuation counts as a space.
std::vector<std::string> split_words(std::string_view text) {
  constexpr std::string_view kSeparators = " \t\r\n=,;:[](){}";
  std::vector<std::string> words(1);
  for (const char c : text) {
    if (kSeparators.find(c) == std::string_view::npos) {
      words.back() += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

const Words<Shape>& shape_words() {
  using enum Shape;
  static const Words<Shape> words = {{"square", kSquare},     {"disk", kDisk},     {"sphere", kSphere},
                                     {"cylinder", kCylinder}, {"banana", kBanana}, {"box", kBox},
                                     {"previous", kPrevious}};
  return words;
}

// `no` or `not` before one of these turns it off.
const Words<bool Options::*>& switch_words() {
  static const Words<bool Options::*> words = {
      {"incoming", &Options::incoming}, {"multiple", &Options::multiple}, {"borders", &Options::borders},
      {"slit", &Options::absorb},       {"absorb", &Options::absorb},     {"parallel", &Options::parallel},
      {"capture", &Options::capture},   {"cm2", &Options::per_cm2},       {"cm^2", &Options::per_cm2},
      {"mantid", &Options::mantid}};
  return words;
}

// These words are filler, name the default, or change only what McStas prints or how it writes its files.
constexpr std::string_view kIgnoredWords[] = {"and",     "per",      "with",       "neutrons",
                                              "photons", "outgoing", "steradian",  "binary",
                                              "float",   "double",   "premonitor", "verbose"};

class OptionParser {
 public:
  using Action = void (OptionParser::*)();

  static const Words<Action>& keywords() {
    using P = OptionParser;
    static const Words<Action> words = {{"abs", &P::absolute},      {"log", &P::logarithm},
                                        {"auto", &P::automatic},    {"all", &P::all},
                                        {"signal", &P::signal},     {"limits", &P::limits},
                                        {"min", &P::minimum},       {"max", &P::maximum},
                                        {"bins", &P::bins},         {"dim", &P::bins},
                                        {"list", &P::list},         {"events", &P::list},
                                        {"source", &P::source},     {"file", &P::file},
                                        {"filename", &P::file},     {"no", &P::negation},
                                        {"not", &P::negation},      {"inactivate", &P::inactivate},
                                        {"pressure", &P::pressure}, {"3he_pressure", &P::pressure}};
    return words;
  }

  OptionParser(std::string_view text, Particle particle) : words_(split_words(text)), particle_(particle) {}

  Options parse() {
    while (next_ < words_.size()) {
      word_ = words_[next_++];
      read_word();
    }
    finish();
    return options_;
  }

 private:
  void read_word() {
    if (const VariableType* type = find_variable(word_, particle_)) {
      add_variable(*type);
    } else if (keywords().contains(word_)) {
      (this->*keywords().at(word_))();
    } else if (shape_words().contains(word_)) {
      options_.shape = shape_words().at(word_);
    } else if (switch_words().contains(word_)) {
      options_.*switch_words().at(word_) = true;
    } else if (word_.starts_with("userdouble") ||
               (word_.starts_with("ud") && word_.find_first_of("0123456789") == 2)) {
      options_.errors.push_back(
          fmt::format("only C code can fill '{}'. Use a uservar, through user0 to user9.", word_));
    } else if (std::ranges::count(kIgnoredWords, word_) == 0) {
      options_.unknown_words.push_back(word_);
    }
  }

  void add_variable(const VariableType& type) {
    VariableRequest request = std::exchange(pending_, {});
    request.type = &type;
    for_all_ = false;
    if (std::exchange(is_signal_, false)) {
      options_.signal = request;
    } else {
      options_.variables.push_back(request);
    }
    if (type.kind == VariableType::Kind::kPixel) options_.list = true;
  }

  std::string_view peek() const { return next_ < words_.size() ? words_[next_] : std::string_view(); }

  std::optional<double> number_if_any() {
    // A Unicode minus is refused here, as in the rest of an instrument's file.
    const std::optional<double> value = lookalike_hint(peek()).empty() ? parse_number(peek()) : std::nullopt;
    if (value) ++next_;
    return value;
  }

  std::optional<double> number() {
    const std::optional<double> value = number_if_any();
    if (!value) {
      options_.errors.push_back(fmt::format(
          "'{}' lacks a number{}. Write numbers out, as in \"lambda limits=[1 9] bins=80\".{}", word_,
          peek().empty() ? "" : fmt::format(" where '{}' stands", peek()), lookalike_hint(peek())));
    }
    return value;
  }

  // Returns the variable just named or, after `all`, each one so far.
  std::span<VariableRequest> addressed() {
    const std::span<VariableRequest> variables(options_.variables);
    if (std::exchange(for_all_, false)) return variables;
    if (!variables.empty()) return variables.last(1);
    options_.warnings.push_back(fmt::format("'{}' has no effect before the first variable.", word_));
    return {};
  }

  void set_limits(std::optional<double> low, std::optional<double> high) {
    for (VariableRequest& variable : addressed()) {
      if (low) variable.low = low;
      if (high) variable.high = high;
    }
  }

  void limits() {
    if (peek() == "auto") return;
    const std::optional<double> low = number();
    set_limits(low, low ? number() : std::nullopt);
  }

  void minimum() {
    const std::optional<double> low = number();
    const std::optional<double> high = number_if_any();
    const bool is_of_pixels =
        !options_.variables.empty() && options_.variables.back().type->kind == VariableType::Kind::kPixel;
    if (!high && !peek().empty() && peek() != "max" && !is_of_pixels)
      options_.differences.emplace_back("reads the word after the number of a lone 'min' as the upper limit");
    set_limits(low, high);
  }

  void maximum() { set_limits(std::nullopt, number()); }

  void bins() {
    const std::optional<double> count = number();
    for (VariableRequest& variable : addressed()) variable.bins = count;
  }

  void absolute() { pending_.absolute = true; }
  void logarithm() { pending_.logarithmic = true; }
  void automatic() { (std::exchange(for_all_, false) ? all_automatic_ : pending_.automatic) = true; }
  void all() { for_all_ = true; }
  void signal() { is_signal_ = true; }
  void source() { is_source_ = true; }

  // McStas stops after the given number of rows; psim keeps them all.
  void list() {
    options_.list = true;
    for_all_ = false;
    if (number_if_any()) options_.differences.emplace_back("ends a list after the given number of events");
  }

  void file() {
    if (find_variable(peek(), particle_) != nullptr)
      options_.differences.push_back(fmt::format("also takes the file name '{}' for a variable", peek()));
    options_.file = peek();
    next_ = std::min(next_ + 1, words_.size());
  }

  void pressure() {
    constexpr double kUsualPressure = 3;
    options_.pressure = number_if_any().value_or(kUsualPressure);
    if (options_.pressure != kUsualPressure || word_ != "pressure")
      options_.differences.emplace_back("knows only the word 'pressure', which always means 3 bar");
    if (options_.pressure < 0)
      options_.errors.emplace_back("the pressure is negative. Give it in bar, from 0.");
  }

  void negation() {
    if (peek() == "file" || peek() == "filename") return inactivate();
    if (switch_words().contains(peek())) {
      options_.differences.push_back(fmt::format("ignores '{}' before '{}'", word_, peek()));
      options_.*switch_words().at(words_[next_++]) = false;
    } else {
      options_.warnings.push_back(fmt::format("'{}' has no effect before '{}'.", word_, peek()));
    }
  }

  // Leaves a plain counter, and ends the text.
  void inactivate() {
    options_.variables.clear();
    is_source_ = false;
    next_ = words_.size();
  }

  // If no variable follows them, `auto` applies to all variables, and `abs` and `log` to the signal.
  void finish() {
    if (is_signal_) options_.errors.emplace_back("'signal' lacks a variable. Write signal=energy, say.");
    const VariableRequest trailing = std::exchange(pending_, {});
    if (is_source_) add_source_columns();
    for (VariableRequest& variable : options_.variables)
      variable.automatic |= all_automatic_ || trailing.automatic;
    if (options_.variables.empty()) options_.list = false;

    std::optional<VariableRequest>& signal = options_.signal;
    if (signal && signal->type->kind == VariableType::Kind::kIntensity && !signal->logarithmic)
      signal.reset();
    if (signal) {
      signal->absolute |= trailing.absolute;
      signal->logarithmic |= trailing.logarithmic;
    } else if (trailing.logarithmic || trailing.absolute) {
      options_.warnings.push_back(
          fmt::format("a last '{}' has no effect: intensities are stored as they are.",
                      trailing.logarithmic ? "log" : "abs"));
      if (trailing.logarithmic)
        options_.differences.emplace_back("sums the logarithms of the weights for a last 'log'");
    }
    if (options_.incoming && std::ranges::count(words_, "outgoing") > 0)
      options_.warnings.emplace_back("'outgoing' has no effect beside 'incoming'. Remove one of them.");
  }

  void add_source_columns() {
    options_.list = true;
    for (const std::string& word : split_words("x y z vx vy vz t sx sy sz"))
      add_variable(*find_variable(word, particle_));
  }

  std::vector<std::string> words_;
  std::size_t next_ = 0;
  std::string word_;  // This word is being read.
  Options options_;
  Particle particle_;
  VariableRequest pending_;  // This holds the prefixes of the next variable.
  bool for_all_ = false, all_automatic_ = false, is_signal_ = false, is_source_ = false;
};

}  // namespace

Options parse_options(std::string_view text, Particle particle) {
  return OptionParser(text, particle).parse();
}

std::vector<std::string> vocabulary(Particle particle) {
  std::vector<std::string> words;
  for (const VariableType& type : variable_types(particle)) {
    for (std::string& word : split_words(type.words)) words.push_back(std::move(word));
  }
  for (const auto& keyword : OptionParser::keywords()) words.emplace_back(keyword.first);
  for (const auto& shape : shape_words()) words.emplace_back(shape.first);
  for (const auto& flag : switch_words()) words.emplace_back(flag.first);
  words.insert(words.end(), std::begin(kIgnoredWords), std::end(kIgnoredWords));
  return words;
}

}  // namespace psim::nd
