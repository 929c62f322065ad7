#pragma once

#include "table.h"

namespace bench {

// "1e7", or all the digits of another number.
std::string size_text(size_t size);

// The processor's name.
std::string hardware();

// `target` is 0 if there is none.
void print(const Result& result, double target);
void print(const Verdict& verdict);

// The time of each run in place of its rate.
void print_times(const Result& result, double most_microseconds);

std::string as_json(const Outcome& outcome, const Options& options);

// An SVG chart of libpar's fastest backend, the best peer and Thrust.
std::string as_chart(const std::vector<Result>& results, const Options& options);

}  // namespace bench
