#pragma once

#include <string>

namespace psim::test {

// Returns the start of a command under Open MPI's mpirun, on this host's loopback interface alone.
inline std::string mpirun(int ranks) {
  return "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_oob_tcp_if_include=lo "
         "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader mpirun --oversubscribe --bind-to none -np " +
         std::to_string(ranks);
}

}  // namespace psim::test
