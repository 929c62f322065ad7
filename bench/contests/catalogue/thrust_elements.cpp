// Moving, selecting, searching and merging, and extremes, against Thrust.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/gather.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>

#include "columns.h"
#include "thrust_peers.h"
#include "tuned_loops.h"

namespace bench {
namespace {

Ints keys_and_permutation(size_t size, Random& random) {
    Ints in{uniform_numbers<int32_t>(size, random), std::vector<int32_t>(size)};
    std::iota(in.values.begin(), in.values.end(), 0);
    std::ranges::shuffle(in.values, random);
    return in;
}

Contest gather(size_t size) {
    const auto d = job_with_outputs(size, 0);
    Contest contest = contest_on(
        d, [=](Random& random) { d->in = keys_and_permutation(size, random); },
        [=](Ints& out) {
            for (size_t j = 0; j < size; ++j) out.keys[j] = d->in.keys[d->in.values[j]];
        });
    contest.libpar = [d](par_context* context) {
        return par_gather(context, view(d->in.keys), view(d->in.values), view(d->out.keys));
    };
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t* indices = d->in.values.data();
        thrust::gather(policy, indices, indices + size, d->in.keys.data(), d->out.keys.data());
    });
    return contest;
}

template <auto kCall>
Contest scatter(size_t size) {
    const auto d = job_with_outputs(size, 0);
    Contest contest = contest_on(
        d, [=](Random& random) { d->in = keys_and_permutation(size, random); },
        [=](Ints& out) {
            for (size_t j = 0; j < size; ++j) out.keys[d->in.values[j]] = d->in.keys[j];
        });
    contest.libpar = [d](par_context* context) {
        return kCall(context, view(d->in.keys), view(d->in.values), view(d->out.keys));
    };
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t* in = d->in.keys.data();
        thrust::scatter(policy, in, in + size, d->in.values.data(), d->out.keys.data());
    });
    return contest;
}

Contest fill_with_value(size_t size) {
    const auto d = job_with_outputs(size, 0);
    Contest contest = contest_on(
        d, [d](Random& random) { d->in.keys = uniform_numbers<int32_t>(1, random); },
        [d](Ints& out) { std::ranges::fill(out.keys, d->in.keys[0]); });
    contest.libpar = [d](par_context* context) {
        return par_fill(context, view(d->out.keys), d->in.keys.data());
    };
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t value = d->in.keys[0];
        thrust::fill(policy, d->out.keys.data(), d->out.keys.data() + size, value);
    });
    return contest;
}

Contest sequence(size_t size) {
    const auto d = job_with_outputs(size, 0);
    Contest contest = contest_on(
        d, [d](Random& random) { d->in.keys = {-static_cast<int32_t>(random() % 1000)}; },
        [d](Ints& out) { std::iota(out.keys.begin(), out.keys.end(), d->in.keys[0]); });
    contest.libpar = [d](par_context* context) {
        return par_sequence(context, view(d->out.keys), d->in.keys.data(), nullptr);
    };
    add_thrust_peers(contest, [=](auto policy) {
        thrust::sequence(policy, d->out.keys.data(), d->out.keys.data() + size, d->in.keys[0]);
    });
    return contest;
}

constexpr auto kIsNegative = [](int32_t x) { return x < 0; };

Contest copy_if(size_t size) {
    const auto d = job_with_outputs(size, 0);
    Contest contest = contest_on(
        d, [=](Random& random) { d->in.keys = uniform_numbers<int32_t>(size, random); },
        [d](Ints& out) {
            out.count = std::ranges::copy_if(d->in.keys, out.keys.data(), kIsNegative).out - out.keys.data();
        });
    contest.libpar = [d, keep = parse("(x) => x < 0")](par_context* context) {
        const par_array in = view(d->in.keys);
        return par_copy_if(context, in, &in, 1, view(d->out.keys), keep.get(), &d->out.count);
    };
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t* in = d->in.keys.data();
        int32_t* out = d->out.keys.data();
        d->out.count = thrust::copy_if(policy, in, in + size, out, kIsNegative) - out;
    });
    contest.peers.push_back(
        {"OpenMP loop", [d] { d->out.count = tuned::copy_negative(d->in.keys, d->out.keys.data()); }});
    return contest;
}

Contest partition(size_t size) {
    const auto d = job_with_outputs(size, 0);
    Contest contest = contest_on(
        d, [=](Random& random) { d->in.keys = uniform_numbers<int32_t>(size, random); },
        [d](Ints& out) {
            out.count = std::ranges::count_if(d->in.keys, kIsNegative);
            std::ranges::partition_copy(d->in.keys, out.keys.data(), out.keys.data() + out.count,
                                        kIsNegative);
        });
    contest.libpar = [d, keep = parse("(x) => x < 0")](par_context* context) {
        const par_array in = view(d->in.keys);
        return par_partition(context, in, &in, 1, view(d->out.keys), keep.get(), &d->out.count);
    };
    // Thrust writes two arrays, so it is told for free where the second starts.
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t* in = d->in.keys.data();
        int32_t* out = d->out.keys.data();
        const auto ends =
            thrust::stable_partition_copy(policy, in, in + size, out, out + d->expected.count, kIsNegative);
        d->out.count = ends.first - out;
    });
    return contest;
}

// Random gaps, some of them 0, over about half of the positive numbers.
std::vector<int32_t> sorted_keys(size_t size, Random& random) {
    std::vector<int32_t> keys(size);
    int32_t key = 0;
    std::ranges::generate(keys,
                          [&] { return key += static_cast<int32_t>(random() % (INT32_MAX / size + 1)); });
    return keys;
}

enum class Bound : uint8_t { kLower, kUpper };

template <Bound bound>
Contest search(size_t size) {
    const auto d = job_with_outputs(0, size);
    const auto make_input = [=](Random& random) {
        d->in.keys = sorted_keys(size, random);
        d->second_in.keys.resize(size);
        std::uniform_int_distribution<int32_t> needle(0, d->in.keys.back());
        std::ranges::generate(d->second_in.keys, [&] { return needle(random); });
    };
    Contest contest = contest_on(d, make_input, [](Ints& /*out*/) {});
    // Looking at each position's neighbours takes far less time than searching again.
    contest.is_right = [=] {
        bool right = true;
        for (size_t j = 0; right && j < size; ++j) {
            const size_t position = d->out.values[j];
            const int32_t least_after = d->second_in.keys[j] + (bound == Bound::kUpper ? 1 : 0);
            right = position <= size && (position == 0 || d->in.keys[position - 1] < least_after) &&
                    (position == size || d->in.keys[position] >= least_after);
        }
        return right;
    };
    contest.libpar = [d](par_context* context) {
        return (bound == Bound::kLower ? par_lower_bound : par_upper_bound)(
            context, view(d->in.keys), view(d->second_in.keys), view(d->out.values), PAR_ASCENDING);
    };
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t* sorted = d->in.keys.data();
        const int32_t* needles = d->second_in.keys.data();
        if constexpr (bound == Bound::kLower) {
            thrust::lower_bound(policy, sorted, sorted + size, needles, needles + size, d->out.values.data());
        } else {
            thrust::upper_bound(policy, sorted, sorted + size, needles, needles + size, d->out.values.data());
        }
    });
    return contest;
}

// Two halves that interleave at random. Values are merged too if the output has room for them.
Contest merge_contest(const std::shared_ptr<Job<int32_t>>& d, size_t size) {
    const auto make_input = [=](Random& random) {
        d->in = d->second_in = {};
        for (const int32_t key : sorted_keys(size, random)) {
            Ints& half = random() % 2 == 0 ? d->in : d->second_in;
            half.keys.push_back(key);
            half.values.push_back(static_cast<int32_t>(random()));
        }
    };
    return contest_on(d, make_input, [=](Ints& out) {
        const Ints& a = d->in;
        const Ints& b = d->second_in;
        for (size_t j = 0, from_a = 0; j < size; ++j) {
            const size_t from_b = j - from_a;
            const bool takes_a =
                from_b == b.keys.size() || (from_a < a.keys.size() && a.keys[from_a] <= b.keys[from_b]);
            out.keys[j] = takes_a ? a.keys[from_a] : b.keys[from_b];
            if (!out.values.empty()) out.values[j] = takes_a ? a.values[from_a] : b.values[from_b];
            if (takes_a) ++from_a;
        }
    });
}

Contest merge(size_t size) {
    const auto d = job_with_outputs(size, 0);
    Contest contest = merge_contest(d, size);
    contest.libpar = [d](par_context* context) {
        return par_merge(context, view(d->in.keys), view(d->second_in.keys), view(d->out.keys),
                         PAR_ASCENDING);
    };
    add_thrust_peers(contest, [d](auto policy) {
        const std::vector<int32_t>& a = d->in.keys;
        const std::vector<int32_t>& b = d->second_in.keys;
        thrust::merge(policy, a.data(), a.data() + a.size(), b.data(), b.data() + b.size(),
                      d->out.keys.data());
    });
    contest.peers.push_back(
        {"OpenMP loop", [d] { tuned::merge(d->in.keys, d->second_in.keys, d->out.keys.data()); }});
    return contest;
}

Contest merge_by_key(size_t size) {
    const auto d = job_with_outputs(size, size);
    Contest contest = merge_contest(d, size);
    contest.libpar = [d](par_context* context) {
        return par_merge_by_key(context, view(d->in.keys), view(d->in.values), view(d->second_in.keys),
                                view(d->second_in.values), view(d->out.keys), view(d->out.values),
                                PAR_ASCENDING);
    };
    add_thrust_peers(contest, [d](auto policy) {
        const Ints& a = d->in;
        const Ints& b = d->second_in;
        thrust::merge_by_key(policy, a.keys.data(), a.keys.data() + a.keys.size(), b.keys.data(),
                             b.keys.data() + b.keys.size(), a.values.data(), b.values.data(),
                             d->out.keys.data(), d->out.values.data());
    });
    return contest;
}

enum class Extreme : uint8_t { kLeast, kGreatest };

template <class T, Extreme extreme>
Contest position_of(size_t size) {
    const auto d = job_with_outputs<T>(0, 1);
    Contest contest = contest_on(
        d, [=](Random& random) { d->in.keys = uniform_numbers<T>(size, random); },
        [d](Columns<T>& out) {
            const auto found = extreme == Extreme::kLeast ? std::ranges::min_element(d->in.keys)
                                                          : std::ranges::max_element(d->in.keys);
            out.values[0] = static_cast<int32_t>(found - d->in.keys.begin());
        });
    contest.libpar = [d](par_context* context) {
        return (extreme == Extreme::kLeast ? par_argmin : par_argmax)(context, view(d->in.keys),
                                                                      view(d->out.values));
    };
    add_thrust_peers(contest, [=](auto policy) {
        const T* in = d->in.keys.data();
        if constexpr (extreme == Extreme::kLeast) {
            d->out.values[0] = static_cast<int32_t>(thrust::min_element(policy, in, in + size) - in);
        } else {
            d->out.values[0] = static_cast<int32_t>(thrust::max_element(policy, in, in + size) - in);
        }
    });
    return contest;
}

template <class T>
Contest minmax(size_t size) {
    const auto d = job_with_outputs<T>(2, 0);
    Contest contest = contest_on(
        d, [=](Random& random) { d->in.keys = uniform_numbers<T>(size, random); },
        [d](Columns<T>& out) {
            out.keys = {std::ranges::min(d->in.keys), std::ranges::max(d->in.keys)};
        });
    contest.libpar = [d](par_context* context) {
        return par_minmax(context, view(d->in.keys), view(d->out.keys));
    };
    add_thrust_peers(contest, [=](auto policy) {
        const T* in = d->in.keys.data();
        const auto found = thrust::minmax_element(policy, in, in + size);
        d->out.keys = {*found.first, *found.second};
    });
    return contest;
}

}  // namespace

std::vector<Entry> thrust_element_contests() {
    return {{"catalogue gather i32", gather, 1},
            {"catalogue scatter i32", scatter<par_scatter>, 1},
            {"catalogue scatter_unique i32", scatter<par_scatter_unique>, 1},
            {"catalogue fill i32", fill_with_value, 1},
            {"catalogue sequence i32", sequence, 1},
            {"catalogue copy_if i32", copy_if, 4},
            {"catalogue partition i32", partition, 1},
            {"catalogue lower_bound i32", search<Bound::kLower>, 1},
            {"catalogue upper_bound i32", search<Bound::kUpper>, 1},
            {"catalogue merge i32", merge, 1},
            {"catalogue merge_by_key i32", merge_by_key, 1},
            {"catalogue argmin i32", position_of<int32_t, Extreme::kLeast>, 1},
            {"catalogue argmin f32", position_of<float, Extreme::kLeast>, 1},
            {"catalogue argmax i32", position_of<int32_t, Extreme::kGreatest>, 1},
            {"catalogue argmax f32", position_of<float, Extreme::kGreatest>, 1},
            {"catalogue minmax i32", minmax<int32_t>, 1},
            {"catalogue minmax f32", minmax<float>, 1}};
}

}  // namespace bench
