// What the catalogue's contests share: their data, and a check against a serial version.
#pragma once

#include <numeric>

#include "contests.h"
#include "inputs.h"

namespace bench {

using Random = std::mt19937_64;

// Values also stand for indices, offsets and counts.
template <class Key>
struct Columns {
    std::vector<Key> keys;
    std::vector<int32_t> values;
    size_t count = 0;  // of a compacting call

    bool operator==(const Columns&) const = default;
};

using Ints = Columns<int32_t>;
using Floats = Columns<float>;

template <class Key>
struct Job {
    Columns<Key> in, second_in, out, expected;
};

template <class Key = int32_t>
std::shared_ptr<Job<Key>> job_with_outputs(size_t keys, size_t values) {
    if (std::max(keys, values) >= INT32_MAX) throw std::runtime_error("the catalogue's indices have 32 bits");
    auto job = std::make_shared<Job<Key>>();
    job->out.keys.resize(keys);
    job->out.values.resize(values);
    return job;
}

// make_input(random) sets the job's inputs, and serial(out) writes the right result.
template <class Key, class MakeInput, class Serial>
Contest contest_on(const std::shared_ptr<Job<Key>>& job, const MakeInput& make_input, const Serial& serial) {
    const auto reset = [job] {
        constexpr int32_t kUnwritten = -123'456;
        std::ranges::fill(job->out.keys, static_cast<Key>(kUnwritten));
        std::ranges::fill(job->out.values, kUnwritten);
        job->out.count = 0;
    };
    return {.make_input =
                [=](uint64_t seed) {
                    Random random(seed);
                    make_input(random);
                    reset();
                    serial(job->expected = job->out);
                },
            .reset = reset,
            .is_right = [job] { return job->out == job->expected; }};
}

template <class T>
std::vector<T> uniform_numbers(size_t size, Random& random) {
    std::vector<T> numbers(size);
    fill_uniformly(numbers, random());
    return numbers;
}

}  // namespace bench
