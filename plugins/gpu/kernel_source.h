// Generates the source of a request's kernels, and the matching kernel arguments.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "gpu/argument.h"
#include "par/plugin.h"

namespace gpu {

// Each thread handles this many elements, so that its loads saturate memory bandwidth. It is a power of two.
inline constexpr size_t kItemsPerThread = 8;

// Requests with equal keys have the same kernels.
using KernelKey = std::tuple<par_algorithm, par_type, uint64_t, uint64_t>;
KernelKey kernel_key(const par_request& request);

// Returns the definitions that every program starts with.
std::string print_prelude(std::string_view dialect, size_t group_size);

// Returns the whole source for a sort, scan, reduce or transform.
std::string print_kernels(const par_request& request, std::string_view dialect, size_t group_size);

// Returns the trailing arguments of the kernels that are not a sort's: the inputs and the bound values.
std::vector<Argument> operand_arguments(const par_request& request);

}  // namespace gpu
