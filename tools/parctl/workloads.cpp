#include "workloads.h"

#include <algorithm>
#include <cmath>

#include "conformance/by_key.h"
#include "conformance/folds.h"
#include "conformance/maps.h"
#include "conformance/moves.h"
#include "conformance/ordered.h"
#include "conformance/pieces.h"
#include "conformance/segments.h"
#include "conformance/selections.h"
#include "conformance/shapes.h"
#include "conformance/sorts.h"
#include "conformance/summaries.h"

namespace parctl {
namespace {

using namespace conformance;

struct Workload {
    const char* name;
    Trial (*make)(size_t size);
};

Column random_keys(par_type type, size_t size) { return generate(type, size, Pattern::kRandomBits, 1); }

Trial sum_trial(FoldCall call, par_type type, size_t size) {
    return fold_trial(call, generate(type, size, Pattern::kSmallIntegers, 1),
                      builtin_combine(PAR_OP_SUM, type), {}, {});
}

Trial axpy_trial(size_t size) {
    const Column x = generate(PAR_F32, size, Pattern::kNormal, 1);
    const Column y = generate(PAR_F32, size, Pattern::kNormal, 2);
    const Column expected =
        tabulate(size, [&](size_t j) { return 2.5F * x.get<float>(j) + y.get<float>(j); });
    return {{{"x", Layout::kPacked, x}, {"y", Layout::kPacked, y}, output("out", Layout::kPacked, expected)},
            [op = parse("(x, y) => 2.5f * x + y")](par_context* context, const std::vector<par_array>& a) {
                return par_transform(context, a.data(), 2, a[2], op.get());
            }};
}

Column normal_floats(size_t size) { return generate(PAR_F32, size, Pattern::kNormal, 1); }

Trial keep_half(SelectCall call, size_t size) {
    return select_trial(call, std::nullopt, {random_keys(PAR_I32, size)}, is_negative(), 0);
}

Column short_runs(size_t size) { return keys_in_runs(PAR_I32, size, Cut::kShort, 1); }
std::vector<size_t> short_segments(size_t size) { return cut_offsets(size, Cut::kShort, 1); }
PieceFold piece_sum(FoldCall call) { return {call, builtin_combine(PAR_OP_SUM, PAR_I32), PAR_I32}; }

Trial sum_runs(FoldCall call, size_t size) {
    const Column values = random_keys(PAR_I32, size);
    return call == FoldCall::kReduce ? reduce_by_key_trial(short_runs(size), values, piece_sum(call), {})
                                     : scan_by_key_trial(short_runs(size), values, piece_sum(call));
}

Trial sum_segments(FoldCall call, size_t size) {
    return segmented_fold_trial(random_keys(PAR_I32, size), short_segments(size), PAR_U32, piece_sum(call));
}

Trial sort_segments(size_t size, const std::optional<Column>& values) {
    return segmented_sort_trial(random_keys(PAR_U32, size), values, short_segments(size), PAR_U32,
                                PAR_ASCENDING);
}

Column sorted_keys(size_t size, uint64_t seed) {
    return sorted(generate(PAR_U32, size, Pattern::kRandomBits, seed), PAR_ASCENDING);
}

Trial search_as_many(Bound bound, size_t size) {
    return search_trial(bound, sorted_keys(size, 2), random_keys(PAR_U32, size), PAR_U32, PAR_ASCENDING);
}

Trial merge_halves(size_t size, const std::optional<Column>& values) {
    return merge_trial(sorted_keys(size / 2, 2), sorted_keys(size - size / 2, 3), values, PAR_ASCENDING);
}

constexpr size_t kTopCount = 100;
constexpr size_t kBins = 256;

// As near a cube as has exactly this many elements.
std::array<size_t, 3> grid_of(size_t size) {
    const auto divisor_up_to = [](size_t number, double most) {
        auto divisor = static_cast<size_t>(std::llround(most));
        while (number % divisor != 0) --divisor;
        return divisor;
    };
    const size_t first = divisor_up_to(size, std::cbrt(size));
    const size_t plane = size / first;
    const size_t second = divisor_up_to(plane, std::sqrt(plane));
    return {first, second, plane / second};
}

constexpr auto kWorkloads = std::to_array<Workload>({
    {"sort_u32",
     [](size_t size) { return sort_trial(random_keys(PAR_U32, size), PAR_ASCENDING, Layout::kPacked); }},
    {"sort_u64",
     [](size_t size) { return sort_trial(random_keys(PAR_U64, size), PAR_ASCENDING, Layout::kPacked); }},
    {"sort_by_key_u32",
     [](size_t size) {
         return sort_by_key_trial(random_keys(PAR_U32, size), random_keys(PAR_U32, size), PAR_ASCENDING,
                                  Layout::kPacked, Layout::kPacked);
     }},
    {"argsort_u32",
     [](size_t size) {
         return argsort_trial(random_keys(PAR_U32, size), PAR_U32, PAR_ASCENDING, Layout::kPacked,
                              Layout::kPacked);
     }},
    {"scan_i32", [](size_t size) { return sum_trial(FoldCall::kInclusiveScan, PAR_I32, size); }},
    {"sum_f32", [](size_t size) { return sum_trial(FoldCall::kReduce, PAR_F32, size); }},
    {"transform_f32", axpy_trial},
    {"gather_u32", [](size_t size) { return gather_trial(random_keys(PAR_U32, size), shuffled_indices(size, 1), PAR_U32); }},
    {"scatter_u32", [](size_t size) { return scatter_trial(random_keys(PAR_U32, size), shuffled_indices(size, 1), PAR_U32, size); }},
    {"scatter_unique_u32", [](size_t size) { return scatter_trial(random_keys(PAR_U32, size), shuffled_indices(size, 1), PAR_U32, size, par_scatter_unique); }},
    {"fill_u32", [](size_t size) { return fill_trial(random_keys(PAR_U32, 1), size); }},
    {"sequence_i32", [](size_t size) { return sequence_trial(PAR_I32, size, {}, {}); }},
    {"copy_if_i32", [](size_t size) { return keep_half(SelectCall::kCopyIf, size); }},
    {"partition_i32", [](size_t size) { return keep_half(SelectCall::kPartition, size); }},
    {"unique_i32", [](size_t size) { return unique_trial(short_runs(size), 0); }},
    {"reduce_by_key_i32", [](size_t size) { return sum_runs(FoldCall::kReduce, size); }},
    {"run_length_encode_i32", [](size_t size) { return run_length_trial(short_runs(size), PAR_U32, {}); }},
    {"inclusive_scan_by_key_i32", [](size_t size) { return sum_runs(FoldCall::kInclusiveScan, size); }},
    {"exclusive_scan_by_key_i32", [](size_t size) { return sum_runs(FoldCall::kExclusiveScan, size); }},
    {"segmented_reduce_i32", [](size_t size) { return sum_segments(FoldCall::kReduce, size); }},
    {"segmented_inclusive_scan_i32", [](size_t size) { return sum_segments(FoldCall::kInclusiveScan, size); }},
    {"segmented_exclusive_scan_i32", [](size_t size) { return sum_segments(FoldCall::kExclusiveScan, size); }},
    {"segmented_sort_u32", [](size_t size) { return sort_segments(size, std::nullopt); }},
    {"segmented_sort_by_key_u32", [](size_t size) { return sort_segments(size, random_keys(PAR_U32, size)); }},
    {"lower_bound_u32", [](size_t size) { return search_as_many(Bound::kLower, size); }},
    {"upper_bound_u32", [](size_t size) { return search_as_many(Bound::kUpper, size); }},
    {"merge_u32", [](size_t size) { return merge_halves(size, std::nullopt); }},
    {"merge_by_key_u32", [](size_t size) { return merge_halves(size, random_keys(PAR_U32, size)); }},
    {"top_k_f32", [](size_t size) { return top_k_trial(normal_floats(size), std::min(size, kTopCount), TopOutputs::kBoth, PAR_U32, PAR_DESCENDING); }},
    {"argmin_f32", [](size_t size) { return arg_extreme_trial(PAR_OP_MIN, normal_floats(size), PAR_U64); }},
    {"argmax_f32", [](size_t size) { return arg_extreme_trial(PAR_OP_MAX, normal_floats(size), PAR_U64); }},
    {"minmax_f32", [](size_t size) { return minmax_trial(normal_floats(size)); }},
    {"histogram_even_f32", [](size_t size) { return even_histogram_trial(normal_floats(size), -2000, 2000, kBins, PAR_U32); }},
    {"histogram_edges_f32", [](size_t size) { return edges_histogram_trial(normal_floats(size), sorted(normal_floats(kBins + 1), PAR_ASCENDING), PAR_U32); }},
    {"transform_shaped_f32", [](size_t size) { return stencil_trial(grid_of(size), PAR_LAYOUT_RIGHT); }},
});

}  // namespace

std::vector<std::string> workload_names() {
    std::vector<std::string> names(kWorkloads.size());
    std::ranges::transform(kWorkloads, names.begin(), &Workload::name);
    return names;
}

Trial make_workload(const std::string& name, size_t size) {
    return std::ranges::find(kWorkloads, name, &Workload::name)->make(size);
}

}  // namespace parctl
