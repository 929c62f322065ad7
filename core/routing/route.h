#pragma once

#include "loader/backend.h"
#include "routing/settings.h"

namespace libpar {

struct Destination {
    Backend* backend = nullptr;
    uint32_t threads = 1;
    std::string why;  // for the log
};

// Where a context's calls go.
struct Route {
    Destination first;
    Destination host;     // for work that stays on the host
    Destination at_exit;  // for calls that come after the others have shut down
    uint32_t fork_generation = 0;
};

// Opens plugins only as far as it must. A fallback gives one warning, or in strict mode an error.
Route choose_route(const Settings& settings);

}  // namespace libpar
