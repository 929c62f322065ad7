#include "rows.h"

#include <algorithm>

namespace bench {
namespace {

using enum Pattern;
using Rows = std::vector<DeviceRow>;

// The targets are speeds over the best peer's.
constexpr double kPrimitive = 0.95;
constexpr double kCatalogue = 0.85;
// libpar adds the floats of a run or segment in a fixed order, which the vendors do not.
constexpr double kOrderedFloats = 0.6;
// Its peer sorts all the keys.
constexpr double kTopK = 5;

// The mean lengths of runs and segments: less than a wavefront's work, and more than a work-group's.
constexpr uint32_t kShort = 32;
constexpr uint32_t kLong = 10'000;
constexpr uint32_t kFewBins = 256;
constexpr uint32_t kManyBins = 4096;

// par_op_destroy ignores a built-in.
Operator sum() { return {const_cast<par_op*>(PAR_SUM), par_op_destroy}; }

// These adapt the calls that have one signature.

LibparCall sort(par_order order) {
    return [=](par_context* c, Job& j) { return par_sort(c, j.out[0], order); };
}

LibparCall fold(decltype(par_reduce)* call, const Operator& op = sum()) {
    return [=](par_context* c, Job& j) { return call(c, j.in[0], j.out[0], op.get(), nullptr); };
}

LibparCall sum_by(decltype(par_segmented_reduce)* call) {
    return [=](par_context* c, Job& j) { return call(c, j.in[0], j.in[1], j.out[0], PAR_SUM, nullptr); };
}

LibparCall unary(decltype(par_copy)* call) {
    return [=](par_context* c, Job& j) { return call(c, j.in[0], j.out[0]); };
}

LibparCall binary(decltype(par_gather)* call) {
    return [=](par_context* c, Job& j) { return call(c, j.in[0], j.in[1], j.out[0]); };
}

LibparCall ordered(decltype(par_merge)* call) {
    return [=](par_context* c, Job& j) { return call(c, j.in[0], j.in[1], j.out[0], PAR_ASCENDING); };
}

LibparCall of_sets(decltype(par_set_union)* call) {
    return
        [=](par_context* c, Job& j) { return call(c, j.in[0], j.in[1], j.out[0], PAR_ASCENDING, &j.count); };
}

LibparCall selection(decltype(par_copy_if)* call, const char* test) {
    return [call, op = parse(test)](par_context* c, Job& j) {
        return call(c, j.in[0], j.in.data(), 1, j.out[0], op.get(), &j.count);
    };
}

template <class Call, class Argument>
par_status ask(Call call, par_context* context, Job& job, Argument argument) {
    int32_t answer = -1;
    const par_status status = call(context, job.in[0], argument, &answer);
    job.count = answer;
    return status;
}

LibparCall question(decltype(par_any_of)* call, const char* test) {
    return [call, op = parse(test)](par_context* c, Job& j) { return ask(call, c, j, op.get()); };
}

LibparCall sum_into_groups(uint32_t flags) {
    return [=](par_context* c, Job& j) {
        return par_scatter_reduce(c, j.in[0], j.in[1], {}, j.out[0], PAR_SUM, flags);
    };
}

Rows sorts(size_t n) {
    const auto of = [n](const char* name, par_type type, par_order order) {
        return DeviceRow{
            name, kPrimitive, {{type, n, {kRandom}}}, {{type, n, Start::kFirstInput}}, sort(order)};
    };
    const Input keys{PAR_U32, n, {kRandom}};
    const Input positions{PAR_U32, n, {kPositions}};
    return {of("sort u32", PAR_U32, PAR_ASCENDING),
            of("sort u32 descending", PAR_U32, PAR_DESCENDING),
            of("sort i32", PAR_I32, PAR_ASCENDING),
            of("sort u64", PAR_U64, PAR_ASCENDING),
            of("sort f32", PAR_F32, PAR_ASCENDING),
            {"sort_by_key",
             kPrimitive,
             {keys, positions},
             {{PAR_U32, n, Start::kFirstInput}, {PAR_U32, n, Start::kLastInput}},
             [](par_context* c, Job& j) { return par_sort_by_key(c, j.out[0], j.out[1], PAR_ASCENDING); }},
            // The peer is given the positions, which libpar must make.
            {"argsort",
             kPrimitive,
             {keys, positions},
             {{PAR_U32, n}},
             [](par_context* c, Job& j) { return par_argsort(c, j.in[0], j.out[0], PAR_ASCENDING); }},
            {"top_k, 100", kTopK, {keys}, {{PAR_U32, 100}}, [](par_context* c, Job& j) {
                 return par_top_k(c, j.in[0], j.out[0], {}, PAR_DESCENDING);
             }}};
}

Rows folds(size_t n) {
    const Input ints{PAR_I32, n, {kSmall}};
    const Input floats{PAR_F32, n, {kSmall}};
    const Input samples{PAR_F32, n, {kRandom}};
    // No test holds for any of these, so no search could end early.
    const Input positions{PAR_I32, n, {kPositions}};
    return {{"inclusive_scan i32", kPrimitive, {ints}, {{PAR_I32, n}}, fold(par_inclusive_scan)},
            {"inclusive_scan f32", kPrimitive, {floats}, {{PAR_F32, n}}, fold(par_inclusive_scan)},
            {"inclusive_scan by an expression",
             kPrimitive,
             {ints},
             {{PAR_I32, n}},
             fold(par_inclusive_scan, parse("(a, b) => b != 0 ? b : a"))},
            {"exclusive_scan i32", kPrimitive, {ints}, {{PAR_I32, n}}, fold(par_exclusive_scan)},
            {"reduce i32", kPrimitive, {ints}, {{PAR_I32, 1}}, fold(par_reduce)},
            {"reduce f32", kPrimitive, {floats}, {{PAR_F32, 1}}, fold(par_reduce)},
            {"transform_reduce, a dot product",
             kPrimitive,
             {floats, {PAR_F32, n, {kSmall, 0, 1}}},
             {{PAR_F32, 1}},
             [op = parse("(x, y) => x * y")](par_context* c, Job& j) {
                 return par_transform_reduce(c, j.size, j.in.data(), 2, j.out[0], op.get(), PAR_SUM, nullptr);
             }},
            {"argmin", kCatalogue, {samples}, {{PAR_I32, 1}}, unary(par_argmin)},
            {"argmax", kCatalogue, {samples}, {{PAR_I32, 1}}, unary(par_argmax)},
            {"minmax", kCatalogue, {samples}, {{PAR_F32, 2}}, unary(par_minmax)},
            {"find_if",
             kCatalogue,
             {positions},
             {},
             [op = parse("(x) => x < 0")](par_context* c, Job& j) {
                 return par_find_if(c, j.in[0], op.get(), &j.count);
             }},
            {"any_of", kCatalogue, {positions}, {}, question(par_any_of, "(x) => x < 0")},
            {"all_of", kCatalogue, {positions}, {}, question(par_all_of, "(x) => x >= 0")},
            {"is_sorted", kCatalogue, {positions}, {}, [](par_context* c, Job& j) {
                 return ask(par_is_sorted, c, j, PAR_ASCENDING);
             }}};
}

Rows transforms(size_t n) {
    const Input ints{PAR_I32, n, {kRandom}};
    const size_t cells = n / kGridColumns * kGridColumns;
    return {
        {"transform, a * x + y",
         kPrimitive,
         {{PAR_F32, n, {kSmall}}, {PAR_F32, n, {kSmall, 0, 1}}},
         {{PAR_F32, n}},
         [op = parse("(x, y) => 2.5f * x + y")](par_context* c, Job& j) {
             return par_transform(c, j.in.data(), 2, j.out[0], op.get());
         }},
        {"transform_shaped, a stencil",
         kPrimitive,
         {{PAR_F32, cells, {kSmall}}},
         {{PAR_F32, cells}},
         [op = parse("(u) => u[i0 - 1, i1] + u[i0 + 1, i1] + u[i0, i1 - 1] + u[i0, i1 + 1] - 4 * u[i0, i1]")](
             par_context* c, Job& j) {
             const std::array<size_t, 2> extents{j.in[0].size / kGridColumns, kGridColumns};
             return par_transform_shaped(c, extents.data(), 2, PAR_LAYOUT_RIGHT, j.in.data(), 1, j.out[0],
                                         op.get());
         }},
        {"adjacent_difference",
         kPrimitive,
         {{PAR_I32, n, {kSmall}}},
         {{PAR_I32, n}},
         [](par_context* c, Job& j) { return par_adjacent_difference(c, j.in[0], j.out[0], nullptr); }},
        {"copy", kPrimitive, {ints}, {{PAR_I32, n}}, unary(par_copy)},
        {"fill",
         kPrimitive,
         {},
         {{PAR_I32, n}},
         [](par_context* c, Job& j) { return par_fill(c, j.out[0], &kFillValue); }},
        {"sequence", kPrimitive, {}, {{PAR_I32, n}}, [](par_context* c, Job& j) {
             return par_sequence(c, j.out[0], nullptr, nullptr);
         }}};
}

Rows moves(size_t n) {
    const Input ints{PAR_I32, n, {kRandom}};
    // No index repeats, since a plain kernel would then keep any of its values.
    const Input permutation{PAR_I32, n, {kPermutation}};
    const Output out{PAR_I32, n};
    const auto into = [n](const char* name, par_type type, size_t groups, uint32_t flags) {
        const Input indices{PAR_I32, n, {kBelow, static_cast<uint32_t>(groups), 1}};
        return DeviceRow{name,
                         kCatalogue,
                         {{type, n, {kSmall}}, indices},
                         {{type, groups, Start::kZeros}},
                         sum_into_groups(flags)};
    };
    return {{"gather",
             kCatalogue,
             {ints, {PAR_I32, n, {kBelow, static_cast<uint32_t>(n), 1}}},
             {out},
             binary(par_gather)},
            {"scatter", kCatalogue, {ints, permutation}, {out}, binary(par_scatter)},
            {"scatter_unique", kCatalogue, {ints, permutation}, {out}, binary(par_scatter_unique)},
            {"scatter_if",
             kCatalogue,
             {ints, permutation, {PAR_I32, n, {kBelow, 2, 1}}},
             {out},
             [](par_context* c, Job& j) { return par_scatter_if(c, j.in[0], j.in[1], j.in[2], j.out[0]); }},
            into("scatter_reduce i32, 256 groups", PAR_I32, kFewBins, 0),
            into("scatter_reduce i32, groups of 8", PAR_I32, n / 8, 0),
            into("scatter_reduce f32, 256 groups", PAR_F32, kFewBins, 0),
            into("scatter_reduce f32, 256 groups in any order", PAR_F32, kFewBins, PAR_ANY_ORDER)};
}

Rows selections(size_t n) {
    const Input ints{PAR_I32, n, {kRandom}};
    const Input runs{PAR_I32, n, {kSegments, 4}};
    const Output out{PAR_I32, n};
    return {{"copy_if", kCatalogue, {ints}, {out}, selection(par_copy_if, "(x) => x > 0")},
            {"remove_if", kCatalogue, {ints}, {out}, selection(par_remove_if, "(x) => x <= 0")},
            {"partition", kCatalogue, {ints}, {out}, selection(par_partition, "(x) => x > 0")},
            {"unique",
             kCatalogue,
             {runs},
             {out},
             [](par_context* c, Job& j) { return par_unique(c, j.in[0], j.out[0], &j.count); }},
            {"unique_by_key", kCatalogue, {runs, ints}, {out, out}, [](par_context* c, Job& j) {
                 return par_unique_by_key(c, j.in[0], j.in[1], j.out[0], j.out[1], &j.count);
             }}};
}

Rows by_key(size_t n) {
    const Input keys{PAR_I32, n, {kSegments, kShort}};
    const Input ints{PAR_I32, n, {kSmall}};
    const Input floats{PAR_F32, n, {kSmall}};
    const Output out{PAR_I32, n};
    const auto reduce = [](par_context* c, Job& j) {
        return par_reduce_by_key(c, j.in[0], j.in[1], j.out[0], j.out[1], PAR_SUM, &j.count);
    };
    return {
        {"reduce_by_key i32", kCatalogue, {keys, ints}, {out, out}, reduce},
        {"reduce_by_key f32", kOrderedFloats, {keys, floats}, {out, {PAR_F32, n}}, reduce},
        {"run_length_encode",
         kCatalogue,
         {keys},
         {out, out},
         [](par_context* c, Job& j) {
             return par_run_length_encode(c, j.in[0], j.out[0], j.out[1], &j.count);
         }},
        {"inclusive_scan_by_key i32", kCatalogue, {keys, ints}, {out}, sum_by(par_inclusive_scan_by_key)},
        {"inclusive_scan_by_key f32",
         kOrderedFloats,
         {keys, floats},
         {{PAR_F32, n}},
         sum_by(par_inclusive_scan_by_key)},
        {"exclusive_scan_by_key i32", kCatalogue, {keys, ints}, {out}, sum_by(par_exclusive_scan_by_key)}};
}

// The vendors give each segment a work-group, which is slow for short ones. So the sums also race their calls
// by key, for which the third input has each element's segment.
Rows by_segment(size_t n, uint32_t length) {
    const size_t segments = std::max<size_t>(1, n / length);
    const Input offsets{PAR_I32, segments + 1, {kOffsets, length, 1}};
    const Input numbers{PAR_I32, n, {kSegments, length, 1}};
    const std::vector<Input> ints{{PAR_I32, n, {kSmall}}, offsets, numbers};
    const std::vector<Input> floats{{PAR_F32, n, {kSmall}}, offsets, numbers};
    const Input samples{PAR_F32, n, {kRandom}};
    const Input keys{PAR_U32, n, {kRandom}};
    const Input positions{PAR_U32, n, {kPositions}};
    const Output sorted{PAR_U32, n, Start::kFirstInput};
    Rows rows{
        {"segmented_reduce i32", kCatalogue, ints, {{PAR_I32, segments}}, sum_by(par_segmented_reduce)},
        {"segmented_reduce f32", kOrderedFloats, floats, {{PAR_F32, segments}}, sum_by(par_segmented_reduce)},
        {"segmented_inclusive_scan i32",
         kCatalogue,
         ints,
         {{PAR_I32, n}},
         sum_by(par_segmented_inclusive_scan)},
        {"segmented_sort", kCatalogue, {keys, offsets}, {sorted}, [](par_context* c, Job& j) {
             return par_segmented_sort(c, j.out[0], j.in[1], PAR_ASCENDING);
         }}};
    // The other calls share their kernels with those, so one length is enough.
    if (length == kShort) {
        rows.insert(rows.end(),
                    {{"segmented_inclusive_scan f32",
                      kOrderedFloats,
                      floats,
                      {{PAR_F32, n}},
                      sum_by(par_segmented_inclusive_scan)},
                     {"segmented_exclusive_scan i32",
                      kCatalogue,
                      ints,
                      {{PAR_I32, n}},
                      sum_by(par_segmented_exclusive_scan)},
                     {"segmented_sort_by_key",
                      kCatalogue,
                      {keys, offsets, positions},
                      {sorted, {PAR_U32, n, Start::kLastInput}},
                      [](par_context* c, Job& j) {
                          return par_segmented_sort_by_key(c, j.out[0], j.out[1], j.in[1], PAR_ASCENDING);
                      }},
                     {"segmented_argsort",
                      kCatalogue,
                      {keys, offsets, positions},
                      {{PAR_U32, n}},
                      [](par_context* c, Job& j) {
                          return par_segmented_argsort(c, j.in[0], j.in[1], j.out[0], PAR_ASCENDING);
                      }},
                     {"segmented_top_k",
                      kCatalogue,
                      {keys, offsets},
                      {{PAR_U32, 4 * segments}},
                      [](par_context* c, Job& j) {
                          return par_segmented_top_k(c, j.in[0], j.in[1], j.out[0], {}, PAR_ASCENDING);
                      }}});
    } else {
        // These have no peer by key, and a work-group for each segment is at its best on long ones.
        rows.insert(rows.end(), {{"segmented_argmin",
                                  kCatalogue,
                                  {samples, offsets},
                                  {{PAR_I32, segments}},
                                  binary(par_segmented_argmin)},
                                 {"segmented_argmax",
                                  kCatalogue,
                                  {samples, offsets},
                                  {{PAR_I32, segments}},
                                  binary(par_segmented_argmax)}});
    }
    for (DeviceRow& row : rows) row.name += ", " + std::to_string(length) + " each";
    return rows;
}

Rows on_sorted_keys(size_t n) {
    const Input a{PAR_I32, n / 2, {kAscending}};
    const Input b{PAR_I32, n - n / 2, {kAscending, 0, 1}};
    const Input needles{PAR_I32, n, {kBelow, static_cast<uint32_t>(2 * n), 1}};
    const Output out{PAR_I32, n};
    return {{"lower_bound", kCatalogue, {a, needles}, {out}, ordered(par_lower_bound)},
            {"upper_bound", kCatalogue, {a, needles}, {out}, ordered(par_upper_bound)},
            {"binary_search", kCatalogue, {a, needles}, {out}, ordered(par_binary_search)},
            {"merge", kCatalogue, {a, b}, {out}, ordered(par_merge)},
            // Each value is its key, since CUB's merge is not stable.
            {"merge_by_key",
             kCatalogue,
             {a, b, a, b},
             {out, out},
             [](par_context* c, Job& j) {
                 return par_merge_by_key(c, j.in[0], j.in[2], j.in[1], j.in[3], j.out[0], j.out[1],
                                         PAR_ASCENDING);
             }},
            {"set_union", kCatalogue, {a, b}, {out}, of_sets(par_set_union)},
            {"set_intersection", kCatalogue, {a, b}, {out}, of_sets(par_set_intersection)},
            {"set_difference", kCatalogue, {a, b}, {out}, of_sets(par_set_difference)},
            {"set_symmetric_difference", kCatalogue, {a, b}, {out}, of_sets(par_set_symmetric_difference)}};
}

// No sample is on the top edge, which the vendors leave out.
Rows histograms(size_t n) {
    const Input samples{PAR_F32, n, {kRandom}};
    const Input weights{PAR_F32, n, {kSmall, 0, 1}};
    const Input edges{PAR_F32, kFewBins + 1, {kEdges}};
    const auto even = [](par_context* c, Job& j) {
        return par_histogram_even(c, j.in[0], kLowestSample, kHighestSample, j.out[0]);
    };
    return {{"histogram_even, 256 bins", kCatalogue, {samples}, {{PAR_U32, kFewBins}}, even},
            {"histogram_even, 4096 bins", kCatalogue, {samples}, {{PAR_U32, kManyBins}}, even},
            {"histogram_edges, 256 bins",
             kCatalogue,
             {samples, edges},
             {{PAR_U32, kFewBins}},
             binary(par_histogram_edges)},
            {"weighted_histogram_even, 256 bins",
             kCatalogue,
             {weights, samples},
             {{PAR_F32, kFewBins}},
             [](par_context* c, Job& j) {
                 return par_weighted_histogram_even(c, j.in[1], j.in[0], kLowestSample, kHighestSample,
                                                    j.out[0]);
             }},
            {"weighted_histogram_edges, 256 bins",
             kCatalogue,
             {weights, samples, edges},
             {{PAR_F32, kFewBins}},
             [](par_context* c, Job& j) {
                 return par_weighted_histogram_edges(c, j.in[1], j.in[0], j.in[2], j.out[0]);
             }}};
}

// Unlike its peer, libpar checks each index.
Rows kernels(size_t n) {
    const auto forall = [](const char* text, bool is_by_segment) {
        return [=, body = parse(text)](par_context* c, Job& j) {
            const size_t size = (is_by_segment ? j.out[0] : j.in[0]).size;
            return par_forall(c, &size, 1, PAR_LAYOUT_RIGHT, j.in.data(), 2, j.out.data(), 1, body.get(),
                              nullptr, 0);
        };
    };
    const size_t segments = std::max<size_t>(1, n / kShort);
    const auto groups = static_cast<uint32_t>(std::max<size_t>(1, n / 8));
    const Input ints{PAR_I32, n, {kSmall}};
    return {
        {"forall loops",
         kCatalogue,
         {ints, {PAR_I32, segments + 1, {kOffsets, kShort, 1}}},
         {{PAR_I32, segments}},
         forall("(x, s, y) => sum = 0; for (k = s[i]; k < s[i + 1]; ++k) sum += x[k]; y[i] = sum;", true)},
        {"forall atomics",
         kCatalogue,
         {ints, {PAR_I32, n, {kBelow, groups, 1}}},
         {{PAR_I32, groups, Start::kZeros}},
         forall("(x, group, y) => atomic_add(y[group], x);", false)}};
}

}  // namespace

Rows rows_of_size(size_t size) {
    Rows all;
    for (const Rows& part : {sorts(size), folds(size), transforms(size), moves(size), selections(size),
                             by_key(size), by_segment(size, kShort), by_segment(size, kLong),
                             on_sorted_keys(size), histograms(size), kernels(size)})
        all.insert(all.end(), part.begin(), part.end());
    return all;
}

}  // namespace bench
