// Stands in for this folder in a build without MPI.
#include "lib/engine/mpi/network.hpp"

namespace psim {

std::unique_ptr<Network> Network::connect() { return nullptr; }

}  // namespace psim
