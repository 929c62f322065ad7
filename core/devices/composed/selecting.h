#pragma once

#include "devices/composed/steps.h"

namespace libpar::composed {

// For each key, its position if it starts a run, and else 0.
par_array run_heads(Steps& steps, const par_array& keys);

struct Picks {
    par_array places;  // of each picked element among the picked ones, and else -1
    size_t count;
};

Picks first_of_each_run(Steps& steps, const par_array& keys);

}  // namespace libpar::composed
