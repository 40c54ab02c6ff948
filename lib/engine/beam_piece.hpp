// A job may have a cut, before which its workers keep the rays so that a later job can go on from there.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "lib/engine/work_queue.hpp"

namespace psim {

// A piece holds all that has come to the cut of some source rays, laid out as in a queue.
struct BeamPiece {
  RayRange sources;
  std::size_t rays = 0;
  std::shared_ptr<const std::byte> records;  // On the host, these are in the order of their source rays.
  const void* card = nullptr;                // This stands for the card that holds them, if one does.
};

// Workers put their pieces here while it is open. It closes by itself when it is full. Any thread may use it.
class PieceList {
 public:
  void open(std::size_t room) {
    close();
    const std::lock_guard lock(mutex_);
    room_ = room;
    is_open_ = true;
  }
  bool is_open() const {
    const std::lock_guard lock(mutex_);
    return is_open_;
  }
  // Returns whether there is room for so many bytes more.
  bool reserve(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    is_open_ = is_open_ && bytes <= room_ - bytes_;
    if (is_open_) bytes_ += bytes;
    return is_open_;
  }
  // A piece without records is one for which there was no memory.
  void add(BeamPiece piece, std::size_t bytes) {
    if (!reserve(piece.records ? bytes + sizeof piece : SIZE_MAX)) return;
    const std::lock_guard lock(mutex_);
    pieces_.push_back(std::move(piece));
  }
  std::size_t bytes() const {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }
  std::vector<BeamPiece> close() {
    const std::lock_guard lock(mutex_);
    is_open_ = false;
    bytes_ = 0;
    return std::exchange(pieces_, {});
  }

 private:
  mutable std::mutex mutex_;
  bool is_open_ = false;
  std::size_t room_ = 0, bytes_ = 0;
  std::vector<BeamPiece> pieces_;
};

}  // namespace psim
