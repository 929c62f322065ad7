#include <algorithm>
#include <cmath>
#include <limits>

#include "conformance/check_list.h"
#include "conformance/maps.h"
#include "conformance/reference.h"
#include "conformance/summaries.h"

namespace conformance {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

// 0 stands for more bins than elements.
constexpr auto kBinCounts = std::to_array<size_t>({1, 2, 7, 100, 256, 1000, 0});

size_t bins_for(size_t bins, size_t size) { return bins != 0 ? bins : size + 3; }
std::string describe_bins(size_t bins, par_type count_type) {
    return ", " + (bins != 0 ? std::to_string(bins) : "many") + " " + type_name(count_type) + " bins";
}

// Edges and their neighbours, where any other formula picks another bin, among numbers of all kinds.
Column near_even_edges(par_type type, size_t size, double low, double high, size_t bins, uint64_t seed) {
    Random random(seed);
    const Column others = converted(generate(type, size, Pattern::kEdgeValues, seed), PAR_F64);
    const auto number = [&](size_t j) {
        if (random.one_in(10)) return others.get<double>(j);
        if (random.one_in(3)) return low + (high - low) * (1.2 * random.unit() - 0.1);
        const size_t k = random.below(bins + 1);
        const double edge =
            k == bins ? high : low + (high - low) * static_cast<double>(k) / static_cast<double>(bins);
        return std::nextafter(edge, random.pick(std::array{-kInf, edge, kInf}));
    };
    return converted(tabulate(size, number), type);
}

void add_even_histograms(CheckList& list) {
    struct Range {
        par_type type;
        double low;
        double high;
    };
    Deck<Range> ranges(list.random, {{PAR_U8, 0, 256},
                                     {PAR_U8, 10.5, 200},
                                     {PAR_I8, -1000, 1000},
                                     {PAR_U16, 3, 5.25},
                                     {PAR_I32, -700, 700},
                                     {PAR_I64, 1.7e18, 1.7e18 + 1024},
                                     {PAR_U64, -64, 1e12},
                                     {PAR_F32, 1e6, 1e6 + 1},
                                     {PAR_I32, INT32_MIN, INT32_MAX},
                                     {PAR_F32, 0, 1},
                                     {PAR_F32, -0.3, 1e6},
                                     {PAR_F64, 0.1, 0.7},
                                     {PAR_F64, -1e300, 1e300}});
    Deck<size_t> bin_counts(list.random, kBinCounts);
    Deck<par_type> count_types(list.random, kIndexTypes);
    for (const size_t check_size : swept_sizes(2)) {
        const Range range = ranges.draw();
        const size_t bins = bin_counts.draw();
        const par_type count_type = count_types.draw();
        list.add("par_histogram_even of " + type_name(range.type) + " over " +
                     format_column(Column::of<double>({range.low, range.high})) +
                     describe_bins(bins, count_type),
                 check_size, [=](size_t size, uint64_t seed) {
                     const size_t count = bins_for(bins, size);
                     return even_histogram_trial(
                         near_even_edges(range.type, size, range.low, range.high, count, seed), range.low,
                         range.high, count, count_type);
                 });
    }
    // Threads that share a counter lose counts, and a narrow private one wraps.
    list.add("par_histogram_even of equal u8", 1'000'003, CheckList::kPacked, [](size_t size, uint64_t seed) {
        return even_histogram_trial(generate(PAR_U8, size, Pattern::kAllEqual, seed), 0, 256, 256, PAR_U32);
    });
}

// Some edges may be equal, and many elements are edges.
Trial random_edges_trial(par_type type, Pattern pattern, size_t size, size_t bins, par_type count_type,
                         uint64_t seed) {
    Column edges = generate(type, bins + 1, pattern, seed);
    with_type(type, [&]<class T>(T) {
        for (size_t k = 0; k < edges.size; ++k) {
            if (std::isnan(edges.get<T>(k))) edges.set(k, T{0});
        }
    });
    edges = sorted(edges, PAR_ASCENDING);
    Column in = generate(type, size, pattern, ~seed);
    Random random(seed);
    for (size_t j = 0; j < size; j += 3)
        std::memcpy(in.at(j), edges.at(random.below(edges.size)), in.element_size);
    return edges_histogram_trial(in, edges, count_type);
}

void add_edges_histograms(CheckList& list) {
    Deck<par_type> types(list.random, kNumberTypes);
    Deck<Pattern> patterns(list.random,
                           {Pattern::kRandomBits, Pattern::kRareEdgeValues, Pattern::kEdgeValues});
    Deck<size_t> bin_counts(list.random, kBinCounts);
    Deck<par_type> count_types(list.random, kIndexTypes);
    const auto add = [&](par_type type, Pattern pattern, size_t bins, size_t check_size) {
        const par_type count_type = count_types.draw();
        list.add("par_histogram_edges of " + type_name(type) + " (" + name_of(pattern) + ")" +
                     describe_bins(bins, count_type),
                 check_size, [=](size_t size, uint64_t seed) {
                     return random_edges_trial(type, pattern, size, bins_for(bins, size), count_type, seed);
                 });
    };
    for (const size_t size : swept_sizes(1)) add(types.draw(), patterns.draw(), bin_counts.draw(), size);
    for (const par_type type : {PAR_F32, PAR_F64}) {
        for (const size_t bins : {7, 100}) add(type, Pattern::kEdgeValues, bins, 3000);
    }
}

void add_bad_edges(CheckList& list) {
    Deck<size_t> sizes(list.random, {0, 70, 3000, 100'003});
    for (const Column& edges :
         {Column::of<float>({NAN, 1, 2}), Column::of<float>({0, -NAN, 2}), Column::of<double>({0, 1, kNan}),
          Column::of<double>({kNan, kNan}), Column::of<float>({0, 2, 1, 3}), Column::of<int32_t>({1, -1}),
          Column::of<uint8_t>({0, 200, 100}), Column::of<uint64_t>({0, UINT64_MAX, UINT64_MAX - 1})}) {
        list.add("par_histogram_edges with the " + type_name(edges.type) + " edges " + format_column(edges),
                 sizes.draw(), [=](size_t size, uint64_t seed) {
                     Trial trial = random_edges_trial(edges.type, Pattern::kSmallIntegers, size,
                                                      edges.size - 1, PAR_I32, seed);
                     trial.arguments[1].before = edges;
                     return with_unspecified_outputs(std::move(trial), PAR_ERROR_INDEX);
                 });
    }
}

}  // namespace

Trial even_histogram_trial(const Column& in, double low, double high, size_t bins, par_type count_type) {
    std::vector<size_t> counts(bins);
    with_type(in.type, [&]<class T>(T) {
        std::vector<T> edges;
        for (size_t k = 0; k < bins && is_float(in.type); ++k)
            edges.push_back(
                static_cast<T>(static_cast<double>(k) * ((high - low) / static_cast<double>(bins)) + low));
        for (size_t j = 0; j < in.size; ++j) {
            const T x = in.get<T>(j);
            if constexpr (std::is_floating_point_v<T>) {
                if (x >= edges[0] && x <= static_cast<T>(high))
                    ++counts[std::ranges::upper_bound(edges, x) - edges.begin() - 1];
            } else if (const long double wide = x; wide >= low && wide <= high) {
                // This is exact while the product fits in 63 bits.
                ++counts[std::min(bins - 1, static_cast<size_t>((wide - low) * bins /
                                                                (static_cast<long double>(high) - low)))];
            }
        }
    });
    return {{packed_input("in", in), output("counts", Layout::kPacked, index_column(counts, count_type))},
            [=](par_context* context, const Arrays& a) {
                return par_histogram_even(context, a[0], low, high, a[1]);
            }};
}

Trial edges_histogram_trial(const Column& in, const Column& edges, par_type count_type) {
    std::vector<size_t> counts(edges.size - 1);
    with_type(in.type, [&]<class T>(T) {
        std::vector<T> lower_edges(counts.size());
        for (size_t k = 0; k < counts.size(); ++k) lower_edges[k] = edges.get<T>(k);
        for (size_t j = 0; j < in.size; ++j) {
            const T x = in.get<T>(j);
            if (x >= lower_edges[0] && x <= edges.get<T>(counts.size()))
                ++counts[std::upper_bound(lower_edges.begin(), lower_edges.end(), x) - lower_edges.begin() -
                         1];
        }
    });
    return {
        {packed_input("in", in), packed_input("edges", edges),
         output("counts", Layout::kPacked, index_column(counts, count_type))},
        [](par_context* context, const Arrays& a) { return par_histogram_edges(context, a[0], a[1], a[2]); }};
}

void add_histogram_checks(CheckList& list) {
    add_even_histograms(list);
    add_edges_histograms(list);
    add_bad_edges(list);
}

}  // namespace conformance
