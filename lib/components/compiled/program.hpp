// A Program is the compiled C of one chain: its library, the values that it is given, and its images.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <variant>

#include "lib/components/arguments.hpp"
#include "lib/components/compiled/c_compiler.hpp"
#include "lib/components/compiled/image.hpp"
#include "lib/components/compiled/outputs.hpp"
#include "lib/components/compiled/unit.hpp"

namespace psim::compiled {

// These name the two kinds of code that run for each ray.
inline constexpr char kTrace[] = "TRACE", kScript[] = "script";

class Program {
 public:
  struct Values {
    std::string instrument_name, instrument_path;
    std::vector<ResolvedParameter> parameters;
    std::uint64_t ncount = 1, seed = 1;
    bool gravity = false;
  };

  // Compiles the unit, and runs the instrument's own setup if it has that. The code reads these data files.
  Program(Unit unit, Values values, DataFiles files);
  ~Program();

  // Each of these steps runs on the first image, in this order, and is repeated on any later one. What fails
  // in them is an InputError.
  void settle(std::uint64_t ncount, bool gravity);
  std::variant<script::Value, std::vector<double>> evaluate(int own_code);
  void place(int component, const Instance& instance);
  void initialize();

  // The setup and the INITIALIZE sections may change these.
  std::uint64_t ncount() const { return ncount_; }
  bool gravity() const { return gravity_; }
  std::map<std::string, std::string> written_files() const;

  // Makes a file that a script has written known to the code.
  void add_file(const std::string& name, const std::string& text);

  const Unit& unit() const { return unit_; }
  const Flags& flags() const { return flags_; }
  const std::string& library() const { return library_; }
  long bytes_of(int component) const { return bytes_[component]; }
  const Location& place_of(int component) const;
  std::string name_of_section(int component, std::string_view section) const;

  // These find a data file for a component's code, on any thread. `locate` returns "" if there is none.
  std::string locate(const std::string& name, int component) const;
  const DataFile& open(const std::string& name, int component) const;
  std::vector<DataFileNote> data_notes() const;

  // A lease gives an image as INITIALIZE has left it. The rays of a pilot run are then forgotten. Those of
  // the run itself count for `finish`.
  using Lease = std::unique_ptr<Image, std::function<void(Image*)>>;
  Lease lease(bool is_for_pilot) const;

  // Runs the SAVE and FINALLY sections. Returns the image, with the files that it has written.
  std::unique_ptr<Image> finish() const;

  // The survey of the first pilot run fills these in.
  std::vector<Output> outputs;
  std::uint64_t surveyed_rays = 0;
  std::set<int> unrepeatable;  // The SAVE of these components spoils their sums, unless it is undone.

  // Gives the monitors the limits that their components chose last.
  void note_limits(const Output& output, const Limits& limits) const;
  void update_limits(std::vector<MonitorResult>& monitors) const;

 private:
  using Step = std::function<void(Image&)>;

  void take_step(Step step);
  void take_back(std::unique_ptr<Image> image, bool is_from_pilot) const;
  DataUse use_of(const std::string& name, int component) const;
  std::string name_beside_type(const std::string& name, int component) const;

  Unit unit_;
  Values values_;
  Flags flags_;
  std::string library_;
  std::vector<long> bytes_;
  std::vector<Location> places_;
  std::vector<Placement> placements_;
  std::vector<Step> steps_;
  std::uint64_t ncount_;
  bool gravity_;
  std::vector<double> first_sums_;

  mutable std::mutex mutex_;
  mutable DataFiles files_;
  mutable std::vector<std::unique_ptr<Image>> idle_;
  mutable std::unique_ptr<Image>
      last_;  // This image has traced rays of the run, and has the others' sums too.
  mutable std::map<int, Limits> limits_;  // The key is the output's tally.
};

}  // namespace psim::compiled
