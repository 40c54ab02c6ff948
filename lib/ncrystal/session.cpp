#include "lib/ncrystal/session.hpp"

#include "lib/base/sha256.hpp"
#include "lib/base/utf8.hpp"

namespace psim::ncrystal {
namespace {

std::mutex& library_mutex() {
  static std::mutex mutex;
  return mutex;
}

// In case loading a material takes any.
Random fixed_numbers() {
  return [stream = kernel::Stream<double>{}]() mutable { return stream.uniforms({}, true)[0]; };
}

// A data file, handed to NCrystal under a name that its contents decide: NCrystal keeps the name for the life
// of the process, and takes only some characters in it.
struct RegisteredFile {
  explicit RegisteredFile(const DataFile& file) : name(sha256(file.text()).substr(0, 16) + ".ncmat") {
    const std::size_t start = file.text().starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    ncrystal_register_in_mem_file_data(name.c_str(), file.text().c_str() + start);
  }
  std::string name;
};

std::string with_registered_files(const Arguments& arguments, std::string_view parameter) {
  const std::string_view suffix = ".ncmat";
  std::string text = arguments.text(parameter);
  if (text == "void") text += suffix;
  for (std::size_t end = 0; (end = text.find(suffix, end)) != std::string::npos;) {
    const std::size_t start = text.find_first_not_of(' ', text.find_last_of("<*&", end) + 1);
    end += suffix.size();
    const std::string file = text.substr(start, end - start);
    if (!arguments.files().has(file)) continue;  // NCrystal looks in its own library
    const std::string& name = arguments.read<RegisteredFile>(parameter, file).name;
    text.replace(start, file.size(), name);
    end = start + name.size();
  }
  return text;
}

}  // namespace

Session::Session(const Arguments& arguments, std::string_view parameter)
    : lock_(library_mutex()), caller_(fixed_numbers()), arguments_(arguments), parameter_(parameter) {
  ncrystal_clearerror();
  configuration_ = with_registered_files(arguments, parameter);
  refuse_on_error();
}

void Session::refuse_on_error() const {
  if (ncrystal_error() == 0) return;
  std::string reason = last_error();
  if (std::string_view(ncrystal_lasterrortype()) == "FileNotFound")
    reason += ". If it is a file of yours, name its folder with --data-path.";
  ncrystal_clearerror();
  arguments_.refuse(parameter_, reason);
}

}  // namespace psim::ncrystal
