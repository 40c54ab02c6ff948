#pragma once

namespace psim::serve {

// Answers the Python package's requests on standard input, one after another, until that is closed. SIGUSR1
// stops the run that is under way.
void answer_requests();

}  // namespace psim::serve
