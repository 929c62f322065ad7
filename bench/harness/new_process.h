#pragma once

#include "race.h"

namespace bench {

// Starts this program again to make one run, and returns the seconds that it reports.
double time_in_new_process(const Race& race, const std::string& contender, uint64_t seed);

}  // namespace bench
