#include "catalogue_calls.h"

using conformance::require_ok;

namespace tests {
namespace {

constexpr size_t kShortSegment = 32;

uint32_t scrambled(size_t j) {
    return static_cast<uint32_t>(((j + 1) * 0x9e3779b97f4a7c15 ^ j >> 3) * 0xbf58476d1ce4e5b9 >> 32);
}

par_array first(par_array array, size_t size) { return par_slice(array, 0, size); }

}  // namespace

template <class T>
par_array CatalogueCalls::holding(const std::vector<T>& values) {
    par_array& array = owned_.emplace_back();
    require_ok(par_alloc(context_, values.size(), view(values).type, &array));
    require_ok(par_copy(context_, view(values), array));
    return array;
}

template <class Element>
par_array CatalogueCalls::made_of(size_t size, const Element& element) {
    std::vector<decltype(element(0))> values(size);
    for (size_t j = 0; j < size; ++j) values[j] = element(j);
    return holding(values);
}

CatalogueCalls::CatalogueCalls(par_context* context, size_t size)
    : context_(context),
      size_(size),
      ints_(made_of(size, [](size_t j) { return static_cast<int32_t>(scrambled(j)); })),
      floats_(made_of(size, [](size_t j) { return static_cast<float>(scrambled(~j)) * 0x1p-30F - 1; })),
      // The runs are short, but for one that crosses many tiles.
      keys_(made_of(
          size,
          [&](size_t j) { return static_cast<int32_t>(j > size / 7 && j < size / 2 ? 0 : j / 13 + 1); })),
      short_offsets_(made_of(size / kShortSegment + 1,
                             [&](size_t j) {
                                 return static_cast<uint32_t>(
                                     std::min(j * kShortSegment + scrambled(j) % kShortSegment, size));
                             })),
      int_out_(holding(std::vector<int32_t>(size))),
      float_out_(holding(std::vector<float>(size))),
      keys_out_(holding(std::vector<int32_t>(size))) {
    add_passes();
    add_folds_by_key();
    add_folds_by_segment();
    add_ordered_calls();
    add_scatters();
}

CatalogueCalls::~CatalogueCalls() {
    for (const par_array& array : owned_) par_free(context_, array);
}

void CatalogueCalls::zero_results() {
    const uint64_t zero = 0;
    for (const par_array& out : {int_out_, float_out_, keys_out_, count_array_})
        require_ok(par_fill(context_, out, &zero));
}

void CatalogueCalls::keep_counts_beside_arrays() { count_array_ = holding(std::vector<uint64_t>(1)); }

std::vector<std::byte> CatalogueCalls::results() const {
    std::vector<std::byte> bytes(sizeof(size_t) + 3 * size_ * sizeof(float));
    require_ok(par_copy(context_, count_array_, par_host_array(bytes.data(), 1, PAR_U64)));
    for (size_t k = 0; const par_array& out : {int_out_, float_out_, keys_out_})
        require_ok(
            par_copy(context_, out,
                     par_host_array(&bytes[sizeof(size_t) + k++ * size_ * sizeof(float)], size_, out.type)));
    return bytes;
}

const par_op* CatalogueCalls::op(const char* text) {
    return operators_.emplace_back(conformance::parse(text)).get();
}

void CatalogueCalls::add(const std::string& name, size_t bytes_each, size_t bytes_per_result,
                         std::function<par_status()> run) {
    calls[name] = {std::move(run), [=, this] { return size_ * bytes_each + host_count_ * bytes_per_result; }};
}

void CatalogueCalls::add_passes() {
    const par_array both = views_.zip({ints_, floats_});
    const par_array both_out = views_.zip({int_out_, float_out_});
    const par_array squares = views_.map({floats_}, op("(x) => x * x"));
    const par_array moments = views_.map({floats_}, op("(x) => (x, x * x)"));
    const par_array two_floats = views_.zip({first(float_out_, 1), par_slice(float_out_, 1, 1)});
    const par_op* const mix = op("(n, x) => (n + i32(x), x * 3)");
    const par_op* const inexact = op("(a, b) => a + b + 0.5f");
    const par_op* const is_negative = op("(n) => n < 0");
    add("transform", 16, 0, [=, this] { return par_transform(context_, &both, 1, both_out, mix); });
    add("reduce", 4, 0,
        [=, this] { return par_reduce(context_, squares, first(float_out_, 1), PAR_SUM, nullptr); });
    add("reduce of tuples", 4, 0,
        [=, this] { return par_reduce(context_, moments, two_floats, PAR_SUM, nullptr); });
    add("argmin", 4, 0, [this] { return par_argmin(context_, floats_, first(int_out_, 1)); });
    add("minmax", 4, 0, [this] { return par_minmax(context_, floats_, first(float_out_, 2)); });
    add("scan", 8, 0,
        [=, this] { return par_inclusive_scan(context_, squares, float_out_, PAR_SUM, nullptr); });
    add("scan by an expression", 8, 0,
        [=, this] { return par_inclusive_scan(context_, floats_, float_out_, inexact, nullptr); });
    add("copy_if", 4, 4,
        [=, this] { return par_copy_if(context_, ints_, &ints_, 1, int_out_, is_negative, count()); });
    add("copy_if of tuples", 8, 8,
        [=, this] { return par_copy_if(context_, both, &ints_, 1, both_out, is_negative, count()); });
    add("partition", 8, 0,
        [=, this] { return par_partition(context_, ints_, &ints_, 1, int_out_, is_negative, count()); });
    add("unique", 4, 4, [this] { return par_unique(context_, keys_, int_out_, count()); });
}

void CatalogueCalls::add_folds_by_key() {
    add("run lengths", 4, 8,
        [this] { return par_run_length_encode(context_, keys_, keys_out_, int_out_, count()); });
    const par_array odd = views_.map({ints_}, op("(n) => n | 1"));
    add("reduce by key of a view", 8, 8,
        [=, this] { return par_reduce_by_key(context_, keys_, odd, keys_out_, int_out_, PAR_SUM, count()); });
    for (const auto& [kind, in, out] :
         {std::tuple("integer ", ints_, int_out_), std::tuple("float ", floats_, float_out_)}) {
        add(kind + std::string("reduce by key"), 8, 8,
            [=, this] { return par_reduce_by_key(context_, keys_, in, keys_out_, out, PAR_SUM, count()); });
        add(kind + std::string("scan by key"), 12, 0,
            [=, this] { return par_exclusive_scan_by_key(context_, keys_, in, out, PAR_SUM, nullptr); });
    }
}

void CatalogueCalls::add_folds_by_segment() {
    // Many segments are empty, and two are nearly all the elements.
    const par_array uneven = made_of(1001, [this](size_t j) {
        return static_cast<int64_t>(j < 500 ? j / 2 : j < 1000 ? size_ / 3 + j / 7 : size_);
    });
    const par_op* const inexact = op("(a, b) => a + b + 0.5f");
    for (const auto& [kind, offsets] : {std::pair("short", short_offsets_), std::pair("uneven", uneven)}) {
        const std::string of = std::string(" of ") + kind + " segments";
        add("reduce" + of, 4, 0, [=, this] {
            return par_segmented_reduce(context_, floats_, offsets, first(float_out_, offsets.size - 1),
                                        PAR_SUM, nullptr);
        });
        add("scan" + of, 8, 0, [=, this] {
            return par_segmented_inclusive_scan(context_, floats_, offsets, float_out_, PAR_SUM, nullptr);
        });
        add("scan by an expression" + of, 8, 0, [=, this] {
            return par_segmented_inclusive_scan(context_, floats_, offsets, float_out_, inexact, nullptr);
        });
    }
}

void CatalogueCalls::add_ordered_calls() {
    const par_array a =
        made_of(size_ / 3, [](size_t j) { return static_cast<int32_t>(4 * j + scrambled(j) % 4); });
    const par_array b = made_of(size_ - a.size, [](size_t j) { return static_cast<int32_t>(2 * j); });
    add("merge", 8, 0, [=, this] { return par_merge(context_, a, b, int_out_, PAR_ASCENDING); });
    add("set union", 4, 4,
        [=, this] { return par_set_union(context_, a, b, int_out_, PAR_ASCENDING, count()); });
    // Runs of both cross many tiles, and differ in length.
    const par_array few =
        made_of(size_ / 3, [this](size_t j) { return static_cast<int32_t>(j < size_ / 9 ? 7 : j / 5); });
    const par_array many = made_of(
        size_ - few.size, [this](size_t j) { return static_cast<int32_t>(j < size_ / 7 ? 7 : j / 3); });
    add("set intersection", 4, 4,
        [=, this] { return par_set_intersection(context_, few, many, int_out_, PAR_ASCENDING, count()); });
    add("set difference", 4, 4,
        [=, this] { return par_set_difference(context_, many, few, int_out_, PAR_ASCENDING, count()); });
    add("symmetric difference", 4, 4, [=, this] {
        return par_set_symmetric_difference(context_, few, many, int_out_, PAR_ASCENDING, count());
    });
    add("search", 8, 0, [=, this] { return par_lower_bound(context_, b, keys_, int_out_, PAR_ASCENDING); });
    add("top 100", 4, 0, [this] {
        return par_top_k(context_, ints_, first(keys_out_, 100), first(int_out_, 100), PAR_DESCENDING);
    });
    add("top 100 of equal keys", 4, 0, [this] {
        return par_top_k(context_, keys_, first(keys_out_, 100), first(int_out_, 100), PAR_ASCENDING);
    });
    add("sort of short segments", 16, 0, [this] {
        return par_segmented_sort_by_key(context_, float_out_, int_out_, short_offsets_, PAR_ASCENDING);
    });
}

void CatalogueCalls::add_scatters() {
    const par_array edges = made_of(257, [](size_t j) { return static_cast<float>(j * j) / 20'000 - 1; });
    const par_array groups = views_.map({ints_}, op("(n) => u32(n) % 6"));
    const par_array places =
        made_of(size_, [this](size_t j) { return static_cast<uint32_t>(scrambled(j) % size_); });
    const par_array sums = views_.zip({first(int_out_, 6), first(float_out_, 6)});
    const par_array both = views_.zip({ints_, floats_});
    add("histogram by edges", 4, 0,
        [=, this] { return par_histogram_edges(context_, floats_, edges, first(int_out_, 256)); });
    add("histogram of 4,096 bins", 4, 0,
        [this] { return par_histogram_even(context_, floats_, -1, 3, first(int_out_, 4096)); });
    add("group-by", 4, 0, [=, this] {
        return par_scatter_reduce(context_, ints_, groups, {}, first(int_out_, 6), PAR_MAX, 0);
    });
    add("group-by with a float sum", 8, 0,
        [=, this] { return par_scatter_reduce(context_, both, groups, {}, sums, PAR_SUM, 0); });
    const auto kernel = [this](const char* text, const std::vector<par_reduction>& reductions) {
        return [=, this, body = op(text)] {
            return par_forall(context_, &size_, 1, PAR_LAYOUT_RIGHT, &floats_, 1, &keys_out_, 1, body,
                              reductions.data(), reductions.size());
        };
    };
    add("forall", 8, 0, kernel("(x, y) => n = 0; for (k = 0; k < i32(x * 4); ++k) n++; y[i] = n;", {}));
    add("forall with totals", 8, 0,
        kernel("(x, y) => y[i] = x * 99; (x, x > 0)",
               {{PAR_SUM, first(float_out_, 1), {}}, {PAR_SUM, first(int_out_, 1), {}}}));
    add("scatter", 12, 0, [=, this] { return par_scatter(context_, ints_, places, int_out_); });
}

}  // namespace tests
