// What each file of rocPRIM's peers includes first.
#pragma once

// Older rocPRIM uses <iostream> without including it.
#include <iostream>

#include "../finishes.h"
#include "../operators.cuh"

namespace bench {

inline constexpr const char* kRocprim = "rocPRIM";

// This keeps the positive ints of `in`. The set operations share it, to compile its kernels once.
Error select_positive(Job& job, int* in);

}  // namespace bench
