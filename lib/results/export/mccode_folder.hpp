#pragma once

#include <memory>
#include <optional>

#include "lib/base/atomic_file.hpp"
#include "lib/results/export/mccode_dataset.hpp"
#include "lib/results/nexus/hdf5.hpp"

namespace psim::mccode {

// This fills a folder as mcrun does, with one run or with the steps of a scan.
class Folder {
 public:
  struct Options {
    std::string path;  // The folder must exist.
    bool is_nexus = false;
    bool replace = false;
    std::vector<std::string> scanned{};  // A scan varies these.
    bool is_search = false;
    std::string table_path{};  // A scan's totals go here, or by default to mccode.dat.
  };
  explicit Folder(Options options) : options_(std::move(options)) {}

  // Returns the folder for the files of the next run. Each step of a scan has one, named by its number.
  std::string path_of_next_run() const;
  // Writes a run, and returns its datasets. A step of a scan has one of the `values` for each name scanned.
  std::vector<Dataset> add(const ResultSource& source, std::size_t point,
                           const std::vector<std::string>& values = {});
  // Writes what the runs so far share. Without this, the folder holds no mccode.h5 and no table.
  void close();

 private:
  void add_entry(const ResultSource& source, std::size_t point, const RunResult& result,
                 const std::vector<Dataset>& datasets);
  void add_step(const std::vector<std::string>& values, const std::vector<Dataset>& datasets);
  void write_table() const;

  Options options_;
  std::size_t runs_ = 0;
  std::optional<SourceFile> instrument_;
  std::uint64_t ncount_ = 0;
  std::optional<AtomicFile> h5_;
  std::optional<hdf5::File> h5_file_;

  std::vector<std::string> detectors_, first_values_;
  std::vector<double> abscissae_;
  std::string table_;
};

}  // namespace psim::mccode
