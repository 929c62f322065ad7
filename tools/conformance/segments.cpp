#include "conformance/segments.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "conformance/pieces.h"

namespace conformance {
namespace {

constexpr std::array kFoldCalls{FoldCall::kReduce, FoldCall::kInclusiveScan, FoldCall::kExclusiveScan};

// Every trial here has its offsets second.
constexpr size_t kOffsetsArgument = 1;

std::string call_name(FoldCall call) { return "par_segmented_" + name_of(call).substr(std::strlen("par_")); }

std::string sort_name(bool has_values) {
    return has_values ? "par_segmented_sort_by_key" : "par_segmented_sort";
}

struct Segments {
    Cut cut;
    par_type type;
    bool is_inset;

    std::string describe() const {
        return ", " + type_name(type) + " offsets (" + name_of(cut) +
               (is_inset ? ", inside the array)" : ")");
    }

    std::vector<size_t> offsets(size_t size, uint64_t seed) const {
        const size_t first = is_inset ? (size + 6) / 7 : 0;
        const size_t after = is_inset ? (size - first + 4) / 5 : 0;
        std::vector<size_t> all = cut_offsets(size - first - after, cut, seed);
        for (size_t& offset : all) offset += first;
        return all;
    }
};

class SegmentDecks {
public:
    explicit SegmentDecks(Random& random)
        : random_(random), cuts_(random, kCuts), types_(random, kIndexTypes) {}

    Segments draw(Cut cut) { return {cut, types_.draw(), random_.one_in(3)}; }
    Segments draw() { return draw(cuts_.draw()); }

private:
    Random& random_;
    Deck<Cut> cuts_;
    Deck<par_type> types_;
};

CheckList::Make fold_maker(const PieceFold& fold, const Segments& segments) {
    return [=](size_t size, uint64_t seed) {
        std::vector<size_t> offsets = segments.offsets(size, seed);
        const bool has_empty_result =
            fold.call != FoldCall::kReduce || fold.init.size != 0 || fold.combine.builtin != 0;
        if (!has_empty_result) offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
        return segmented_fold_trial(fold.make_input(size, seed), offsets, segments.type, fold);
    };
}

void add_folds(CheckList& list, FoldCall call) {
    Deck<PieceFold> exact(list.random, exact_piece_folds(call));
    Deck<PieceFold> tree_ordered(list.random, tree_ordered_piece_folds(call));
    SegmentDecks decks(list.random);
    const auto add = [&](const PieceFold& plain, const Segments& segments, size_t size) {
        const PieceFold fold = varied(plain, list.random);
        list.add(call_name(call) + fold.describe() + segments.describe(), size, fold_maker(fold, segments));
    };
    for (const size_t size : swept_sizes(call == FoldCall::kReduce ? 2 : 1))
        add(exact.draw(), decks.draw(), size);
    for (const Cut cut : {Cut::kShort, Cut::kMixed, Cut::kHugeAmongTiny}) {
        for (const size_t size : {300, 4999, 150'001}) add(tree_ordered.draw(), decks.draw(cut), size);
    }
}

void add_special_folds(CheckList& list) {
    const PieceFold scan{FoldCall::kExclusiveScan, builtin_combine(PAR_OP_SUM, PAR_F64), PAR_F64};
    list.add(call_name(scan.call) + scan.describe(), streamed_size(PAR_F64), CheckList::kOffset,
             fold_maker(scan, {Cut::kMixed, PAR_U32, false}));

    // Added in order, f32 ones stop at 2^24.
    const PieceFold sum{FoldCall::kReduce, builtin_combine(PAR_OP_SUM, PAR_F32), PAR_F32};
    list.add("par_segmented_reduce of one segment of f32 ones", 17'000'000, CheckList::kPacked,
             [=](size_t size, uint64_t /*seed*/) {
                 Trial trial =
                     segmented_fold_trial(Column::of(std::vector<float>(size, 1)), {0, size}, PAR_I32, sum);
                 trial.arguments.back().after = Column::of<float>({static_cast<float>(size)});
                 return trial;
             });

    const PieceFold last{FoldCall::kReduce, last_nonzero(PAR_F64), PAR_F64};
    for (const size_t check_size : kFaultSizes) {
        list.add("par_segmented_reduce with an empty segment, an expression and no init", check_size,
                 [=](size_t size, uint64_t seed) {
                     Trial trial = fold_maker(last, {Cut::kShort, PAR_U64, false})(size, seed);
                     Column& offsets = trial.arguments[kOffsetsArgument].before;
                     offsets = joined(offsets, Column::of<uint64_t>({size}));
                     trial.arguments.back() = packed_input("out", Column(PAR_F64, offsets.size - 1));
                     trial.status = PAR_ERROR_ARGUMENT;
                     return trial;
                 });
    }
}

CheckList::Make sort_maker(par_type key_type, Pattern pattern, std::optional<par_type> value_type,
                           const Segments& segments, par_order order) {
    return [=](size_t size, uint64_t seed) {
        std::optional<Column> values;
        if (value_type) values = generate(*value_type, size, Pattern::kRandomBits, ~seed);
        return segmented_sort_trial(generate(key_type, size, pattern, seed), values,
                                    segments.offsets(size, seed), segments.type, order);
    };
}

void add_sorts(CheckList& list, bool has_values) {
    Deck<par_type> key_types(list.random, kNumberTypes);
    Deck<par_type> value_types(list.random, kMovedTypes);
    Deck<Pattern> patterns(list.random, {Pattern::kRandomBits, Pattern::kEdgeValues, Pattern::kRareEdgeValues,
                                         Pattern::kFewDistinct, Pattern::kDescendingWithTies});
    Deck<par_order> orders(list.random, kOrders);
    SegmentDecks decks(list.random);
    const auto add = [&](par_type key_type, Pattern pattern, const Segments& segments, size_t size) {
        const par_order order = orders.draw();
        const std::optional<par_type> value_type =
            has_values ? std::optional(value_types.draw()) : std::nullopt;
        list.add(sort_name(has_values) + ", " + order_name(order) + ", " + type_name(key_type) + " keys (" +
                     name_of(pattern) + ")" + (value_type ? ", " + type_name(*value_type) + " values" : "") +
                     segments.describe(),
                 size, sort_maker(key_type, pattern, value_type, segments, order));
    };
    for (const size_t size : swept_sizes(1)) {
        const par_type key_type = key_types.draw();
        const Pattern pattern = patterns.draw();
        add(key_type, pattern, decks.draw(), size);
    }
    // Segments of different lengths may be sorted in different ways, and each must keep NaNs and zeros in
    // order.
    for (const par_type key_type : {PAR_F32, PAR_F64}) {
        for (const Cut cut : {Cut::kShort, Cut::kMixed})
            add(key_type, Pattern::kEdgeValues, decks.draw(cut), 4999);
        add(key_type, Pattern::kEdgeValues, decks.draw(Cut::kHugeAmongTiny), 200'003);
    }
}

struct OffsetFault {
    const char* name;
    void (*plant)(std::vector<size_t>& offsets, size_t size);
    bool needs_64_bits = false;
};

constexpr auto kOffsetFaults = std::to_array<OffsetFault>({
    {"the last is past the end",
     [](std::vector<size_t>& offsets, size_t size) { offsets.back() = size + 1; }},
    {"the first is -1", [](std::vector<size_t>& offsets, size_t /*size*/) { offsets.front() = SIZE_MAX; }},
    {"one is huge",
     [](std::vector<size_t>& offsets, size_t /*size*/) { offsets[offsets.size() / 2] = INT32_MAX; }},
    {"one is below the one before",
     [](std::vector<size_t>& offsets, size_t size) {
         const size_t place = offsets.size() / 2;
         offsets[place] = std::min(offsets[place], size - 1);
         offsets[place - 1] = offsets[place] + 1;
     }},
    {"the last is 2^32 too large",
     [](std::vector<size_t>& offsets, size_t /*size*/) { offsets.back() += size_t{1} << 32; }, true},
});

void add_bad_offsets(CheckList& list, const std::string& call,
                     const std::function<CheckList::Make(const Segments&)>& maker) {
    Deck<size_t> sizes(list.random, kFaultSizes);
    Deck<par_type> types(list.random, kIndexTypes);
    for (const OffsetFault& fault : kOffsetFaults) {
        const Segments segments{Cut::kShort, fault.needs_64_bits ? par_type{PAR_I64} : types.draw(), false};
        list.add(call + segments.describe() + " of which " + fault.name, sizes.draw(),
                 [=, make = maker(segments)](size_t size, uint64_t seed) {
                     Trial trial = with_unspecified_outputs(make(size, seed), PAR_ERROR_INDEX);
                     std::vector<size_t> offsets = segments.offsets(size, seed);
                     fault.plant(offsets, size);
                     trial.arguments[kOffsetsArgument].before = index_column(offsets, segments.type);
                     return trial;
                 });
    }
    list.add(call + " of no elements, whose only offset is 1", 0,
             [make = maker({Cut::kWhole, PAR_I32, false})](size_t /*size*/, uint64_t seed) {
                 Trial trial = with_unspecified_outputs(make(0, seed), PAR_ERROR_INDEX);
                 trial.arguments[kOffsetsArgument].before = Column::of<int32_t>({1});
                 return trial;
             });
}

}  // namespace

Trial segmented_fold_trial(const Column& in, const std::vector<size_t>& offsets, par_type offset_type,
                           const PieceFold& fold) {
    const Column results = fold.expected(in, offsets);
    Trial trial = fold.blank_trial();
    trial.arguments = {packed_input("in", in), packed_input("offsets", index_column(offsets, offset_type))};
    if (fold.call == FoldCall::kReduce) {
        trial.arguments.push_back(output("out", Layout::kPacked, results, same_number));
    } else if (fold.in_place) {
        Argument& data = trial.arguments[0];
        data.after = in;
        data.after->type = results.type;
        data.match = same_number;
        overwrite(*data.after, offsets[0], results);
    } else {
        const Column skipped = generate(results.type, offsets[0], Pattern::kRandomBits, 1);
        trial.arguments.push_back(roomy_output("out", joined(skipped, results), in.size, same_number));
        overwrite(trial.arguments.back().before, 0, skipped);
    }
    trial.call = [=](par_context* context, const Arrays& a) {
        constexpr std::array kCalls{par_segmented_inclusive_scan, par_segmented_exclusive_scan,
                                    par_segmented_reduce};
        par_array out = fold.in_place ? a.front() : a.back();
        out.type = fold.combine.type;
        return kCalls.at(static_cast<size_t>(fold.call))(context, a[0], a[1], out, fold.combine.op.get(),
                                                         fold.init.first_or_null());
    };
    return trial;
}

Trial segmented_sort_trial(const Column& keys, const std::optional<Column>& values,
                           const std::vector<size_t>& offsets, par_type offset_type, par_order order) {
    std::vector<size_t> positions(keys.size);
    std::iota(positions.begin(), positions.end(), 0);
    for (size_t k = 0; k + 1 < offsets.size(); ++k) {
        size_t place = offsets[k];
        for (const size_t within : stable_order(slice(keys, offsets[k], offsets[k + 1] - offsets[k]), order))
            positions[place++] = offsets[k] + within;
    }
    Trial trial{{{"keys", Layout::kPacked, keys, permuted(keys, positions)},
                 packed_input("offsets", index_column(offsets, offset_type))}};
    if (values) trial.arguments.push_back({"values", Layout::kPacked, *values, permuted(*values, positions)});
    trial.call = [=](par_context* context, const Arrays& a) {
        return a.size() == 2 ? par_segmented_sort(context, a[0], a[1], order)
                             : par_segmented_sort_by_key(context, a[0], a[2], a[1], order);
    };
    return trial;
}

std::vector<Check> segment_checks() {
    CheckList list;
    for (const FoldCall call : kFoldCalls) {
        add_folds(list, call);
        const PieceFold sum{call, builtin_combine(PAR_OP_SUM, PAR_I32), PAR_I32};
        add_bad_offsets(list, call_name(call),
                        [&](const Segments& segments) { return fold_maker(sum, segments); });
    }
    add_special_folds(list);
    for (const bool has_values : {false, true}) {
        add_sorts(list, has_values);
        add_bad_offsets(list, sort_name(has_values), [&](const Segments& segments) {
            return sort_maker(PAR_F32, Pattern::kRandomBits,
                              has_values ? std::optional<par_type>(PAR_F64) : std::nullopt, segments,
                              PAR_ASCENDING);
        });
    }
    return std::move(list.checks);
}

}  // namespace conformance
