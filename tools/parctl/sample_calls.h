#pragma once

#include "child.h"

namespace parctl {

// Finds where calls go by making some, since a plugin may decline one or be chosen by cost. It sends
// "starting" before each, "call" with where it went or its "error", and each "warning" of the log.
void make_sample_calls(const Send& send);

}  // namespace parctl
