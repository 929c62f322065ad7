#include <cstring>
#include <execution>
#include <numeric>

#include "arrays.h"
#include "bandwidth.h"
#include "tuned_loops.h"
#ifdef PAR_HAS_THRUST
#include <thrust/inner_product.h>
#include <thrust/reduce.h>

#include "thrust_peers.h"
#endif

namespace bench {
namespace {

using std::execution::par_unseq;
using std::execution::unseq;

template <class T>
Contender reading(const std::shared_ptr<PassArrays<T>>& d) {
    const auto read = std::make_shared<uint32_t>();
    const size_t bytes = d->size() * sizeof(T);
    const auto is_right = [=] {
        uint32_t all = 0;
        for (size_t offset = 0; offset < bytes; offset += sizeof all) {
            uint32_t word = 0;
            std::memcpy(&word, reinterpret_cast<const char*>(d->in()) + offset, sizeof word);
            all ^= word;
        }
        return all == *read;
    };
    return {"read", [=] { *read = read_words(d->in(), bytes); }, Role::kBandwidth, is_right};
}

// `loop` is the same reduction by hand.
template <class T, class Combine>
Contest reduce(size_t size, T (*number)(uint64_t), const par_op* op, Combine combine, T start,
               T (*loop)(const T*, size_t)) {
    const auto d = std::make_shared<PassArrays<T>>(size, 1, 1, number);
    Contest contest = contest_on(d);
    contest.is_right = [=] { return *d->out() == std::reduce(unseq, d->in(), d->end(), start, combine); };
    contest.libpar = [=](par_context* context) {
        return par_reduce(context, d->in_array(), d->out_array(), op, nullptr);
    };
    contest.peers = {
        {"std, serial", [=] { *d->out() = std::reduce(d->in(), d->end(), start, combine); },
         Role::kSerialPeer},
        {"std, unseq", [=] { *d->out() = std::reduce(unseq, d->in(), d->end(), start, combine); },
         Role::kSerialPeer},
        {"std, parallel", [=] { *d->out() = std::reduce(par_unseq, d->in(), d->end(), start, combine); }},
        {"OpenMP loop", [=] { *d->out() = loop(d->in(), size); }},
        reading(d)};
#ifdef PAR_HAS_THRUST
    add_thrust_peers(
        contest, [=](auto policy) { *d->out() = thrust::reduce(policy, d->in(), d->end(), start, combine); });
#endif
    return contest;
}

template <class T>
T sum_by_hand(const T* in, size_t size) {
    return tuned::sum<T>({in, size});
}

template <class T>
T minimum_by_hand(const T* in, size_t size) {
    T least = in[0];
#pragma omp parallel for simd reduction(min : least)
    for (size_t j = 0; j < size; ++j) least = in[j] < least ? in[j] : least;
    return least;
}

template <class T>
Contest sum(size_t size) {
    return reduce<T>(size, small_number<T>, PAR_SUM, std::plus<T>(), 0, sum_by_hand<T>);
}

template <class T>
Contest minimum(size_t size) {
    const auto lesser = [](T a, T b) { return b < a ? b : a; };
    return reduce<T>(size, uniform_from<T>, PAR_MIN, lesser, std::numeric_limits<T>::max(),
                     minimum_by_hand<T>);
}

float dot_by_hand(const float* x, const float* y, size_t size) {
    float total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (size_t j = 0; j < size; ++j) total += x[j] * y[j];
    return total;
}

Contest dot_product(size_t size) {
    const auto d = std::make_shared<PassArrays<float>>(size, 2, 1, small_number<float>);
    const auto with = [d](auto... policy) {
        return std::transform_reduce(policy..., d->in(), d->end(), d->in(1), 0.0F);
    };
    Contest contest = contest_on(d);
    contest.is_right = [=] { return *d->out() == with(unseq); };
    contest.libpar = [=, product = parse("(x, y) => x * y")](par_context* context) {
        const std::array in{d->in_array(0), d->in_array(1)};
        return par_transform_reduce(context, size, in.data(), in.size(), d->out_array(), product.get(),
                                    PAR_SUM, nullptr);
    };
    contest.peers = {{"std, serial", [=] { *d->out() = with(); }, Role::kSerialPeer},
                     {"std, unseq", [=] { *d->out() = with(unseq); }, Role::kSerialPeer},
                     {"std, parallel", [=] { *d->out() = with(par_unseq); }},
                     {"OpenMP loop", [=] { *d->out() = dot_by_hand(d->in(0), d->in(1), size); }}};
#ifdef PAR_HAS_THRUST
    add_thrust_peers(contest, [d](auto policy) {
        *d->out() = thrust::inner_product(policy, d->in(), d->end(), d->in(1), 0.0F);
    });
#endif
    return contest;
}

Contest squared_distance(size_t size) {
    const auto d = std::make_shared<PassArrays<float>>(
        size, 2, 1, [](uint64_t bits) { return bits % 64 == 0 ? 1.0F : 0.0F; });
    const auto loop = [=] {
        const float* const x = d->in(0);
        const float* const y = d->in(1);
        float total = 0;
#pragma omp parallel for simd reduction(+ : total)
        for (size_t j = 0; j < size; ++j) total += (x[j] - y[j]) * (x[j] - y[j]);
        return total;
    };
    Contest contest = contest_on(d);
    contest.is_right = [=] {
        return *d->out() == static_cast<float>(std::transform_reduce(unseq, d->in(), d->end(), d->in(1), 0,
                                                                     std::plus(), std::not_equal_to()));
    };
    contest.libpar = [=, square = parse("(x, y) => (x - y) * (x - y)")](par_context* context) {
        const std::array in{d->in_array(0), d->in_array(1)};
        return par_transform_reduce(context, size, in.data(), in.size(), d->out_array(), square.get(),
                                    PAR_SUM, nullptr);
    };
    contest.peers = {{"OpenMP loop", [=] { *d->out() = loop(); }}};
    return contest;
}

}  // namespace

std::vector<Entry> reduce_contests() {
    return {{"sum i32", sum<int32_t>},
            {"sum f32", sum<float>},
            {"sum f64", sum<double>},
            {"min i32", minimum<int32_t>},
            {"min f32", minimum<float>},
            {"dot product f32", dot_product},
            {"squared distance f32", squared_distance}};
}

}  // namespace bench
