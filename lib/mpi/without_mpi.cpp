// Stands in for this folder in a build without MPI.
#include "lib/mpi/network.hpp"

namespace psim {

std::unique_ptr<Network> Network::connect() { return nullptr; }

}  // namespace psim
