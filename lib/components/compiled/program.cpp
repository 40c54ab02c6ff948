#include "lib/components/compiled/program.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "lib/base/message_scope.hpp"
#include "lib/base/paths.hpp"
#include "lib/base/read_file.hpp"

namespace psim::compiled {
namespace {

psim_value value_in_c(const script::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return {.is_given = 1, .text = text->c_str()};
  return {.is_given = 1, .number = script::as_real(value), .text = ""};
}

psim_value value_in_c(const Argument& argument) {
  if (argument.value) return value_in_c(*argument.value);
  return {argument.given ? 1 : 0, 0, "", argument.list.empty() ? nullptr : argument.list.data(),
          static_cast<long>(argument.list.size() * sizeof(double))};
}

Coords coords_of(const Vector& v) { return {v.x, v.y, v.z}; }

void copy_rows(const Rotation& rotation, double (&rows)[3][3]) {
  static_assert(sizeof rotation == sizeof rows);
  std::memcpy(rows, &rotation, sizeof rows);
}

// As in McStas, the relative place is that of the previous component, seen from this one.
void set_place(psim_component& component, const Placement& own, const Placement& previous) {
  component._position_absolute = coords_of(own.origin);
  component._position_relative = coords_of(own.to_local(previous.origin));
  copy_rows(own.rotation, component._rotation_absolute);
  copy_rows({previous.rotation(own.rotation.x), previous.rotation(own.rotation.y),
             previous.rotation(own.rotation.z)},
            component._rotation_relative);
}

std::vector<Image::Number> sums_of(Image& image) {
  std::vector<Image::Number> sums;
  for (int i = 0; i < std::ssize(image.program().unit().components); ++i) {
    for (const Image::Variable& variable : image.variables_of(i)) {
      if (variable.is_sum) sums.insert(sums.end(), variable.numbers.begin(), variable.numbers.end());
    }
  }
  return sums;
}

void run_last_sections(Image& image) {
  const auto components = static_cast<int>(image.program().unit().components.size());
  for (int i = 0; i < components; ++i) image.run_section(i, "SAVE", &psim_class::save);
  image.run(kNoComponent, "SAVE or FINALLY", image.library().finally);
  for (int i = 0; i < components; ++i) image.run_section(i, "FINALLY", &psim_class::finally);
}

Code dependencies_of(const Unit& unit) {
  Code all = unit.dependencies;
  for (const Class& one : unit.classes) {
    const Code& own = one.analysis->definition.dependencies;
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

// No snapshot holds the state of another library. GSL has one only in the objects that code allocates.
bool has_state_in_a_library(const Unit& unit, const Flags& flags) {
  const auto allocates = [](const std::string& name) {
    return name.starts_with("gsl_") && name.find("alloc") != std::string::npos;
  };
  return !flags.unsafe_library.text.empty() ||
         (!flags.library.empty() && std::ranges::any_of(unit.names(), allocates));
}

}  // namespace

Program::Program(Unit unit, Values values, DataFiles files)
    : unit_(std::move(unit)),
      values_(std::move(values)),
      flags_(flags_from(dependencies_of(unit_), unit_.particle)),
      library_(compile_library(host_source(unit_), flags_)),
      places_(unit_.components.size() + 1, {values_.instrument_path}),
      files_(std::move(files)) {
  idle_.push_back(std::make_unique<Image>(*this, !MessageScope::is_quiet()));
  for (std::size_t i = 0; i < unit_.components.size(); ++i)
    bytes_.push_back(idle_.front()->library().classes[i]->bytes);
  take_step([this](Image& image) {
    constexpr long kFirstTime = 1'000'000'000;
    psim_host& host = image.host();
    host.ncount = values_.ncount;
    host.seed = static_cast<long>(values_.seed);
    host.fixed_time = kFirstTime + host.seed % kFirstTime;
    host.gravity = values_.gravity ? 1 : 0;
    host.instrument_name = values_.instrument_name.c_str();
    host.instrument_path = values_.instrument_path.c_str();
    std::vector<psim_value> parameters;
    for (const ResolvedParameter& parameter : values_.parameters)
      parameters.push_back(value_in_c(parameter.value));
    for (std::size_t i = 0; i < unit_.components.size(); ++i) {
      psim_component& component = *image.component(static_cast<int>(i));
      unit_.components[i].name.copy(component._name, sizeof component._name - 1);
      unit_.class_of(static_cast<int>(i)).type->name.copy(component._type, sizeof component._type - 1);
      component._index = static_cast<long>(i) + 1;
    }
    // No source ray has this number.
    image.start_ray({UINT64_MAX, 1, 0}, kernel::random_key(values_.seed, 0));
    image.run(kNoComponent, "INITIALIZE", [&] {
      image.library().start(&host, parameters.data());
      image.library().setup();
    });
  });
}

Program::~Program() = default;

void Program::take_step(Step step) {
  Image& first = *idle_.front();
  try {
    step(first);
  } catch (const RunError& error) {
    throw InputError(error.what());
  }
  steps_.push_back(std::move(step));
  ncount_ = first.host().ncount;
  gravity_ = *first.library().gravity != 0;
}

void Program::settle(std::uint64_t ncount, bool gravity) {
  take_step([=](Image& image) {
    image.host().ncount = ncount;
    *image.library().gravity = gravity ? 1 : 0;
  });
}

std::variant<script::Value, std::vector<double>> Program::evaluate(int own_code) {
  const OwnCode& code = unit_.own_code[own_code];
  places_[code.component + 1] = code.source.where;
  // An expression may change a variable, so later images evaluate it too.
  const auto result = std::make_shared<psim_value>();
  take_step([own_code, component = code.component, first = std::weak_ptr(result)](Image& image) {
    psim_value value{};
    image.run(component, "expression",
              [&] { value = image.library().evaluate(own_code, image.component(component)); });
    if (const auto kept = first.lock()) *kept = value;
  });
  if (result->text != nullptr) return std::string(result->text);
  if (result->list == nullptr) return result->number;
  const std::size_t in_block = idle_.front()->memory.rest_of_block(result->list).size();
  const std::size_t bytes = result->bytes == sizeof(double*) && in_block > 0 ? in_block : result->bytes;
  return std::vector<double>(result->list, result->list + bytes / sizeof(double));
}

void Program::place(int component, const Instance& instance) {
  places_[component + 1] = instance.where;
  const Placement previous = placements_.empty() ? Placement{} : placements_.back();
  placements_.push_back(instance.placement);
  take_step([=](Image& image) {
    psim_component& own = *image.component(component);
    psim_instrument& instrument = *image.host().instrument;
    set_place(own, instance.placement, previous);
    own._instrument = &instrument;
    instrument._position_absolute[component + 1] = own._position_absolute;
    instrument._position_relative[component + 1] = own._position_relative;
    std::vector<psim_value> values;
    for (const Argument& argument : instance.arguments) values.push_back(value_in_c(argument));
    image.run(component, "parameters", [&] { image.library().classes[component]->set(&own, values.data()); });
  });
}

void Program::initialize() {
  take_step([this](Image& image) {
    for (int i = 0; i < std::ssize(unit_.components); ++i)
      image.run_section(i, "INITIALIZE", &psim_class::initialize);
    image.host().fixed_time = 0;
  });
  for (const Image::Number& sum : sums_of(*idle_.front())) first_sums_.push_back(sum.value());
}

std::map<std::string, std::string> Program::written_files() const {
  std::map<std::string, std::string> texts = idle_.front()->files.written();
  for (auto& [name, text] : texts) text = read_whole_file(text, name);
  return texts;
}

void Program::add_file(const std::string& name, const std::string& text) {
  take_step([=](Image& image) {
    std::FILE* file = image.files.open(name, "w", kNoComponent);
    if (file == nullptr || std::fwrite(text.data(), 1, text.size(), file) != text.size())
      throw RunError({name}, "cannot keep this file in the folder for temporary files.");
    image.files.close(file);
  });
}

const Location& Program::place_of(int component) const { return places_[component + 1]; }

std::string Program::name_of_section(int component, std::string_view section) const {
  if (component == kNoComponent) return fmt::format("the instrument's {}", section);
  const bool is_own = section == kScript || section == "expression";
  return is_own ? fmt::format("its {}", section)
                : fmt::format("the {} of {}", section,
                              unit_.class_of(component).analysis->definition.where.file);
}

DataUse Program::use_of(const std::string& name, int component) const {
  return {component == kNoComponent ? "instrument" : unit_.components[component].name, name};
}

// A type's own data may lie beside its .comp file.
std::string Program::name_beside_type(const std::string& name, int component) const {
  if (component == kNoComponent || files_.has(name)) return name;
  const std::string folder = folder_of(unit_.class_of(component).analysis->definition.where.file);
  const std::string path = std::filesystem::absolute(std::filesystem::path(folder) / name);
  return files_.has(path) ? path : name;
}

std::string Program::locate(const std::string& name, int component) const {
  const std::lock_guard lock(mutex_);
  const std::string found = name_beside_type(name, component);
  return !name.empty() && files_.has(found) ? files_.locate(found, use_of(name, component)) : "";
}

const DataFile& Program::open(const std::string& name, int component) const {
  const std::lock_guard lock(mutex_);
  try {
    return files_.open(name_beside_type(name, component), use_of(name, component));
  } catch (const InputError& error) {
    throw InputError(place_of(component), fmt::format("the table '{}': {}", name, error.what()));
  }
}

std::vector<DataFileNote> Program::data_notes() const {
  const std::lock_guard lock(mutex_);
  return files_.notes();
}

Program::Lease Program::lease(bool is_for_pilot) const {
  std::unique_ptr<Image> image;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    image = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!image) {
    image = std::make_unique<Image>(*this, false);
    for (const Step& step : steps_) step(*image);
  }
  image->speaks = false;
  if (!is_for_pilot) image->initial.reset();
  if (is_for_pilot && !image->initial) image->initial = image->save();
  return {image.release(), [=, this](Image* lent) { take_back(std::unique_ptr<Image>(lent), is_for_pilot); }};
}

void Program::take_back(std::unique_ptr<Image> image, bool is_from_pilot) const {
  image->on_output = nullptr;
  image->on_line = nullptr;
  if (image->is_broken() || (is_from_pilot && has_state_in_a_library(unit_, flags_))) return;
  if (is_from_pilot) image->restore(*image->initial);
  const std::lock_guard lock(mutex_);
  if (is_from_pilot) return idle_.push_back(std::move(image));
  if (!last_) return last_.swap(image);
  const std::vector<Image::Number> sums = sums_of(*last_), parts = sums_of(*image);
  if (sums.size() != first_sums_.size() || parts.size() != first_sums_.size()) return;
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i].set(sums[i].value() + parts[i].value() - first_sums_[i]);
}

std::unique_ptr<Image> Program::finish() const {
  if (!last_) lease(false).reset();
  last_->speaks = !MessageScope::is_quiet();
  // An output that the first rays did not bring about has no place in the result.
  last_->on_output = [&](int component, const psim_output& made) {
    const auto is_it = [&](const Output& output) {
      return output.component == component && output.key == key_of(made);
    };
    if (made.rows * made.columns == 0 || std::ranges::any_of(outputs, is_it)) return;
    warn(place_of(component), fmt::format("its output '{}' is not in the result, because SAVE did not give "
                                          "it after the first rays. Let SAVE always give it.",
                                          made.title != nullptr ? made.title : ""));
  };
  try {
    run_last_sections(*last_);
  } catch (const std::runtime_error& error) {
    warn({}, fmt::format("the results stand, but {}", error.what()));
  }
  return std::move(last_);
}

void Program::note_limits(const Output& output, const Limits& limits) const {
  const std::lock_guard lock(mutex_);
  limits_[output.layout.tally] = limits;
}

void Program::update_limits(std::vector<MonitorResult>& monitors) const {
  for (MonitorResult& monitor : monitors) {
    const auto found = limits_.find(monitor.layout.tally);
    for (std::size_t axis = 0; found != limits_.end() && axis < monitor.layout.axes.size(); ++axis)
      std::tie(monitor.layout.axes[axis].low, monitor.layout.axes[axis].high) = found->second[axis];
  }
}

}  // namespace psim::compiled
