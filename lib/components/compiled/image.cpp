#include "lib/components/compiled/image.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "lib/base/message_scope.hpp"
#include "lib/base/read_file.hpp"
#include "lib/components/compiled/program.hpp"
#include "lib/data/text.hpp"

namespace psim::compiled {
namespace {

constexpr std::size_t kLongestPrinted = 1 << 16, kLongestQuoted = 1000;

int seconds_allowed(bool is_for_a_ray) {
  const char* text = std::getenv("PSIM_LOOP_LIMIT");
  const double given = parse_number(text != nullptr ? text : "").value_or(0);
  return given > 0 ? static_cast<int>(std::clamp(given, 1.0, 1e9)) : is_for_a_ray ? 20 : 300;
}

// Returns those of a library's segments that can be read. The last has its variables.
std::vector<std::span<std::byte>> segments_of(void* handle) {
  struct Search {
    link_map* map = nullptr;
    std::vector<std::span<std::byte>> segments;
  } search;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&search.map));
  const auto visit = [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
    auto& [map, segments] = *static_cast<Search*>(data);
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (library->dlpi_addr != map->l_addr || segment.p_type != PT_LOAD || (segment.p_flags & PF_R) == 0)
        continue;
      const ElfW(Addr) start = (map->l_addr + segment.p_vaddr) / 16 * 16;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
      segments.emplace_back(reinterpret_cast<std::byte*>(start),
                            map->l_addr + segment.p_vaddr + segment.p_memsz - start);
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.segments;
}

// Returns the place in the text after so many lines.
std::size_t end_of_line(const std::string& text, int lines) {
  std::size_t end = 0;
  for (; lines > 0 && end < text.size(); --lines) end = std::min(text.find('\n', end), text.size() - 1) + 1;
  return end;
}

}  // namespace

// This turns a member function into one that C can call.
template <class Result, class... Arguments, Result (Image::*Method)(Arguments...)>
struct Image::Callback<Method> {
  static Result call(psim_host* host, Arguments... arguments) {
    struct InPsim {
      explicit InPsim(Watch& its_watch) : watch(its_watch) {
        watch.is_in_psim.store(true, std::memory_order_relaxed);
      }
      ~InPsim() { watch.is_in_psim.store(false, std::memory_order_relaxed); }
      Watch& watch;
    };
    auto& image = static_cast<Image&>(*host);
    const InPsim in_psim(image.watch_);
    return (image.*Method)(arguments...);
  }
};

Image::Image(const Program& program, bool it_speaks)
    : psim_host{.draw = Callback<&Image::draw_numbers>::call,
                .reallocate = Callback<&Image::reallocate_block>::call,
                .open = Callback<&Image::open_file>::call,
                .close = Callback<&Image::close_file>::call,
                .find = Callback<&Image::find_file>::call,
                .rename = Callback<&Image::rename_file>::call,
                .read_table = Callback<&Image::read_table_file>::call,
                .output = Callback<&Image::take_output>::call,
                .line = Callback<&Image::take_line>::call,
                .variable = Callback<&Image::take_variable>::call,
                .decline = Callback<&Image::decline_call>::call,
                .exit = Callback<&Image::end_run>::call},
      speaks(it_speaks),
      files([this](const std::string& name) { return program_.locate(name, running_); }),
      program_(program) {
  load(program.library());
  const auto write = [](void* cookie, const char* text, std::size_t size) -> ssize_t {
    Image& image = *static_cast<Image*>(cookie);
    if (image.printed_text_.append(text, size).size() > kLongestPrinted) image.pass_on_printed();
    return static_cast<ssize_t>(size);
  };
  printed = fopencookie(this, "w", {.write = write});
  for (int i = 0; i < std::ssize(program.unit().components); ++i)
    components_.push_back(
        static_cast<psim_component*>(memory.reallocate(nullptr, library_->classes[i]->bytes, i)));
  components_.push_back(nullptr);
  components = components_.data();
}

// The loader gives each file one copy, and knows a file by its name. So the file stays open.
void Image::load(const std::string& library) {
  library_file_ = memfd_create("psim", MFD_CLOEXEC);
  if (write(library_file_, library.data(), library.size()) == std::ssize(library))
    handle_ = dlopen(fmt::format("/proc/self/fd/{}", library_file_).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) {
    const char* reason = dlerror();
    const std::string message = fmt::format("cannot load the compiled components: {}.",
                                            reason != nullptr ? reason : std::strerror(errno));
    ::close(library_file_);
    throw RunError(message);
  }
  library_ = static_cast<const psim_library*>(dlsym(handle_, "psim_exported"));
  segments_ = segments_of(handle_);
  memory.statics = segments_.back();
}

Image::~Image() {
  speaks = false;
  if (!is_broken_) std::fclose(printed);  // Code that was given up may still hold the stream's lock.
  dlclose(handle_);
  ::close(library_file_);
}

void Image::run(int component, const char* section, const std::function<void()>& code) {
  static const int ray_seconds = seconds_allowed(true), other_seconds = seconds_allowed(false);
  running_ = component;
  section_ = section;
  current = component >= 0 ? components_[component] : nullptr;
  apply_field = on_flight ? Callback<&Image::take_flight>::call : nullptr;
  const bool is_for_rays = section == kTrace || section == kScript;
  is_broken_ = true;
  if (const std::string failure = run_guarded(code, watch_, is_for_rays ? ray_seconds : other_seconds);
      !failure.empty())
    fail(failure);
  is_broken_ = false;
  std::fflush(printed);
  if (!printed_text_.empty()) pass_on_printed();
}

void Image::run_section(int component, const char* section, void (*psim_class::*function)(void*)) {
  if (const auto code = library_->classes[component]->*function)
    run(component, section, [&] { code(components_[component]); });
}

void Image::pass_on_printed() {
  if (speaks) MessageScope::send({Message::Kind::kScriptOutput, printed_text_});
  printed_text_.clear();
}

void Image::fail(const std::string& how) {
  fflush_unlocked(printed);
  boost::trim(printed_text_);
  const std::string last_words =
      printed_text_.substr(printed_text_.size() - std::min(printed_text_.size(), kLongestQuoted));
  throw RunError(program_.place_of(running_),
                 fmt::format("{} {}.{}{}", program_.name_of_section(running_, section_), how,
                             last_words.empty() ? "" : " It printed:\n", last_words));
}

void Image::end_run(int status) { fail(fmt::format("called exit({})", status)); }

void Image::decline_call(const char* function) {
  if (speaks)
    warn(program_.place_of(running_),
         fmt::format("the call of {}() does nothing: psim starts no programs, and changes no folders.",
                     function));
}

void Image::restore(const Snapshot& snapshot) {
  memory.restore(snapshot.memory);
  files.restore(snapshot.files);
}

void Image::draw_numbers() {
  const auto drawn = stream_.uniforms(key_, true);
  std::reverse_copy(drawn.elements, drawn.elements + 4, numbers);
  numbers_left = 4;
}

// A block that the file lacks gives an empty table. Block 0 is the whole file.
psim_table Image::read_table_file(const char* name, long block, long offset, long most_rows) {
  std::optional<DataFile> own;
  const DataFile& whole =
      files.has_written(name)
          ? own.emplace(name,
                        read_whole_file(files.written().at(std::filesystem::path(name).lexically_normal()),
                                        "the table"))
          : program_.open(name, running_);
  const auto bytes = static_cast<long>(whole.text().size());
  std::optional<DataFile> rest;
  const DataFile& file =
      offset > 0 ? rest.emplace(whole.path(), whole.text().substr(std::min(offset, bytes))) : whole;
  if (offset > 0 && file.text().find_first_of("0123456789") == std::string::npos)
    return {"", "", nullptr, 0, 0, 0, bytes, bytes};
  const long blocks = block > 0 ? std::ssize(file.as<TableBlocks>().blocks) : 1;
  table_ = table_block(file, block);
  table_header_ = table_.header.text();
  const long rows =
      most_rows > 0 ? std::min<long>(most_rows, std::ssize(table_.lines)) : std::ssize(table_.lines);
  const long end =
      rows > 0 ? offset + static_cast<long>(end_of_line(file.text(), table_.lines[rows - 1])) : bytes;
  return {table_.path.c_str(),
          table_header_.c_str(),
          table_.values.data(),
          rows,
          static_cast<long>(table_.columns),
          blocks,
          bytes,
          end};
}

void Image::take_output(const psim_output* made) {
  if (on_output) on_output(running_, *made);
}

void Image::take_line(const Coords* points, int count) {
  std::vector<Vector> corners;
  for (const Coords& point : std::span(points, std::max(count, 0))) {
    if (std::isfinite(point.x + point.y + point.z)) corners.push_back({point.x, point.y, point.z});
  }
  if (on_line && corners.size() > 1) on_line(std::move(corners));
}

double Image::Number::value() const {
  return type == 'd'   ? *static_cast<double*>(address)
         : type == 'f' ? *static_cast<float*>(address)
         : type == 'l' ? static_cast<double>(*static_cast<long*>(address))
                       : *static_cast<int*>(address);
}

void Image::Number::set(double value) const {
  if (type == 'd') *static_cast<double*>(address) = value;
  if (type == 'f') *static_cast<float*>(address) = static_cast<float>(value);
  if (type == 'l') *static_cast<long*>(address) = std::lround(value);
  if (type == 'i') *static_cast<int*>(address) = static_cast<int>(std::lround(value));
}

std::vector<Image::Variable> Image::variables_of(int component) {
  run_section(component, "DECLARE", &psim_class::list_variables);
  return std::exchange(variables_, {});
}

void Image::take_variable(const psim_variable* listed) {
  if (listed->type == 0) return;
  variables_.push_back({listed->name, listed->is_sum != 0});
  std::set<const void*> seen;
  add_numbers({static_cast<std::byte*>(listed->address), static_cast<std::size_t>(listed->bytes)},
              listed->pointers, listed->type, seen);
}

// The rows of a matrix may all point into one block, which is then listed once.
void Image::add_numbers(std::span<std::byte> bytes, int pointers, char type, std::set<const void*>& seen) {
  const std::size_t size = pointers > 0 || type == 'd' || type == 'l' ? 8 : 4;
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    if (pointers == 0) {
      variables_.back().numbers.push_back({&bytes[at], type});
    } else if (const auto rest = memory.rest_of_block(*reinterpret_cast<void**>(&bytes[at]));
               seen.insert(rest.data() + rest.size()).second) {
      add_numbers(rest, pointers - 1, type, seen);
    }
  }
}

}  // namespace psim::compiled
