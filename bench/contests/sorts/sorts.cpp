#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <numeric>

#include "contests.h"
#include "patterns.h"
#include "peers.h"

namespace bench {
namespace {

template <class T>
KeySorters<T> key_sorters() {
    KeySorters<T> sorters = std_key_sorters<T>();
    sorters.push_back(
        {"vqsort", Role::kSerialPeer, [vqsort = std::make_shared<hwy::Sorter>()](std::span<T> keys) {
             (*vqsort)(keys.data(), keys.size(), hwy::SortAscending());
         }});
#ifdef PAR_HAS_THRUST
    std::ranges::copy(thrust_key_sorters<T>(), std::back_inserter(sorters));
#endif
#ifdef PAR_HAS_IPS4O
    std::ranges::copy(ips4o_key_sorters<T>(), std::back_inserter(sorters));
#endif
    return sorters;
}

// The same for any order of the same keys.
template <class T>
uint64_t checksum(std::span<const T> keys) {
    uint64_t sum = 0;
    for (const T key : keys)
        sum += scrambled(std::bit_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(key));
    return sum;
}

// NaNs go last.
template <class T>
bool is_in_order(const std::vector<T>& keys) {
    size_t faults = 0;
    for (size_t j = 1; j < keys.size(); ++j) faults += keys[j - 1] <= keys[j] || std::isnan(keys[j]) ? 0 : 1;
    return faults == 0;
}

template <class T>
Contest sort_keys(size_t size, Pattern pattern) {
    struct Data {
        KeyInputs<T> inputs;
        std::vector<T> keys;
    };
    const auto d = std::make_shared<Data>(Data{{size, pattern}, std::vector<T>(size)});
    Contest contest{
        .make_input = [d](uint64_t seed) { d->inputs.make(seed); },
        .reset = [d] { std::ranges::copy(d->inputs.next(), d->keys.begin()); },
        .is_right =
            [d] { return is_in_order(d->keys) && checksum<T>(d->keys) == checksum(d->inputs.current()); },
        .libpar = [d](par_context* context) { return par_sort(context, view(d->keys), PAR_ASCENDING); }};
    for (const auto& sorter : key_sorters<T>()) {
        // No peer takes NaNs, so their users move them aside first.
        const auto run = [=] {
            const auto is_number = [](T key) { return !std::isnan(key); };
            const auto end = pattern == Pattern::kSomeNans
                                 ? std::partition(d->keys.begin(), d->keys.end(), is_number)
                                 : d->keys.end();
            sorter.sort({d->keys.begin(), end});
        };
        contest.peers.push_back({sorter.name, run, sorter.role});
    }
    return contest;
}

// Whether position(0), position(1), ... is the stable order of the keys, and key(j) each one's key.
template <class T, class Position, class Key>
bool is_stable_order(std::span<const T> keys, const Position& position, const Key& key) {
    size_t faults = 0;
    for (size_t j = 0; j < keys.size(); ++j) {
        if (position(j) >= keys.size()) return false;
        faults += key(j) != keys[position(j)] ? 1 : 0;
        if (j > 0) faults += std::pair(key(j - 1), position(j - 1)) >= std::pair(key(j), position(j)) ? 1 : 0;
    }
    return faults == 0;
}

// Values are positions, and as wide as the keys.
template <class T>
struct PairData {
    PairData(size_t size, Pattern pattern) : inputs(size, pattern), keys(size), values(size), pairs(size) {}

    void make_columns() {
        std::ranges::copy(inputs.current(), keys.begin());
        std::iota(values.begin(), values.end(), 0);
    }

    void make_pairs() {
        const std::span<const T> input = inputs.current();
        for (size_t j = 0; j < input.size(); ++j) pairs[j] = {input[j], static_cast<T>(j)};
    }

    KeyInputs<T> inputs;
    std::vector<T> keys, values;
    std::vector<Pair<T>> pairs;
};

template <class T>
ColumnSorters<T> column_sorters() {
#ifdef PAR_HAS_THRUST
    return thrust_column_sorters<T>();
#else
    return {};
#endif
}

template <class T>
Contest sort_pairs(size_t size, Pattern pattern) {
    const auto d = std::make_shared<PairData<T>>(size, pattern);
    Contest contest{.make_input = [d](uint64_t seed) { d->inputs.make(seed); },
                    .reset =
                        [d] {
                            d->inputs.next();
                            d->make_pairs();
                            d->make_columns();
                        },
                    .is_right =
                        [d] {
                            return is_stable_order(
                                d->inputs.current(), [&](size_t j) { return d->values[j]; },
                                [&](size_t j) { return d->keys[j]; });
                        },
                    .libpar =
                        [d](par_context* context) {
                            return par_sort_by_key(context, view(d->keys), view(d->values), PAR_ASCENDING);
                        }};
    const auto are_pairs_right = [d] {
        return is_stable_order(
            d->inputs.current(), [&](size_t j) { return d->pairs[j].value; },
            [&](size_t j) { return d->pairs[j].key; });
    };
    for (const auto& sorter : std_pair_sorters<T>())
        contest.peers.push_back({sorter.name, [=] { sorter.sort(d->pairs); }, sorter.role, are_pairs_right});
    for (const auto& sorter : column_sorters<T>())
        contest.peers.push_back({sorter.name, [=] { sorter.sort(d->keys, d->values); }, sorter.role});
    return contest;
}

// The peers sort a copy of the keys with their positions, which is faster than comparing through indices.
template <class T>
Contest argsort(size_t size, Pattern pattern) {
    const auto d = std::make_shared<PairData<T>>(size, pattern);
    Contest contest{.make_input = [d](uint64_t seed) { d->inputs.make(seed); },
                    .reset =
                        [d] {
                            d->inputs.next();
                            std::ranges::fill(d->values, std::numeric_limits<T>::max());
                        },
                    .is_right =
                        [d] {
                            const std::span<const T> keys = d->inputs.current();
                            return is_stable_order(
                                keys, [&](size_t j) { return d->values[j]; },
                                [&](size_t j) { return keys[d->values[j]]; });
                        },
                    .libpar =
                        [d](par_context* context) {
                            return par_argsort(context, view(d->inputs.current()), view(d->values),
                                               PAR_ASCENDING);
                        }};
    for (const auto& sorter : std_pair_sorters<T>()) {
        const auto run = [=] {
            d->make_pairs();
            sorter.sort(d->pairs);
            std::ranges::transform(d->pairs, d->values.begin(), &Pair<T>::value);
        };
        contest.peers.push_back({sorter.name, run, sorter.role});
    }
    for (const auto& sorter : column_sorters<T>()) {
        const auto run = [=] {
            d->make_columns();
            sorter.sort(d->keys, d->values);
        };
        contest.peers.push_back({sorter.name, run, sorter.role});
    }
    return contest;
}

}  // namespace

std::vector<Entry> sort_contests() {
    std::vector<Entry> entries;
    const auto add = [&](const std::string& name, Contest (*make)(size_t, Pattern), Pattern last) {
        for (size_t index = 0; index <= static_cast<size_t>(last); ++index) {
            entries.push_back({index == 0 ? name : name + ", " + kPatternNames.at(index),
                               [=](size_t size) { return make(size, static_cast<Pattern>(index)); }});
        }
    };
    add("sort u32", sort_keys<uint32_t>, Pattern::kOutliers);
    add("sort u64", sort_keys<uint64_t>, Pattern::kOutliers);
    add("sort f32", sort_keys<float>, Pattern::kSomeNans);
    add("sort f64", sort_keys<double>, Pattern::kSomeNans);
    add("pairs u32", sort_pairs<uint32_t>, Pattern::kOutliers);
    add("pairs u64", sort_pairs<uint64_t>, Pattern::kOutliers);
    add("argsort u32", argsort<uint32_t>, Pattern::kOutliers);
    add("argsort u64", argsort<uint64_t>, Pattern::kOutliers);
    return entries;
}

}  // namespace bench
