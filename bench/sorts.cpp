#include <hwy/contrib/sort/vqsort.h>

#include <execution>
#include <memory>
#include <numeric>

#include "contest.h"
#include "inputs.h"

namespace bench {
namespace {

template <class T>
Contest sort_keys(size_t size, Pattern pattern) {
    struct Data {
        std::vector<T> input, expected, keys;
        hwy::Sorter vqsort;
    };
    const auto d = std::make_shared<Data>();
    d->input.resize(size);
    const auto vqsort = [d](std::vector<T>& keys) {
        d->vqsort(keys.data(), keys.size(), hwy::SortAscending());
    };
    return {.make_input =
                [=](uint64_t seed) {
                    fill(d->input, pattern, seed);
                    vqsort(d->expected = d->input);
                },
            .reset = [d] { d->keys = d->input; },
            .is_right = [d] { return d->keys == d->expected; },
            .libpar = [d](par_context* context) { return par_sort(context, view(d->keys), PAR_ASCENDING); },
            .peers = {{"vqsort", [=] { vqsort(d->keys); }}, {"std::sort(par_unseq)", [d] {
                                                                 std::sort(std::execution::par_unseq,
                                                                           d->keys.begin(), d->keys.end());
                                                             }}}};
}

// Whether position(0), position(1), ... is the stable order of the keys.
template <class T, class Position>
bool is_stable_order(const std::vector<T>& keys, const Position& position) {
    for (size_t j = 0; j < keys.size(); ++j) {
        if (position(j) >= keys.size()) return false;
        if (j > 0 &&
            std::pair(keys[position(j - 1)], position(j - 1)) >= std::pair(keys[position(j)], position(j)))
            return false;
    }
    return true;
}

// Each side gets the layout that it is made for: libpar two arrays, and std an array of pairs.
template <class T>
Contest sort_pairs(size_t size) {
    struct Data {
        std::vector<T> input, keys, values;
        std::vector<std::pair<T, T>> pairs;
        bool sorted_pairs = false;

        std::pair<T, T> result(size_t j) const {
            return sorted_pairs ? pairs[j] : std::pair(keys[j], values[j]);
        }
    };
    const auto d = std::make_shared<Data>();
    d->input.resize(size);
    d->values.resize(size);
    d->pairs.resize(size);
    const auto stable_sort = [d] {
        std::stable_sort(std::execution::par, d->pairs.begin(), d->pairs.end(),
                         [](const auto& a, const auto& b) { return a.first < b.first; });
        d->sorted_pairs = true;
    };
    return {.make_input = [d](uint64_t seed) { fill(d->input, Pattern::kUniform, seed); },
            .reset =
                [=] {
                    for (size_t j = 0; j < size; ++j) d->pairs[j] = {d->input[j], static_cast<T>(j)};
                    std::iota(d->values.begin(), d->values.end(), 0);
                    d->keys = d->input;
                    d->sorted_pairs = false;
                },
            .is_right =
                [=] {
                    bool right = is_stable_order(d->input, [&](size_t j) { return d->result(j).second; });
                    for (size_t j = 0; right && j < size; ++j)
                        right = d->result(j).first == d->input[d->result(j).second];
                    return right;
                },
            .libpar =
                [d](par_context* context) {
                    return par_sort_by_key(context, view(d->keys), view(d->values), PAR_ASCENDING);
                },
            .peers = {{"std::stable_sort(par)", stable_sort}}};
}

Contest argsort(size_t size) {
    struct Data {
        std::vector<uint32_t> keys, indices;
    };
    const auto d = std::make_shared<Data>();
    d->keys.resize(size);
    const auto stable_sort = [d] {
        std::iota(d->indices.begin(), d->indices.end(), 0);
        const auto by_key = [keys = d->keys.data()](uint32_t a, uint32_t b) { return keys[a] < keys[b]; };
        std::stable_sort(std::execution::par, d->indices.begin(), d->indices.end(), by_key);
    };
    return {.make_input = [d](uint64_t seed) { fill(d->keys, Pattern::kUniform, seed); },
            .reset = [=] { d->indices.assign(size, 0); },
            .is_right = [d] { return is_stable_order(d->keys, [&](size_t j) { return d->indices[j]; }); },
            .libpar =
                [d](par_context* context) {
                    return par_argsort(context, view(d->keys), view(d->indices), PAR_ASCENDING);
                },
            .peers = {{"std::stable_sort(par)", stable_sort}}};
}

template <class T>
Entry keys_entry(const char* name, Pattern pattern) {
    return {name, [=](size_t size) { return sort_keys<T>(size, pattern); }};
}

}  // namespace

std::vector<Entry> sort_contests() {
    return {keys_entry<uint32_t>("sort u32", Pattern::kUniform),
            keys_entry<uint64_t>("sort u64", Pattern::kUniform),
            keys_entry<float>("sort f32", Pattern::kUniform),
            keys_entry<double>("sort f64", Pattern::kUniform),
            keys_entry<double>("sort normal f64", Pattern::kNormal),
            keys_entry<uint32_t>("sort 16 distinct u32", Pattern::kFewDistinct),
            keys_entry<uint32_t>("sort 0 and 1 u32", Pattern::kZerosAndOnes),
            keys_entry<uint32_t>("sort Zipf u32", Pattern::kZipf),
            keys_entry<uint32_t>("sort nearly sorted u32", Pattern::kNearlySorted),
            {"stable pairs u32", sort_pairs<uint32_t>},
            {"stable pairs u64", sort_pairs<uint64_t>},
            {"argsort u32", argsort}};
}

}  // namespace bench
