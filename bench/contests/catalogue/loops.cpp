// The catalogue's algorithms that Thrust lacks, against the loops that one would write instead.
#include "columns.h"
#include "tuned_loops.h"

namespace bench {
namespace {

// The serial version is the peer too.
template <class Key, class MakeInput, class Serial>
Contest contest_with(const char* peer, const std::shared_ptr<Job<Key>>& d, const MakeInput& make_input,
                     const Serial& serial) {
    Contest contest = contest_on(d, make_input, serial);
    contest.peers = {{peer, [=] { serial(d->out); }, Role::kSerialPeer}};
    return contest;
}

// Each element falls into a random segment, so a few are empty.
std::vector<int32_t> random_offsets(size_t size, size_t segments, Random& random) {
    std::vector<int32_t> offsets(segments + 1);
    for (size_t j = 0; j < size; ++j) ++offsets[1 + random() % segments];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return offsets;
}

template <class T>
Contest segmented_reduce(size_t size, size_t segments) {
    const auto d = job_with_outputs<T>(segments, 0);
    const auto make_input = [=](Random& random) {
        d->in = {small_numbers<T>(size, random), random_offsets(size, segments, random)};
    };
    Contest contest = contest_with("std::reduce of each", d, make_input, [=](Columns<T>& out) {
        const T* in = d->in.keys.data();
        const int32_t* offsets = d->in.values.data();
        for (size_t s = 0; s < segments; ++s) out.keys[s] = std::reduce(in + offsets[s], in + offsets[s + 1]);
    });
    contest.libpar = [d](par_context* context) {
        return par_segmented_reduce(context, view(d->in.keys), view(d->in.values), view(d->out.keys), PAR_SUM,
                                    nullptr);
    };
    contest.peers.push_back(
        {"OpenMP loop", [d] { tuned::sum_segments(d->in.keys.data(), d->in.values, d->out.keys.data()); }});
    return contest;
}

template <class T>
Contest segmented_scan(size_t size, size_t segments) {
    const auto d = job_with_outputs<T>(size, 0);
    const auto make_input = [=](Random& random) {
        d->in = {small_numbers<T>(size, random), random_offsets(size, segments, random)};
    };
    Contest contest = contest_with("std::inclusive_scan of each", d, make_input, [=](Columns<T>& out) {
        const T* in = d->in.keys.data();
        const int32_t* offsets = d->in.values.data();
        for (size_t s = 0; s < segments; ++s)
            std::inclusive_scan(in + offsets[s], in + offsets[s + 1], out.keys.data() + offsets[s]);
    });
    contest.libpar = [d](par_context* context) {
        return par_segmented_inclusive_scan(context, view(d->in.keys), view(d->in.values), view(d->out.keys),
                                            PAR_SUM, nullptr);
    };
    return contest;
}

Contest segmented_sort(size_t size, size_t segments) {
    const auto d = job_with_outputs(size, 0);
    const auto make_input = [=](Random& random) {
        d->in = {uniform_numbers<int32_t>(size, random), random_offsets(size, segments, random)};
    };
    const auto sort_each = [=](std::vector<int32_t>& keys) {
        const int32_t* offsets = d->in.values.data();
#pragma omp parallel for schedule(static)
        for (size_t s = 0; s < segments; ++s)
            std::sort(keys.data() + offsets[s], keys.data() + offsets[s + 1]);
    };
    Contest contest = contest_on(d, make_input, [=](Ints& out) { sort_each(out.keys = d->in.keys); });
    contest.reset = [d] { d->out.keys = d->in.keys; };
    contest.libpar = [d](par_context* context) {
        return par_segmented_sort(context, view(d->out.keys), view(d->in.values), PAR_ASCENDING);
    };
    contest.peers = {{"std::sort of each", [=] { sort_each(d->out.keys); }}};
    return contest;
}

Contest top_k(size_t size) {
    const size_t k = std::min<size_t>(100, size);
    const auto d = job_with_outputs<float>(k, 0);
    Contest contest = contest_with(
        "std::partial_sort_copy", d,
        [=](Random& random) { d->in.keys = uniform_numbers<float>(size, random); },
        [d](Floats& out) { std::ranges::partial_sort_copy(d->in.keys, out.keys, std::greater()); });
    contest.libpar = [d](par_context* context) {
        return par_top_k(context, view(d->in.keys), view(d->out.keys), par_array{}, PAR_DESCENDING);
    };
    contest.peers.push_back({"OpenMP loop", [d] { tuned::largest(d->in.keys, d->out.keys); }});
    return contest;
}

Contest set_union(size_t size) {
    const auto d = job_with_outputs(size, 0);
    const auto make_input = [=](Random& random) {
        for (Ints* side : {&d->in, &d->second_in})
            std::ranges::sort(side->keys = uniform_numbers<int32_t>(size / 2, random));
    };
    Contest contest = contest_with("std::set_union", d, make_input, [d](Ints& out) {
        out.count =
            std::ranges::set_union(d->in.keys, d->second_in.keys, out.keys.data()).out - out.keys.data();
    });
    contest.libpar = [d](par_context* context) {
        return par_set_union(context, view(d->in.keys), view(d->second_in.keys), view(d->out.keys),
                             PAR_ASCENDING, &d->out.count);
    };
    return contest;
}

using tuned::kBins;

Contest histogram_even(size_t size) {
    const auto d = job_with_outputs<float>(0, kBins);
    const auto make_input = [=](Random& random) { d->in.keys = uniform_numbers<float>(size, random); };
    Contest contest = contest_with("serial loop", d, make_input, [d](Floats& out) {
        std::ranges::fill(out.values, 0);
        for (const float x : d->in.keys) {
            if (x >= 0 && x <= 1) ++out.values[std::min<size_t>(static_cast<int32_t>(x * kBins), kBins - 1)];
        }
    });
    contest.libpar = [d](par_context* context) {
        return par_histogram_even(context, view(d->in.keys), 0, 1, view(d->out.values));
    };
    contest.peers.push_back({"OpenMP loop", [d] { tuned::histogram(d->in.keys, d->out.values.data()); }});
    return contest;
}

Contest histogram_edges(size_t size) {
    const auto d = job_with_outputs<float>(0, kBins);
    const auto make_input = [=](Random& random) {
        d->in.keys = uniform_numbers<float>(size, random);
        std::ranges::sort(d->second_in.keys = uniform_numbers<float>(kBins + 1, random));
    };
    Contest contest = contest_with("std::upper_bound of each", d, make_input, [d](Floats& out) {
        const float* edges = d->second_in.keys.data();
        std::ranges::fill(out.values, 0);
        for (const float x : d->in.keys) {
            if (x >= edges[0] && x <= edges[kBins])
                ++out.values[std::upper_bound(edges, edges + kBins, x) - edges - 1];
        }
    });
    contest.libpar = [d](par_context* context) {
        return par_histogram_edges(context, view(d->in.keys), view(d->second_in.keys), view(d->out.values));
    };
    return contest;
}

}  // namespace

std::vector<Entry> loop_contests() {
    std::vector<Entry> entries;
    const auto add_segmented = [&](const std::string& name, Contest (*make)(size_t size, size_t segments)) {
        const std::string start = "catalogue segmented_" + name + " i32, ";
        entries.push_back({start + "segments of 5", [=](size_t size) { return make(size, size / 5 + 1); }});
        entries.push_back({start + "segments of 32", [=](size_t size) { return make(size, size / 32 + 1); }});
        entries.push_back({start + "one segment", [=](size_t size) { return make(size, 1); }});
    };
    add_segmented("reduce", segmented_reduce<int32_t>);
    add_segmented("scan", segmented_scan<int32_t>);
    add_segmented("sort", segmented_sort);
    for (const size_t length : {5, 32, 1000}) {
        const std::string end = " f32, segments of " + std::to_string(length);
        entries.push_back({"catalogue segmented_reduce" + end,
                           [=](size_t size) { return segmented_reduce<float>(size, size / length + 1); }});
        entries.push_back({"catalogue segmented_scan" + end,
                           [=](size_t size) { return segmented_scan<float>(size, size / length + 1); }});
    }
    entries.push_back({"catalogue set_union i32", set_union});
    entries.push_back({"catalogue top_k f32, k = 100", top_k});
    entries.push_back({"catalogue histogram_even f32, 256 bins", histogram_even});
    entries.push_back({"catalogue histogram_edges f32, 256 bins", histogram_edges});
    return entries;
}

}  // namespace bench
