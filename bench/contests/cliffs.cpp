// Work that is raced against libpar itself on the nearest easy case, which shows any cliff between the two.
#include <numeric>

#include "contests.h"
#include "inputs.h"
#include "par/par.hpp"

namespace bench {
namespace {

// The easy case runs on the tbb backend.
Contest beside(const Contest& hard, const Contest& easy) {
    const auto context = std::make_shared<par::context>(par::options{.backend = "tbb", .strict = true});
    return {.make_input =
                [=](uint64_t seed) {
                    hard.make_input(seed);
                    easy.make_input(seed);
                },
            .reset =
                [=] {
                    hard.reset();
                    easy.reset();
                },
            .is_right = hard.is_right,
            .libpar = hard.libpar,
            .peers = {{"libpar, easy case", [=] { require_ok(easy.libpar(context->native())); },
                       Role::kParallelPeer, easy.is_right}}};
}

// call(context, numbers) works in place on a copy of the input, and serial(numbers) does the same.
template <class T, class Call, class Serial>
Contest in_place(size_t size, const Call& call, const Serial& serial) {
    struct Data {
        std::vector<T> input, numbers, expected;
    };
    const auto d = std::make_shared<Data>();
    const auto make_input = [=](uint64_t seed) {
        std::mt19937_64 random(seed);
        d->input.resize(size);
        std::ranges::generate(d->input, [&] { return static_cast<T>(random() % 10'000); });
        serial(d->expected = d->input);
    };
    return {.make_input = make_input,
            .reset = [d] { d->numbers = d->input; },
            .is_right = [d] { return d->numbers == d->expected; },
            .libpar =
                [=](par_context* context) {
                    call(context, d->numbers);
                    return PAR_OK;
                }};
}

Contest sum_of_segments(size_t size, size_t length) {
    std::vector<int64_t> offsets(size / length + 1);
    std::ranges::generate(offsets, [&, next = size_t{0}]() mutable { return length * next++; });
    const auto call = [=, sums = std::make_shared<std::vector<float>>(size / length)](par_context* context,
                                                                                      std::vector<float>& x) {
        require_ok(par_segmented_reduce(context, view(x), view(offsets), view(*sums), PAR_SUM, nullptr));
        std::ranges::copy(*sums, x.begin());
    };
    return in_place<float>(size, call, [=](std::vector<float>& x) {
        for (size_t k = 0; k < size / length; ++k)
            x[k] = std::reduce(x.data() + offsets[k], x.data() + offsets[k + 1]);
    });
}

Contest least_ten(size_t size) {
    using Keys = std::array<float, 10>;
    const auto call = [](par_context* context, std::vector<float>& x) {
        Keys least{};
        require_ok(par_top_k(context, view(x), view(least), par_array{}, PAR_ASCENDING));
        std::ranges::copy(least, x.begin());
    };
    return in_place<float>(size, call, [](std::vector<float>& x) {
        Keys least{};
        std::ranges::partial_sort_copy(x, least);
        std::ranges::copy(least, x.begin());
    });
}

template <class Compare>
Contest sort_with(size_t size, Compare compare) {
    return in_place<int32_t>(
        size, [=](par_context* context, auto& x) { par::sort(context, x, compare); },
        [](auto& x) { std::ranges::sort(x); });
}

template <class Combine>
Contest running_maximum(size_t size, Combine combine) {
    return in_place<int32_t>(
        size, [=](par_context* context, auto& x) { par::inclusive_scan(context, x, x, combine); },
        [](auto& x) { std::inclusive_scan(x.begin(), x.end(), x.begin(), std::ranges::max); });
}

Contest sum_with(size_t size, const Operator& text) {
    const auto call = [=](par_context* context, std::vector<uint32_t>& x) {
        uint32_t total = 0;
        require_ok(par_reduce(context, view(x), par_host_array(&total, 1, PAR_U32),
                              text ? text.get() : PAR_SUM, nullptr));
        x[0] = total;
    };
    return in_place<uint32_t>(size, call, [](auto& x) { x[0] = std::reduce(x.begin(), x.end()); });
}

}  // namespace

std::vector<Entry> cliff_contests() {
    std::vector<Entry> entries{
        {"cliff: segments of 1,024, beside 1,025",
         [](size_t size) { return beside(sum_of_segments(size, 1024), sum_of_segments(size, 1025)); }},
        {"cliff: top 10 of 16,383, beside 16,384",
         [](size_t size) { return beside(least_ten(size), least_ten(size + 1)); }, 0, 16'383},
        {"cliff: sort by a lambda, beside std::less",
         [](size_t size) {
             return beside(sort_with(size, [](auto a, auto b) { return a < b; }),
                           sort_with(size, std::less<>()));
         }},
        {"cliff: scan by a traced max, beside the built-in",
         [](size_t size) {
             return beside(running_maximum(size, [](auto a, auto b) { return par::max(a, b); }),
                           running_maximum(size, par::maximum()));
         }},
        {"cliff: sum as text, beside the built-in",
         [](size_t size) { return beside(sum_with(size, parse("(a, b) => a + b")), sum_with(size, {})); }}};
    const auto sort = [sorts = sort_contests()](const std::string& name) {
        return std::ranges::find(sorts, name, &Entry::name)->make;
    };
    for (const std::string work : {"sort u32", "sort u64", "argsort u32", "argsort u64"}) {
        for (const std::string pattern : {", Zipf", ", Zipf 1.1"}) {
            const std::string name = work + pattern;
            entries.push_back(
                {"cliff: " + name + ", beside uniform", [hard = sort(name), easy = sort(work)](size_t size) {
                     return beside(hard(size), easy(size));
                 }});
        }
    }
    return entries;
}

}  // namespace bench
