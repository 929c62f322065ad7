#include <execution>
#include <numeric>

#include "arrays.h"
#include "bandwidth.h"
#include "tuned_loops.h"
#ifdef PAR_HAS_THRUST
#include <thrust/scan.h>

#include "thrust_peers.h"
#endif

namespace bench {
namespace {

template <class T>
void scan_on_vectors(const T* in, T* out, size_t size, T sum) {
#pragma omp simd reduction(inscan, + : sum)
    for (size_t j = 0; j < size; ++j) {
        sum += in[j];
#pragma omp scan inclusive(sum)
        out[j] = sum;
    }
}

template <class T>
Contest scan(size_t size) {
    const auto d = std::make_shared<PassArrays<T>>(size, 1, size, small_number<T>);
    Contest contest = contest_on(d);
    contest.is_right = [=] {
        const T* in = d->in();
        const T* out = d->out();
        size_t faults = out[0] != in[0] ? 1 : 0;
        for (size_t j = 1; j < size; ++j) faults += out[j - 1] != out[j] - in[j] ? 1 : 0;
        return faults == 0;
    };
    contest.libpar = [d](par_context* context) {
        return par_inclusive_scan(context, d->in_array(), d->out_array(), PAR_SUM, nullptr);
    };
    const auto is_copied = [d] { return std::equal(d->in(), d->end(), d->out()); };
    contest.peers = {
        {"std, serial", [d] { std::inclusive_scan(d->in(), d->end(), d->out()); }, Role::kSerialPeer},
        {"std, parallel",
         [d] { std::inclusive_scan(std::execution::par_unseq, d->in(), d->end(), d->out()); }},
        {"vector loop", [=] { scan_on_vectors(d->in(), d->out(), size, T{0}); }, Role::kSerialPeer},
        {"OpenMP loop",
         [=] {
             tuned::scan<T>({d->in(), size}, d->out());
         }},
        {"copy through the cache", [=] { copy_through_cache(d->in(), d->out(), size * sizeof(T)); },
         Role::kBandwidth, is_copied},
        {"copy past the cache", [=] { copy_past_cache(d->in(), d->out(), size * sizeof(T)); },
         Role::kBandwidth, is_copied}};
#ifdef PAR_HAS_THRUST
    add_thrust_peers(contest,
                     [d](auto policy) { thrust::inclusive_scan(policy, d->in(), d->end(), d->out()); });
#endif
    return contest;
}

}  // namespace

std::vector<Entry> scan_contests() {
    return {{"scan i32", scan<int32_t>},
            {"scan f32", scan<float>},
            {"scan i64", scan<int64_t>},
            {"scan f64", scan<double>}};
}

}  // namespace bench
