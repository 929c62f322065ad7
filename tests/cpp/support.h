#pragma once

#include <numeric>
#include <random>

#include "par/par.hpp"
#include "support/catch.h"
#include "support/contexts.h"

namespace tests {

using Ints = std::vector<int>;
using Strings = std::vector<std::string>;

// More than any threshold for threads or blocks, and no multiple of one.
inline constexpr size_t kLarge = 300'007;

// Strict, so a call that succeeds ran where it was meant to.
inline par::context strict_context(const std::string& backend, uint32_t threads = 0) {
    return par::context({.backend = backend, .threads = threads, .strict = true});
}

// The last built backend, on a prime number of threads, so that nothing divides evenly.
inline par::context threaded_context() { return strict_context(built_backends().back(), 7); }

inline std::vector<int> random_ints(size_t size, int below) {
    std::mt19937 random(size);
    std::vector<int> values(size);
    for (int& value : values) value = static_cast<int>(random() % below);
    return values;
}

// The status and message of the par::error that `call` throws.
inline std::string failure_of(const std::function<void()>& call) {
    try {
        call();
    } catch (const par::error& error) {
        return std::string(error.status_name()) + ": " + error.what();
    }
    return "no failure";
}

// Not derived from std::exception, as a caller's need not be.
struct Thrown {
    int code;
};

inline int code_thrown_by(const std::function<void()>& call) {
    try {
        call();
    } catch (const Thrown& thrown) {
        return thrown.code;
    }
    return 0;
}

}  // namespace tests
