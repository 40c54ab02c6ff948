#include "lib/components/ncrystal/session.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "kernels/core/neutron.hpp"
#include "lib/base/sha256.hpp"
#include "lib/base/utf8.hpp"

namespace psim::ncrystal {
namespace {

// Loading a material may draw random numbers, so it gets fixed ones.
Random fixed_numbers() {
  return
      [stream = kernel::Stream<double>{}]() mutable { return stream.uniforms(kernel::RandomKey{}, true)[0]; };
}

// NCrystal tells lists of reflections by the ending, and its own format by the first word.
std::string_view ending_for(std::string_view path) {
  for (const std::string_view ending : {".laz", ".lau", ".nxs"}) {
    if (path.ends_with(ending)) return ending;
  }
  return kNcmatEnding;
}

// NCrystal gets a data file under a name made from its contents, because it keeps the name for the life of
// the process and allows only some characters in it.
struct RegisteredFile {
  explicit RegisteredFile(const DataFile& file)
      : name(sha256(file.text()).substr(0, 16).append(ending_for(file.path()))) {
    const std::size_t start = file.text().starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    ncrystal_register_in_mem_file_data(name.c_str(), file.text().c_str() + start);
  }
  std::string name;
};

}  // namespace

std::shared_mutex& library_mutex() {
  static std::shared_mutex mutex;
  return mutex;
}

double energy_per_speed2() { return ncrystal_wl2ekin(kernel::kSpeedTimesWavelength); }

Session::Session(const Arguments& arguments, std::string_view parameter, std::string configuration)
    : lock_(library_mutex()),
      scope_(fixed_numbers()),
      arguments_(arguments),
      parameter_(parameter),
      configuration_(std::move(configuration)) {
  ncrystal_clearerror();
  register_files();
  refuse_on_error();
}

void Session::register_files() {
  std::string& text = configuration_;
  if (text == "void") text += kNcmatEnding;
  // A file's name begins the configuration, or follows the fraction of a phase:
  // "phases<0.1*a.laz&0.9*b.ncmat>".
  constexpr std::string_view kRelative = "relpath::";
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(";<&>", start), text.size());
    std::string file = boost::trim_copy(text.substr(start, end - start));
    if (file.starts_with(kRelative)) file.erase(0, kRelative.size());
    if (arguments_.files().has(file) && text[end] != '<') {
      const std::string& name = arguments_.read<RegisteredFile>(parameter_, file).name;
      users_names_[name] = file;
      text.replace(start, end - start, name);
    } else if (file.ends_with(ending_for(file))) {
      note_library_file(file);
    }
    start = std::min(text.find('*', start), text.size()) + 1;
  }
}

// NCrystal looks in its own library for a file that is not on the data path. Its checksum shows if that
// happens to a user's file in the middle of a sweep.
void Session::note_library_file(const std::string& name) {
  constexpr unsigned kStrings = 5;  // The first string holds the contents.
  char** found = ncrystal_get_text_data(name.c_str());
  ncrystal_clearerror();  // Loading the material reports a missing file.
  if (found == nullptr) return;
  const std::string checksum = sha256(found[0]);
  library_checksums_ += checksum;
  arguments_.files().note(kLibraryPrefix + name, checksum, arguments_.use_of(parameter_));
  ncrystal_dealloc_stringlist(kStrings, found);
}

void Session::refuse_on_error() const {
  if (ncrystal_error() == 0) return;
  std::string reason = last_error();
  for (const auto& [name, file] : users_names_) boost::replace_all(reason, name, file);
  if (std::string_view(ncrystal_lasterrortype()) == "FileNotFound")
    reason += ". If it is a file of yours, name its folder with --data-path.";
  ncrystal_clearerror();
  arguments_.refuse(parameter_, reason);
}

}  // namespace psim::ncrystal
