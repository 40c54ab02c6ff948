#include "lib/components/compiled/c_compiler.hpp"

#include <fmt/format.h>
#include <gnu/libc-version.h>

#include <boost/algorithm/string.hpp>
#include <filesystem>
#include <fstream>
#include <regex>
#include <sstream>

#include "lib/base/cache.hpp"
#include "lib/base/kernel_headers.hpp"
#include "lib/base/paths.hpp"
#include "lib/base/process.hpp"
#include "lib/base/read_file.hpp"
#include "lib/base/sha256.hpp"

namespace psim::compiled {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

std::string variable_or(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

Strings split_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

void append(Strings& to, const Strings& more) { to.insert(to.end(), more.begin(), more.end()); }

void add_flag(const std::string& flag, const Location& where, Flags& flags) {
  const auto starts_with_any = [&](std::initializer_list<const char*> starts) {
    return std::ranges::any_of(starts, [&](const char* start) { return flag.starts_with(start); });
  };
  // A relative path starts from the folder of the file that names it.
  const auto beside = [&](std::size_t start) {
    return flag.substr(0, start) + real_path(fs::path(folder_of(where.file)) / flag.substr(start));
  };
  const bool is_file = flag[0] != '-' && flag[0] != '@' &&
                       (flag.ends_with(".o") || flag.ends_with(".a") || flag.ends_with(".so"));
  if (flag.size() > 2 && starts_with_any({"-D", "-U", "-O"})) {
    flags.compiling.push_back(flag);
  } else if (flag.size() > 2 && flag.starts_with("-I")) {
    flags.compiling.push_back(beside(2));
  } else if (flag.size() > 2 && flag.starts_with("-L")) {
    append(flags.linking, {beside(2), "-Xlinker", "-rpath=" + beside(2).substr(2)});
  } else if (flag.starts_with("-Wl,-rpath,")) {
    append(flags.linking, {"-Xlinker", "-rpath=" + flag.substr(flag.rfind(',') + 1)});
  } else if (is_file || (flag.size() > 2 && flag.starts_with("-l"))) {
    flags.linking.push_back(is_file ? beside(0) : flag);
    if (flag != "-lm") flags.library = flag;
    if (flag != "-lm" && !flag.starts_with("-lgsl")) flags.unsafe_library = {flag, where};
  } else if (!starts_with_any({"-std=", "-g", "-W"})) {
    warn(where,
         fmt::format("DEPENDENCY: '{}' is left out. psim passes on -D, -U, -I, -L, -l, -O and libraries.",
                     flag));
  }
}

// This is a folder of its own, with psim's run-time library and the source in it.
class Workspace {
 public:
  explicit Workspace(const std::string& source) : folder_(fs::temp_directory_path() / "psim-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr)
      throw RunError({folder_},
                     "cannot make this folder for the compiler. Set TMPDIR to one that you can write.");
    fs::create_directories(path("kernels/compiled"));
    for (const KernelHeader& header : kernel_headers()) {
      if (std::string_view(header.path).starts_with("kernels/compiled/"))
        std::ofstream(path(header.path)) << header.text;
    }
    std::ofstream(path("instrument.c")) << source;
  }
  ~Workspace() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::string path(const std::string& name) const { return folder_ + '/' + name; }

  // Returns the file that the compiler makes.
  std::string compile(Strings command, const Strings& inputs, const Strings& last_flags) const {
    append(command, {"-iquote", folder_, "-o", path("output")});
    for (const std::string& input : inputs) command.push_back(path(input));
    append(command, last_flags);
    Reply reply;
    try {
      reply = run_program({command, "Install a C compiler such as gcc, or name one in CC.", true});
    } catch (const RunError& error) {
      throw CompileError(error.what());
    }
    if (!reply.succeeded) throw CompileError(fmt::format("the C compiler says:\n{}", shortened(reply.text)));
    return read_whole_file(path("output"), "the compiler's output");
  }

 private:
  // The names of psim's own functions and of this folder would mean nothing to the user.
  std::string shortened(std::string log) const {
    constexpr std::size_t kMostLines = 30;
    boost::erase_all(log, folder_ + '/');
    Strings lines;
    boost::split(lines, boost::trim_copy(log), boost::is_any_of("\n"));
    std::erase_if(lines, [](const std::string& line) {
      return line.find("In function") != std::string::npos && line.find("psim_") != std::string::npos;
    });
    lines.resize(std::min(lines.size(), kMostLines));
    return fmt::format("{}", fmt::join(lines, "\n"));
  }

  std::string folder_;
};

// Components are written for compilers that let much pass, which newer ones refuse unless told otherwise.
Strings command_for(const Flags& flags) {
  Strings command = split_words(variable_or("CC", "cc"));
  append(
      command,
      split_words("-std=c11 -D_POSIX_C_SOURCE=200809L -U_FORTIFY_SOURCE -O2 -w -Wno-implicit-int "
                  "-Wno-implicit-function-declaration -Wno-incompatible-pointer-types -Wno-int-conversion"));
  append(command, flags.compiling);
  return command;
}

std::string key_for(const Strings& command, const std::string& source) {
  return fmt::format("{}\n{} {}\n{}", fmt::join(command, " "), gnu_get_libc_version(),
                     kernel_headers_digest(), source);
}

}  // namespace

std::string expand_dependency(std::string text, const Location& where, const std::string& resources) {
  const std::string mcstas = resources.empty() ? "." : resources;
  for (const auto& [mark, flags] : {std::pair<const char*, std::string>{"@GSLFLAGS@", "-lgsl -lgslcblas"},
                                    {"@MCPLFLAGS@", "-lmcpl"},
                                    {"@XRLFLAGS@", "-lxrl"},
                                    {"@NCRYSTALFLAGS@", "-lNCrystal"},
                                    {"@MCCODE_LIB@", mcstas}})
    boost::replace_all(text, mark, flags);
  const std::regex call(R"((CMD|ENV|GETPATH)\(([^()]{0,999})\))");
  for (std::smatch found; std::regex_search(text, found, call);) {
    if (found[1] == "CMD")
      warn(where,
           fmt::format("{} is not run: psim starts no such programs. Write its flags out.", found.str()));
    const std::string value = found[1] == "ENV"       ? variable_or(found.str(2).c_str(), "")
                              : found[1] == "GETPATH" ? mcstas + '/' + found.str(2)
                                                      : "";
    text.replace(found.position(), found.length(), boost::erase_all_copy(value, "("));
  }
  return text;
}

Flags flags_from(const Code& dependencies, Particle particle) {
  Flags flags{.resources = resources_of(particle)};
  for (const auto& [text, where] : dependencies) {
    for (const std::string& flag : split_words(expand_dependency(text, where, flags.resources)))
      add_flag(flag, where, flags);
  }
  return flags;
}

std::string compile_library(const std::string& source, const Flags& flags) {
  Strings command = command_for(flags);
  // With -Bsymbolic, the library's calls of malloc, fopen and the like reach those of host_libc.c. With
  // norelro, all of its last segment can be written when a snapshot is restored.
  append(command,
         split_words("-shared -fPIC -fexceptions -fno-math-errno -fno-strict-aliasing -fvisibility=hidden "
                     "-fno-semantic-interposition -Wl,-Bsymbolic -Wl,--no-undefined -Wl,-z,norelro"));
#if defined(__AVX2__) && defined(__FMA__)
  append(command, {"-mavx2", "-mfma"});
#endif
  Strings linking = flags.linking;
  // McStas from conda keeps its libraries three folders above its components.
  if (const fs::path prefix = fs::path(flags.resources) / "../../..";
      !flags.library.empty() && fs::exists(prefix / "conda-meta")) {
    append(linking, {"-idirafter", real_path(prefix / "include"), "-L" + real_path(prefix / "lib"),
                     "-Xlinker", "-rpath=" + real_path(prefix / "lib")});
  }
  linking.emplace_back("-lm");
  std::string key = key_for(command, source);
  for (const std::string& flag : linking)
    key += ' ' + (fs::is_regular_file(flag) ? sha256_of_file(flag) : flag);
  return cached(key, ".library", [&] {
    const Workspace workspace(source);
    // psim's own part is the same for all instruments, and takes longer to compile than a small component.
    Strings for_runtime = command_for({});
    append(for_runtime, split_words("-r -nostdlib -fPIC -fexceptions -fvisibility=hidden"));
    std::ofstream(workspace.path("runtime.o"), std::ios::binary)
        << cached(key_for(for_runtime, ""), ".object", [&] {
             return workspace.compile(for_runtime,
                                      {"kernels/compiled/host.c", "kernels/compiled/host_libc.c",
                                       "kernels/compiled/host_tables.c"},
                                      {});
           });
    return workspace.compile(command, {"instrument.c", "runtime.o"}, linking);
  });
}

std::string preprocess(const std::string& source, const Flags& flags) {
  Strings command = command_for(flags);
  append(command, {"-E", "-P", "-nostdinc"});
  const std::string own =
      std::regex_replace(source, std::regex(R"(#[ \t]*include[ \t]*(<|"(?!kernels/)))"), "//");
  return cached(key_for(command, own), ".text",
                [&] { return Workspace(own).compile(command, {"instrument.c"}, {}); });
}

}  // namespace psim::compiled
