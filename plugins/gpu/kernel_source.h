// The text of a request's kernels, and the arguments that go with it.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "gpu/argument.h"
#include "par/plugin.h"

namespace gpu {

// Elements for each thread: enough loads in flight to fill the memory bus. A power of two.
inline constexpr size_t kItemsPerThread = 8;

// Requests with one key have the same kernels.
using KernelKey = std::tuple<par_algorithm, par_type, uint64_t, uint64_t>;
KernelKey kernel_key(const par_request& request);

// What every program starts with.
std::string print_prelude(std::string_view dialect, size_t group_size);

// For a scan, reduce or transform.
std::string print_kernels(const par_request& request, std::string_view dialect, size_t group_size);

// The last arguments of each of those kernels: the inputs and the bound values.
std::vector<Argument> operand_arguments(const par_request& request);

}  // namespace gpu
