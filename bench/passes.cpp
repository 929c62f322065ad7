// The algorithms that pass over their data once.
#include <execution>
#include <memory>
#include <numeric>

#include "contest.h"
#include "inputs.h"

namespace bench {
namespace {

using std::execution::par_unseq;

template <class T>
struct Data {
    std::vector<T> x, y, out, expected;
};

template <class T, class Expect>
Contest contest_on(const std::shared_ptr<Data<T>>& d, size_t size, size_t out_size, const Expect& expect) {
    const auto make_input = [=](uint64_t seed) {
        std::mt19937_64 random(seed);
        d->x = small_numbers<T>(size, random);
        d->y = small_numbers<T>(size, random);
        d->expected.resize(out_size);
        expect(*d);
    };
    return {.make_input = make_input,
            .reset = [=] { d->out.assign(out_size, std::numeric_limits<T>::max()); },
            .is_right = [d] { return d->out == d->expected; }};
}

template <class T>
Contest scan(size_t size) {
    const auto d = std::make_shared<Data<T>>();
    Contest contest = contest_on(
        d, size, size, [](Data<T>& e) { std::partial_sum(e.x.begin(), e.x.end(), e.expected.begin()); });
    contest.libpar = [d](par_context* context) {
        return par_inclusive_scan(context, view(d->x), view(d->out), PAR_SUM, nullptr);
    };
    contest.peers = {
        {"std::inclusive_scan(par_unseq)",
         [d] { std::inclusive_scan(par_unseq, d->x.begin(), d->x.end(), d->out.begin()); }},
        {"std::inclusive_scan", [d] { std::inclusive_scan(d->x.begin(), d->x.end(), d->out.begin()); }}};
    return contest;
}

template <class T>
Contest sum(size_t size) {
    const auto d = std::make_shared<Data<T>>();
    Contest contest = contest_on(
        d, size, 1, [](Data<T>& e) { e.expected[0] = std::accumulate(e.x.begin(), e.x.end(), T{0}); });
    contest.libpar = [d](par_context* context) {
        return par_reduce(context, view(d->x), view(d->out), PAR_SUM, nullptr);
    };
    contest.peers = {
        {"std::reduce(par_unseq)", [d] { d->out[0] = std::reduce(par_unseq, d->x.begin(), d->x.end()); }}};
    return contest;
}

Contest dot_product(size_t size) {
    const auto d = std::make_shared<Data<float>>();
    Contest contest = contest_on(d, size, 1, [](Data<float>& e) {
        e.expected[0] = std::inner_product(e.x.begin(), e.x.end(), e.y.begin(), 0.0F);
    });
    contest.libpar = [d, size, product = parse("(x, y) => x * y")](par_context* context) {
        const std::array in{view(d->x), view(d->y)};
        return par_transform_reduce(context, size, in.data(), in.size(), view(d->out), product.get(), PAR_SUM,
                                    nullptr);
    };
    contest.peers = {{"std::transform_reduce(par_unseq)", [d] {
                          d->out[0] =
                              std::transform_reduce(par_unseq, d->x.begin(), d->x.end(), d->y.begin(), 0.0F);
                      }}};
    return contest;
}

Contest axpy(size_t size) {
    const auto d = std::make_shared<Data<float>>();
    const auto formula = [](float x, float y) { return 2.5F * x + y; };
    Contest contest = contest_on(d, size, size, [=](Data<float>& e) {
        std::ranges::transform(e.x, e.y, e.expected.begin(), formula);
    });
    contest.libpar = [d, op = parse("(x, y) => 2.5f * x + y")](par_context* context) {
        const std::array in{view(d->x), view(d->y)};
        return par_transform(context, in.data(), in.size(), view(d->out), op.get());
    };
    contest.peers = {{"std::transform(par_unseq)", [=] {
                          std::transform(par_unseq, d->x.begin(), d->x.end(), d->y.begin(), d->out.begin(),
                                         formula);
                      }}};
    return contest;
}

}  // namespace

std::vector<Entry> pass_contests() {
    return {{"scan i32", scan<int32_t>},      {"scan f32", scan<float>}, {"scan i64", scan<int64_t>},
            {"scan f64", scan<double>},       {"sum f32", sum<float>},   {"sum f64", sum<double>},
            {"dot product f32", dot_product}, {"a*x+y f32", axpy}};
}

}  // namespace bench
