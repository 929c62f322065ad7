// Each family's tuned kernels are chosen here, by recognising their case.
#include "host/run.h"

#include "host/eval/program.h"
#include "host/eval/transform.h"
#include "host/fold/fold.h"
#include "host/move/copy.h"
#include "host/move/move.h"
#include "host/runtime/callbacks.h"
#include "host/runtime/scratch_array.h"
#include "host/scatter/scatter.h"
#include "host/search/search.h"
#include "host/segments/segmented.h"
#include "host/select/compaction.h"
#include "host/sort/sort.h"
#include "process/float_mode.h"
#include "request/accumulator.h"

namespace libpar::host {
namespace {

void run(const Host& host, const Map& map) {
    if (map.indices) return gather(host, map);
    if (map.constant != nullptr) return fill(host, map);
    if (map.is_sequence) return sequence(host, map);
    if (map.is_copy()) return copy(host, map.in.array(), map.out.array());
    transform(host, map);
}

void run(const Host& host, const Fold& fold);

// It is out of line so that other folds do not pay for its stack frame.
[[gnu::noinline]] void fold_and_convert(const Host& host, const Fold& fold) {
    const ScratchArray totals(host, fold.out.size, fold.in.type());
    ConvertingFold steps(fold, totals.array());
    run(host, steps.into_totals());
    if (fold.out.size != 0) transform(host, steps.into_output());
}

void run(const Host& host, const Fold& fold) {
    if (fold.converts_results) return fold_and_convert(host, fold);
    if (fold.results == PAR_FOLD_POSITION) return find_extreme(host, fold);
    if (fold.results == PAR_FOLD_MIN_AND_MAX) return min_and_max(host, fold);
    if (fold.results == PAR_FOLD_LENGTHS) return run_length_encode(host, fold);
    if (!fold.column_builtins.empty() && fold.size() != 0) return reduce_columns(host, fold);
    if (fold.keys) return fold_by_key(host, fold);
    if (fold.offsets) return segmented_fold(host, fold);
    fold.is_scan() ? scan(host, fold) : reduce(host, fold);
}

void run(const Host& host, const Sort& sort) {
    if (sort.offsets) return segmented_sort(host, sort);
    sort.is_plain() ? key_sort(host, sort) : top_k(host, sort);
}

void run(const Host& host, const Select& select) {
    if (select.keeps_rejects) return partition(host, select);
    *select.count = compact(host, compaction_of(select));
}

void run(const Host& host, const Scatter& request) {
    request.indices ? scatter(host, request) : histogram(host, request);
}

void run(const Host& host, const Group& request) { group(host, request); }
void run(const Host& host, const Search& request) { search(host, request); }
void run(const Host& host, const Merge& request) {
    request.count != nullptr ? set_operation(host, request) : merge(host, request);
}
void run(const Host& host, const Forall& request) { forall(host, request); }
void run(const Host& host, const ComparisonSort& sort) { comparison_sort(host, sort); }

void run(const Host& host, const ParallelFor& loop) {
    const size_t grain =
        loop.grain != 0 ? loop.grain : divide_up(loop.size(), host.threads * kRangesPerThread);
    Team(host, host.threads)
        .in_order()
        .for_each_piece(loop.size(), grain, [&](Span range, uint32_t /*worker*/) {
            call_back("the loop's body", [&] { return loop.body(loop.user, range.first, range.count); });
        });
}

double cost_of(const Operation& operation, size_t size) {
    if (operation.code == nullptr || operation.is_conversion) return 0;
    return static_cast<double>(size) * static_cast<double>(program_of(*operation.code).cost);
}

double cost_of(const Sort& sort) {
    // These are from one thread of a Zen 3 core, rounded.
    constexpr size_t kCostOfElement = 60;
    constexpr size_t kCostOfByte = 7;
    const size_t key_size = size_of(sort.unsorted().type);
    const size_t other_size = size_of(sort.values.type()) + size_of(sort.indices.type());
    const bool is_counting_sort = key_size <= 2 && other_size == 0;
    if (is_counting_sort || !sort.is_plain()) return 0;
    return static_cast<double>(sort.size()) *
           static_cast<double>(kCostOfElement + kCostOfByte * (key_size + other_size));
}

}  // namespace

void run(const Host& host, const Request& request) {
    const StandardFloatMode mode;
    request.visit([&](const auto& family) {
        if (family.size() != 0 || !request.has_no_effect()) run(host, family);
    });
}

double compute_cost(const Request& request) {
    if (const auto* sort = std::get_if<Sort>(&request.family)) return cost_of(*sort);
    if (const auto* map = std::get_if<Map>(&request.family); map != nullptr && !map->is_sequence)
        return cost_of(map->in.map, map->size());
    if (const auto* kernel = std::get_if<Forall>(&request.family))
        return cost_of(kernel->in.map, kernel->size());
    const auto* fold = std::get_if<Fold>(&request.family);
    if (fold == nullptr || !fold->is_plain()) return 0;
    return cost_of(fold->in.map, fold->size()) + cost_of(fold->combine, fold->size());
}

}  // namespace libpar::host
