// libpar's C++17 layer: headers only, over the C API. docs/cpp.md is its manual.
// Names in par::detail are not for its users: a later release may drop them.
#pragma once

#if __cplusplus < 201703L
#error "libpar: par.hpp needs C++17 or later"
#endif

#include "par/cpp/backends.hpp"
#include "par/cpp/bits.hpp"
#include "par/cpp/by_key.hpp"
#include "par/cpp/find.hpp"
#include "par/cpp/forall.hpp"
#include "par/cpp/lazy.hpp"
#include "par/cpp/math.hpp"
#include "par/cpp/move.hpp"
#include "par/cpp/ordered.hpp"
#include "par/cpp/reduce.hpp"
#include "par/cpp/scan.hpp"
#include "par/cpp/segments.hpp"
#include "par/cpp/select.hpp"
#include "par/cpp/sets.hpp"
#include "par/cpp/sort.hpp"
#include "par/cpp/summary.hpp"
#include "par/cpp/transform.hpp"
#include "par/cpp/vector.hpp"
#include "par/par.h"
