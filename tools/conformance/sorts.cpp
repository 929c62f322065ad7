#include "conformance/sorts.h"

#include "conformance/checks.h"
#include "conformance/patterns.h"
#include "conformance/reference.h"
#include "conformance/sizes.h"
#include "par/cpp/detail/merge_sort.hpp"

namespace conformance {
namespace {

struct SortCase {
    par_type type;
    size_t size;
    Pattern pattern;
    par_order order;
    Layout key_layout;
    Layout value_layout;
    uint64_t seed;

    Column keys(size_t count) const { return generate(type, count, pattern, seed); }

    std::string describe(const std::string& call) const {
        return call + (order == PAR_ASCENDING ? ", ascending, " : ", descending, ") + name_of(key_layout) +
               " " + type_name(type) + " keys (" + name_of(pattern) + ")";
    }
};

// Every type meets every pattern below and above the partitioning threshold, and every threshold.
// What else varies is drawn at random. `value_size` is 0 or that of the values at the largest sizes.
std::vector<SortCase> sort_cases(size_t value_size) {
    Random random(value_size);
    std::vector<SortCase> cases;
    const auto add = [&](par_type type, size_t size, Pattern pattern) {
        const auto layout = [&] { return random.one_in(2) ? Layout::kPacked : random.pick(kLayouts); };
        cases.push_back({type, size, pattern, random.one_in(2) ? PAR_ASCENDING : PAR_DESCENDING, layout(),
                         layout(), random.next()});
    };
    for (const par_type type : kNumberTypes) {
        for (size_t pattern = 0; pattern <= static_cast<size_t>(Pattern::kRareEdgeValues); ++pattern) {
            for (const size_t size : {size_t{50}, size_t{5000}, 3 * tuning::kSortElementsPerThread + 7})
                add(type, size, static_cast<Pattern>(pattern));
        }
        const size_t countable =
            par_type_size(type) <= 2 ? tuning::kCountingSortElementsPerKey << (8 * par_type_size(type)) : 0;
        for (const size_t size : sizes_around({17, tuning::kFewestBinnedWords64, tuning::kFewestBinnedWords32,
                                               tuning::kLargestUnpartitionedSort,
                                               2 * tuning::kSortElementsPerThread, countable})) {
            add(type, size, Pattern::kRandomBits);
        }
        // Buckets that are too large for a leaf, on one thread and on all.
        for (const Pattern pattern : {Pattern::kMostlyOneKey, Pattern::kClusters})
            add(type, 6 * tuning::kLargestLeaf, pattern);
    }
    for (const par_type type : {PAR_U16, PAR_I32, PAR_F64}) {
        const size_t buffered = tuning::kUncachedSortBytes / (par_type_size(type) + value_size) + 1;
        for (const size_t size : {buffered - 2, buffered}) add(type, size, Pattern::kRareEdgeValues);
        add(type, 2 * buffered, Pattern::kPowersOfTwo);
    }
    // Each key is a bucket of just over or under a leaf's limit.
    for (const size_t size : {2 * tuning::kLargestLeaf - 2000, 2 * tuning::kLargestLeaf + 2000})
        add(PAR_U64, size, Pattern::kZerosAndOnes);
    return cases;
}

int32_t first_byte_is_less(void* /*user*/, const void* a, const void* b) {
    return *static_cast<const uint8_t*>(a) < *static_cast<const uint8_t*>(b) ? 1 : 0;
}

Trial comparison_sort_trial(par_type type, size_t size, Pattern pattern, Layout layout) {
    const Column keys = generate(PAR_U8, size, pattern, size);
    Column records = generate(type, size, Pattern::kRandomBits, size);
    for (size_t j = 0; j < size; ++j) records.set(j, keys.get<uint8_t>(j));
    return {{{"records", layout, records, permuted(records, stable_order(keys, PAR_ASCENDING))}},
            [](par_context* context, const Arrays& a) {
                return par_sort_by_comparison(context, a[0], first_byte_is_less, nullptr);
            },
            true};
}

}  // namespace

Trial sort_trial(const Column& keys, par_order order, Layout layout) {
    return {{{"keys", layout, keys, permuted(keys, stable_order(keys, order))}},
            [=](par_context* context, const Arrays& a) { return par_sort(context, a[0], order); }};
}

Trial sort_by_key_trial(const Column& keys, const Column& values, par_order order, Layout key_layout,
                        Layout value_layout) {
    const std::vector<size_t> positions = stable_order(keys, order);
    return {
        {{"keys", key_layout, keys, permuted(keys, positions)},
         {"values", value_layout, values, permuted(values, positions)}},
        [=](par_context* context, const Arrays& a) { return par_sort_by_key(context, a[0], a[1], order); }};
}

Trial argsort_trial(const Column& keys, par_type index_type, par_order order, Layout key_layout,
                    Layout index_layout) {
    return {{{"keys", key_layout, keys},
             output("indices", index_layout, converted(Column::of(stable_order(keys, order)), index_type))},
            [=](par_context* context, const Arrays& a) { return par_argsort(context, a[0], a[1], order); }};
}

std::vector<Check> sort_checks() {
    std::vector<SortCase> cases = sort_cases(0);
    cases.push_back({PAR_U32, tuning::kMostBuckets * tuning::kBucketElements + 1, Pattern::kRandomBits,
                     PAR_ASCENDING, Layout::kPacked, Layout::kPacked, 1});
    std::vector<Check> checks;
    checks.reserve(cases.size());
    for (const SortCase& c : cases) {
        checks.push_back({c.describe("par_sort"), c.size,
                          [c](size_t size) { return sort_trial(c.keys(size), c.order, c.key_layout); }});
    }
    return checks;
}

std::vector<Check> sort_by_key_checks() {
    constexpr auto kValueTypes =
        std::to_array<par_type>({PAR_U8, PAR_I16, PAR_F32, PAR_U32, PAR_F64, PAR_RECORD(3), PAR_RECORD(8),
                                 PAR_RECORD(16), PAR_RECORD(40)});
    std::vector<Check> checks;
    const auto add = [&](const SortCase& c, par_type value_type) {
        checks.push_back({c.describe("par_sort_by_key") + ", " + name_of(c.value_layout) + " " +
                              type_name(value_type) + " values",
                          c.size, [=](size_t size) {
                              const Column values = generate(value_type, size, Pattern::kRandomBits, ~c.seed);
                              return sort_by_key_trial(c.keys(size), values, c.order, c.key_layout,
                                                       c.value_layout);
                          }});
    };
    for (const SortCase& c : sort_cases(sizeof(uint32_t)))
        add(c, c.size > tuning::kLargestLeaf ? par_type{PAR_U32} : Random(c.seed).pick(kValueTypes));
    for (const par_type value_type : kValueTypes) {
        const size_t buffered =
            tuning::kUncachedSortBytes / (sizeof(uint64_t) + par_type_size(value_type)) + 1;
        for (const Layout layout : {Layout::kPacked, Layout::kOffset})
            add({PAR_I64, buffered, Pattern::kZipf, PAR_ASCENDING, layout, layout, 1}, value_type);
    }
    add({PAR_F32, 300, Pattern::kEdgeValues, PAR_DESCENDING, Layout::kPacked, Layout::kStrided, 1},
        PAR_RECORD(70000));
    return checks;
}

std::vector<Check> argsort_checks() {
    std::vector<Check> checks;
    for (const SortCase& c : sort_cases(sizeof(uint64_t))) {
        const bool is_large = c.size > tuning::kLargestLeaf && c.pattern == Pattern::kRareEdgeValues;
        const par_type index_type =
            is_large ? PAR_I64 : Random(c.seed).pick(std::array{PAR_I32, PAR_U32, PAR_I64, PAR_U64});
        checks.push_back({c.describe("par_argsort") + ", " + name_of(c.value_layout) + " " +
                              type_name(index_type) + " indices",
                          c.size, [=](size_t size) {
                              return argsort_trial(c.keys(size), index_type, c.order, c.key_layout,
                                                   c.value_layout);
                          }});
    }
    return checks;
}

std::vector<Check> comparison_sort_checks() {
    std::vector<Check> checks;
    Random random(1);
    constexpr size_t kThread = par::detail::Tiling::kElementsPerThread;
    for (const par_type type : std::to_array<par_type>(
             {PAR_U8, PAR_I16, PAR_U32, PAR_RECORD(8), PAR_RECORD(16), PAR_RECORD(3), PAR_RECORD(100)})) {
        for (const size_t size :
             sizes_around({par::detail::Tiling::kInsertionRun, 2 * par::detail::Tiling::kInsertionRun, 100,
                           2 * kThread, 3 * kThread, 16 * kThread})) {
            const Pattern pattern = random.pick(std::array{Pattern::kRandomBits, Pattern::kFewDistinct,
                                                           Pattern::kAllEqual, Pattern::kDescending});
            const Layout layout = random.pick(kLayouts);
            checks.push_back(
                {"par_sort_by_comparison by first byte, " + name_of(layout) + " " + type_name(type) + " (" +
                     name_of(pattern) + ")",
                 size, [=](size_t count) { return comparison_sort_trial(type, count, pattern, layout); }});
        }
    }
    return checks;
}

}  // namespace conformance
