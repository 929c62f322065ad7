#include "finishes.h"
#include "for_each.cuh"

namespace bench {
namespace {

struct TakeTop {
    const uint32_t* sorted;
    const int* offsets;  // These are null if there are no segments.
    int k;
    uint32_t* out;

    __device__ void operator()(int i) const {
        const int from = offsets != nullptr ? offsets[i / k] + i % k : i;
        if (offsets == nullptr || from < offsets[i / k + 1]) out[i] = sorted[from];
    }
};

struct TakePosition {
    struct Pair {
        int position;
        float value;
    };
    const Pair* pairs;
    const int* starts;
    int* out;

    __device__ void operator()(int i) const {
        out[i] = pairs[i].position + (starts != nullptr ? starts[i] : 0);
    }
};

struct Reverse {
    int* data;
    int size;

    __device__ void operator()(int i) const {
        const int front = data[i];
        data[i] = data[size - 1 - i];
        data[size - 1 - i] = front;
    }
};

struct ZeroDropped {
    const int* a;
    const int* b;
    int a_size;
    int b_size;
    unsigned kept;
    int* merged;

    __device__ void operator()(int i) const {
        const int key = merged[i];
        const int in_a = lower_bound(a, a_size, key);
        const int in_b = lower_bound(b, b_size, key);
        unsigned membership = kOnlyInSecond;
        if (in_a < a_size && a[in_a] == key)
            membership = in_b < b_size && b[in_b] == key ? kInBoth : kOnlyInFirst;
        const bool is_repeat = i != in_a + in_b;
        if (is_repeat || (membership & kept) == 0) merged[i] = 0;
    }
};

Error take_positions_from(Job& job, const int* starts) {
    return for_each(job.output_size(0),
                    TakePosition{job.spare<TakePosition::Pair>(0), starts, job.output<int>(0)});
}

}  // namespace

Error take_top(Job& job) {
    const int k = job.output_size(0);
    return for_each(k, TakeTop{job.spare<uint32_t>(0), nullptr, k, job.output<uint32_t>(0)});
}

Error take_top_of_segments(Job& job) {
    const int k = job.output_size(0) / job.segments();
    return for_each(job.output_size(0),
                    TakeTop{job.spare<uint32_t>(0), job.offsets(), k, job.output<uint32_t>(0)});
}

Error take_positions(Job& job) { return take_positions_from(job, nullptr); }

Error take_positions_within_segments(Job& job) { return take_positions_from(job, job.offsets()); }

Error reverse_rejected(Job& job) {
    const int rejected = job.size - static_cast<int>(job.count);
    return for_each(rejected / 2, Reverse{job.output<int>(0) + job.count, rejected});
}

Error answer_whether_found(Job& job) {
    job.count = job.count < job.in[0].size ? 1 : 0;
    return 0;
}

Error answer_whether_none_found(Job& job) {
    job.count = job.count < job.in[0].size ? 0 : 1;
    return 0;
}

Error zero_dropped_keys(Job& job, unsigned kept) {
    return for_each(job.input_size(0) + job.input_size(1),
                    ZeroDropped{job.input<int>(0), job.input<int>(1), job.input_size(0), job.input_size(1),
                                kept, job.spare<int>(0)});
}

}  // namespace bench
