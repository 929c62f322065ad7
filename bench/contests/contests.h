#pragma once

#include "contest.h"

namespace bench {

std::vector<Entry> sort_contests();
std::vector<Entry> scan_contests();
std::vector<Entry> reduce_contests();
std::vector<Entry> transform_contests();
std::vector<Entry> grid_contests();
std::vector<Entry> cliff_contests();
std::vector<Entry> lambda_contests();
std::vector<Entry> kernel_contests();
std::vector<Entry> view_contests();
std::vector<Entry> thrust_element_contests();
std::vector<Entry> thrust_run_contests();
std::vector<Entry> loop_contests();

}  // namespace bench
