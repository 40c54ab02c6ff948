#include "lib/runner/optimize/merit/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/message_scope.hpp"

namespace psim::optimize {
namespace {

using Monitors = std::vector<MonitorResult>;

Monitors sum_without(std::span<const Monitors> parts, std::size_t left_out) {
  Monitors sum = parts[left_out == 0 ? 1 : 0];
  for (std::size_t part = left_out == 0 ? 2 : 1; part < parts.size(); ++part) {
    for (std::size_t i = 0; i < sum.size() && part != left_out; ++i) {
      const MonitorResult& more = parts[part][i];
      sum[i].ncount += more.ncount;
      sum[i].total += more.total;
      for (std::size_t bin = 0; bin < more.bins.size(); ++bin) sum[i].bins[bin] += more.bins[bin];
    }
  }
  return sum;
}

std::vector<std::string> texts_in(const ParsedFormula& formula) {
  std::vector<std::string> texts = {formula.source.text};
  for (const BinFunction& call : formula.calls) {
    texts.push_back(call.expression);
    texts.insert(texts.end(), call.limits.begin(), call.limits.end());
  }
  return texts;
}

}  // namespace

// This is the formula as one trial has it.
class Formula::Evaluation {
 public:
  Evaluation(const Formula& formula, const RunResult& heading) : formula_(formula), heading_(heading) {
    for (const std::string& name : formula.names_) {
      if (const auto quantity = quantity_named(name, heading)) {
        quantities_.emplace_back(names_.size(), *quantity);
        names_.push_back({name, 0.0});
      } else if (const auto constant = constant_named(name, heading)) {
        names_.push_back({name, *constant});
      } else if (!formula.program_.knows(name)) {
        throw InputError(where(),
                         fmt::format("'{}' is no monitor, parameter or variable of the instrument; `psim "
                                     "check` lists those.{}",
                                     name, did_you_mean(name, all_names_in(heading))));
      }
    }
    first_call_ = names_.size();
    const std::vector<BinFunction>& calls = formula.parsed_.calls;
    for (const BinFunction& call : calls) names_.push_back({call.name, 0.0});
    if (calls.empty()) return;
    for (const char* centre : kCentresOfBin) names_.push_back({centre, 0.0});
    for (std::size_t i = 0; i < calls.size(); ++i) {
      require_sound(calls[i].expression, names_);
      readers_.emplace_back(calls[i], formula.data_[i] ? &*formula.data_[i] : nullptr, heading, names_,
                            where());
    }
  }

  double value_for(const Monitors& monitors) {
    for (const auto& [place, quantity] : quantities_) {
      const MonitorResult& monitor = monitors[quantity.monitor];
      names_[place].value = quantity.value_in(monitor, monitor.total, heading_.ncount_of_scripts);
    }
    for (std::size_t i = 0; i < readers_.size(); ++i) {
      std::vector<double> limits;
      for (const std::string& limit : formula_.parsed_.calls[i].limits) limits.push_back(evaluate(limit));
      try {
        names_[first_call_ + i].value = readers_[i].value(monitors, names_, limits);
      } catch (const RunError&) {
        return NAN;
      }
    }
    return evaluate(formula_.parsed_.source.text);
  }

  // Returns the value if all else is 1, and each chi2 gives that much.
  double value_with_chi2(double chi2) {
    for (const auto& [place, quantity] : quantities_) names_[place].value = 1.0;
    for (std::size_t i = 0; i < readers_.size(); ++i)
      names_[first_call_ + i].value = formula_.data_[i] ? chi2 : 1;
    return evaluate(formula_.parsed_.source.text);
  }

 private:
  const Location& where() const { return formula_.parsed_.source.where; }

  // The expression is compiled but not run.
  void require_sound(const std::string& expression, const script::Bindings& names) const {
    formula_.program_.evaluate({"1 ? 0 : (" + expression + ')', where()}, names);
  }

  double evaluate(const std::string& expression) const {
    const script::Bindings names(
        names_.begin(), names_.begin() + std::ssize(readers_) + static_cast<std::ptrdiff_t>(first_call_));
    script::Value value;
    try {
      value = formula_.program_.evaluate({expression, where()}, names);
    } catch (const InputError&) {
      require_sound(expression, names);
      return NAN;
    }
    if (std::holds_alternative<std::string>(value))
      throw InputError(where(), "it is text, and not a number.");
    return std::isfinite(script::as_real(value)) ? script::as_real(value) : NAN;
  }

  const Formula& formula_;
  const RunResult& heading_;
  script::Bindings
      names_;  // The instrument's names come first, then the calls, and then the centres of a bin.
  std::size_t first_call_ = 0;
  std::vector<std::pair<std::size_t, MonitorQuantity>> quantities_;  // Each has its place among the names.
  std::vector<BinReader> readers_;
};

Formula::Formula(const script::Source& source, DataFiles& files, Particle particle)
    : parsed_(parse_formula(source)), program_({.particle = particle}) {
  for (const BinFunction& call : parsed_.calls) {
    data_.emplace_back();
    if (call.kind == BinFunction::Kind::kChi2)
      data_.back().emplace(call.file, script::names_in({call.expression}), files);
  }
  for (const std::string& text : texts_in(parsed_)) {
    for (const std::string& name : script::names_in({text})) {
      const bool is_own = std::ranges::count(parsed_.calls, name, &BinFunction::name) > 0 ||
                          (!parsed_.calls.empty() && std::ranges::count(kCentresOfBin, name) > 0);
      if (!is_own && std::ranges::count(names_, name) == 0) names_.push_back(name);
    }
  }
}

bool Formula::reads_bins_of(std::size_t monitor, const RunResult& heading) const {
  return std::ranges::any_of(names_, [&](const std::string& name) {
    const auto quantity = quantity_named(name, heading);
    return quantity && quantity->monitor == monitor && (quantity->needs_bins() || !parsed_.calls.empty());
  });
}

double Formula::value_for(const RunResult& heading) const {
  const MessageScope quiet(true);
  Monitors monitors = heading.monitors;
  for (std::size_t i = 0; i < monitors.size(); ++i) {
    if (reads_bins_of(i, heading)) monitors[i].bins.resize(monitors[i].layout.bin_count());
  }
  return Evaluation(*this, heading).value_for(monitors);
}

Reading Formula::read(const RunResult& heading, std::span<const Monitors> parts) const {
  const MessageScope quiet(true);
  Evaluation evaluation(*this, heading);
  Reading reading;
  for (std::size_t i = 0; i < parts.size(); ++i)
    reading.partial_values.push_back(evaluation.value_for(sum_without(parts, i)));
  // Sums from the first value leave an exact 0 where the rays have no say.
  const auto count = static_cast<double>(parts.size());
  double sum = 0, squares = 0;
  for (const double value : reading.partial_values) {
    sum += value - reading.partial_values[0];
    squares += std::pow(value - reading.partial_values[0], 2);
  }
  reading.estimate = {evaluation.value_for(sum_without(parts, parts.size())),
                      std::sqrt(std::abs(squares - sum * sum / count) * (count - 1) / count)};
  return reading;
}

bool Formula::is_chi_squared(const RunResult& heading) const {
  constexpr double kLarge = 1000;
  const auto terms =
      static_cast<double>(std::ranges::count_if(data_, &std::optional<MeasuredData>::has_value));
  Evaluation evaluation(*this, heading);
  const double rise = evaluation.value_with_chi2(1 + kLarge) - evaluation.value_with_chi2(1);
  return terms > 0 && std::abs(rise / kLarge - terms) < 1e-6;
}

std::vector<std::string> monitors_to_aim_at(std::span<const Formula* const> formulas,
                                            const RunResult& heading) {
  std::vector<bool> is_read(heading.monitors.size());
  for (const Formula* formula : formulas) {
    for (const std::string& name : formula->names()) {
      const auto quantity = quantity_named(name, heading);
      if (!quantity) continue;
      if (quantity->kind == MonitorQuantity::Kind::kRays || quantity->kind == MonitorQuantity::Kind::kError)
        return {};
      is_read[quantity->monitor] = true;
    }
  }
  std::vector<std::string> monitors;
  for (std::size_t i = 0; i < is_read.size(); ++i) {
    if (is_read[i]) monitors.push_back(heading.monitors[i].layout.name);
  }
  return monitors;
}

}  // namespace psim::optimize
