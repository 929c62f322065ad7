// The algorithms on runs of equal keys, against Thrust.
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

#include "columns.h"
#include "thrust_peers.h"
#include "tuned_loops.h"

namespace bench {
namespace {

// Each element starts a new run with a chance of one in `mean_length`.
std::vector<int32_t> keys_in_runs(size_t size, size_t mean_length, Random& random) {
    std::vector<int32_t> keys(size);
    int32_t key = 0;
    std::ranges::generate(keys, [&] { return key += static_cast<int32_t>(random() % mean_length == 0); });
    return keys;
}

// For each element, serial(out, j, run, total) gets its run's number and the sum of that run up to it.
template <class Serial>
Contest contest_on_runs(const std::shared_ptr<Job<int32_t>>& d, size_t size, size_t mean_length,
                        const Serial& serial) {
    const auto make_input = [=](Random& random) {
        d->in = {keys_in_runs(size, mean_length, random), small_numbers<int32_t>(size, random)};
    };
    return contest_on(d, make_input, [=](Ints& out) {
        size_t run = 0;
        int32_t total = 0;
        for (size_t j = 0; j < size; ++j) {
            if (j != 0 && d->in.keys[j] != d->in.keys[j - 1]) {
                ++run;
                total = 0;
            }
            serial(out, j, run, total += d->in.values[j]);
        }
    });
}

Contest unique(size_t size, size_t mean_length) {
    const auto d = job_with_outputs(size, 0);
    Contest contest = contest_on_runs(d, size, mean_length, [d](Ints& out, size_t j, size_t run, int32_t) {
        out.keys[run] = d->in.keys[j];
        out.count = run + 1;
    });
    contest.libpar = [d](par_context* context) {
        return par_unique(context, view(d->in.keys), view(d->out.keys), &d->out.count);
    };
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t* keys = d->in.keys.data();
        int32_t* out = d->out.keys.data();
        d->out.count = thrust::unique_copy(policy, keys, keys + size, out) - out;
    });
    return contest;
}

template <class Policy, class Values>
void reduce_with_thrust(Policy policy, Job<int32_t>& job, Values values) {
    const int32_t* keys = job.in.keys.data();
    int32_t* out = job.out.keys.data();
    const auto ends =
        thrust::reduce_by_key(policy, keys, keys + job.in.keys.size(), values, out, job.out.values.data());
    job.out.count = ends.first - out;
}

Contest reduce_by_key(size_t size, size_t mean_length) {
    const auto d = job_with_outputs(size, size);
    Contest contest =
        contest_on_runs(d, size, mean_length, [d](Ints& out, size_t j, size_t run, int32_t total) {
            out.keys[run] = d->in.keys[j];
            out.values[run] = total;
            out.count = run + 1;
        });
    contest.libpar = [d](par_context* context) {
        return par_reduce_by_key(context, view(d->in.keys), view(d->in.values), view(d->out.keys),
                                 view(d->out.values), PAR_SUM, &d->out.count);
    };
    add_thrust_peers(contest, [d](auto policy) { reduce_with_thrust(policy, *d, d->in.values.data()); });
    contest.peers.push_back({"OpenMP loop", [d] {
                                 d->out.count = tuned::sum_by_key(d->in.keys, d->in.values.data(),
                                                                  d->out.keys.data(), d->out.values.data());
                             }});
    return contest;
}

Contest run_length_encode(size_t size, size_t mean_length) {
    const auto d = job_with_outputs(size, size);
    Contest contest = contest_on_runs(d, size, mean_length, [d](Ints& out, size_t j, size_t run, int32_t) {
        out.keys[run] = d->in.keys[j];
        out.values[run] = run == out.count ? 1 : out.values[run] + 1;
        out.count = run + 1;
    });
    contest.libpar = [d](par_context* context) {
        return par_run_length_encode(context, view(d->in.keys), view(d->out.keys), view(d->out.values),
                                     &d->out.count);
    };
    add_thrust_peers(contest,
                     [d](auto policy) { reduce_with_thrust(policy, *d, thrust::make_constant_iterator(1)); });
    return contest;
}

Contest inclusive_scan_by_key(size_t size, size_t mean_length) {
    const auto d = job_with_outputs(0, size);
    Contest contest = contest_on_runs(
        d, size, mean_length, [](Ints& out, size_t j, size_t, int32_t total) { out.values[j] = total; });
    contest.libpar = [d](par_context* context) {
        return par_inclusive_scan_by_key(context, view(d->in.keys), view(d->in.values), view(d->out.values),
                                         PAR_SUM, nullptr);
    };
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t* keys = d->in.keys.data();
        thrust::inclusive_scan_by_key(policy, keys, keys + size, d->in.values.data(), d->out.values.data());
    });
    return contest;
}

Contest exclusive_scan_by_key(size_t size, size_t mean_length) {
    const auto d = job_with_outputs(0, size);
    Contest contest = contest_on_runs(d, size, mean_length, [d](Ints& out, size_t j, size_t, int32_t total) {
        out.values[j] = total - d->in.values[j];
    });
    contest.libpar = [d](par_context* context) {
        return par_exclusive_scan_by_key(context, view(d->in.keys), view(d->in.values), view(d->out.values),
                                         PAR_SUM, nullptr);
    };
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t* keys = d->in.keys.data();
        thrust::exclusive_scan_by_key(policy, keys, keys + size, d->in.values.data(), d->out.values.data());
    });
    return contest;
}

// The job's floats are the elements, and its integers the keys.
Contest float_scan_by_key(size_t size, size_t mean_length) {
    const auto d = job_with_outputs<float>(size, 0);
    const auto make_input = [=](Random& random) {
        d->in = {small_numbers<float>(size, random), keys_in_runs(size, mean_length, random)};
    };
    Contest contest = contest_on(d, make_input, [=](Floats& out) {
        for (size_t j = 0; j < size; ++j)
            out.keys[j] =
                (j != 0 && d->in.values[j] == d->in.values[j - 1] ? out.keys[j - 1] : 0) + d->in.keys[j];
    });
    contest.libpar = [d](par_context* context) {
        return par_inclusive_scan_by_key(context, view(d->in.values), view(d->in.keys), view(d->out.keys),
                                         PAR_SUM, nullptr);
    };
    add_thrust_peers(contest, [=](auto policy) {
        const int32_t* keys = d->in.values.data();
        thrust::inclusive_scan_by_key(policy, keys, keys + size, d->in.keys.data(), d->out.keys.data());
    });
    return contest;
}

}  // namespace

std::vector<Entry> thrust_run_contests() {
    std::vector<Entry> entries;
    const auto add = [&](const std::string& name, Contest (*make)(size_t size, size_t mean_length)) {
        for (const size_t mean_length : {5, 1000}) {
            entries.push_back({"catalogue " + name + ", runs of " + std::to_string(mean_length),
                               [=](size_t size) { return make(size, mean_length); }, 1});
        }
    };
    add("unique i32", unique);
    add("reduce_by_key i32", reduce_by_key);
    add("run_length_encode i32", run_length_encode);
    add("inclusive_scan_by_key i32", inclusive_scan_by_key);
    add("exclusive_scan_by_key i32", exclusive_scan_by_key);
    add("inclusive_scan_by_key f32", float_scan_by_key);
    return entries;
}

}  // namespace bench
