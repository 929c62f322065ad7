#include "conformance/by_key.h"

#include "conformance/maps.h"
#include "conformance/pieces.h"

namespace conformance {
namespace {

std::string call_name(FoldCall call) { return name_of(call) + "_by_key"; }

// The result goes over the array at `out_index`.
auto scan_call(const PieceFold& fold, size_t values_index, size_t out_index) {
    return [=](par_context* context, const Arrays& a) {
        par_array out = a[out_index];
        out.type = fold.combine.type;
        return (fold.call == FoldCall::kInclusiveScan ? par_inclusive_scan_by_key
                                                      : par_exclusive_scan_by_key)(
            context, a[0], a[values_index], out, fold.combine.op.get(), fold.init.first_or_null());
    };
}

RunOutputs random_outputs(Random& random) { return {!random.one_in(3), random.below(3)}; }

std::string describe_keys(par_type type, Cut cut, RunOutputs outputs) {
    return ", " + type_name(type) + " keys (" + name_of(cut) + ")" +
           (outputs.has_keys ? "" : ", no keys_out");
}

void add_fold(CheckList& list, PieceFold fold, par_type key_type, Cut cut, size_t check_size) {
    const bool reduces = fold.call == FoldCall::kReduce;
    if (reduces) fold.init = {};
    const RunOutputs outputs = reduces ? random_outputs(list.random) : RunOutputs{};
    list.add(call_name(fold.call) + fold.describe() + describe_keys(key_type, cut, outputs), check_size,
             [=](size_t size, uint64_t seed) {
                 const Column keys = keys_in_runs(key_type, size, cut, seed);
                 const Column values = fold.make_input(size, ~seed);
                 return reduces ? reduce_by_key_trial(keys, values, fold, outputs)
                                : scan_by_key_trial(keys, values, fold);
             });
}

void add_folds(CheckList& list, FoldCall call) {
    Deck<PieceFold> exact(list.random, exact_piece_folds(call));
    Deck<PieceFold> tree_ordered(list.random, tree_ordered_piece_folds(call));
    Deck<par_type> key_types(list.random, kNumberTypes);
    Deck<Cut> cuts(list.random, kCuts);
    const auto add = [&](const PieceFold& fold, Cut cut, size_t size) {
        add_fold(list, varied(fold, list.random), key_types.draw(), cut, size);
    };
    for (const size_t size : swept_sizes(2)) add(exact.draw(), cuts.draw(), size);
    for (const Cut cut : {Cut::kShort, Cut::kMixed, Cut::kHugeAmongTiny}) {
        for (const size_t size : {300, 4999, 150'001}) add(tree_ordered.draw(), cut, size);
    }
}

// A thread that writes its results destroys the key with which the next one compares its first.
void add_scans_over_keys(CheckList& list, FoldCall call) {
    const PieceFold fold{call, builtin_combine(PAR_OP_SUM, PAR_I32), PAR_I32};
    for (const size_t check_size : {70, 4999, 300'007}) {
        for (const bool keys_are_values : {false, true}) {
            list.add(call_name(call) + fold.describe() + ", written over the keys" +
                         (keys_are_values ? ", which are the values too" : ""),
                     check_size, [=](size_t size, uint64_t seed) {
                         const Column keys =
                             keys_in_runs(keys_are_values ? PAR_I32 : PAR_F32, size, Cut::kShort, seed);
                         const Column values = keys_are_values ? keys : fold.make_input(size, seed);
                         Trial trial{
                             {{"keys", Layout::kPacked, keys, fold.expected(values, run_offsets(keys))}},
                             scan_call(fold, keys_are_values ? 0 : 1, 0)};
                         if (!keys_are_values) trial.arguments.push_back(packed_input("values", values));
                         return trial;
                     });
        }
    }
}

void add_run_lengths(CheckList& list) {
    Deck<par_type> key_types(list.random, kNumberTypes);
    Deck<par_type> length_types(list.random, kIndexTypes);
    Deck<Cut> cuts(list.random, kCuts);
    for (const size_t check_size : swept_sizes(1)) {
        const par_type key_type = key_types.draw();
        const par_type length_type = length_types.draw();
        const Cut cut = cuts.draw();
        const RunOutputs outputs = random_outputs(list.random);
        list.add("par_run_length_encode to " + type_name(length_type) + describe_keys(key_type, cut, outputs),
                 check_size, [=](size_t size, uint64_t seed) {
                     return run_length_trial(keys_in_runs(key_type, size, cut, seed), length_type, outputs);
                 });
    }
}

}  // namespace

Trial reduce_by_key_trial(const Column& keys, const Column& values, const PieceFold& fold,
                          RunOutputs outputs) {
    const Column totals = fold.expected(values, run_offsets(keys));
    const size_t room = keys.size + outputs.spare;
    Trial trial = fold.blank_trial();
    trial.arguments = {packed_input("keys", keys), packed_input("values", values),
                       roomy_output("values_out", totals, room, same_number)};
    if (outputs.has_keys) trial.arguments.push_back(roomy_output("keys_out", first_of_each_run(keys), room));
    trial.call = [=, op = fold.combine.op, runs = totals.size](par_context* context, const Arrays& a) {
        return call_counting(runs, [&](size_t* count) {
            return par_reduce_by_key(context, a[0], a[1], outputs.has_keys ? a[3] : par_array{}, a[2],
                                     op.get(), count);
        });
    };
    return trial;
}

Trial run_length_trial(const Column& keys, par_type length_type, RunOutputs outputs) {
    const std::vector<size_t> offsets = run_offsets(keys);
    const Column lengths =
        tabulate(offsets.size() - 1, [&](size_t k) { return offsets[k + 1] - offsets[k]; });
    const size_t room = keys.size + outputs.spare;
    Trial trial{
        {packed_input("keys", keys), roomy_output("lengths_out", converted(lengths, length_type), room)}};
    if (outputs.has_keys) trial.arguments.push_back(roomy_output("keys_out", first_of_each_run(keys), room));
    trial.call = [=, runs = lengths.size](par_context* context, const Arrays& a) {
        return call_counting(runs, [&](size_t* count) {
            return par_run_length_encode(context, a[0], outputs.has_keys ? a[2] : par_array{}, a[1], count);
        });
    };
    return trial;
}

Trial scan_by_key_trial(const Column& keys, const Column& values, const PieceFold& fold) {
    Column expected = fold.expected(values, run_offsets(keys));
    Trial trial = fold.blank_trial();
    trial.arguments = {packed_input("keys", keys), packed_input("values", values)};
    if (fold.in_place) {
        trial.arguments[1].after = std::move(expected);
        trial.arguments[1].match = same_number;
    } else {
        trial.arguments.push_back(output("out", Layout::kPacked, std::move(expected), same_number));
    }
    trial.call = scan_call(fold, 1, trial.arguments.size() - 1);
    return trial;
}

std::vector<Check> by_key_checks() {
    CheckList list;
    for (const FoldCall call : {FoldCall::kReduce, FoldCall::kInclusiveScan, FoldCall::kExclusiveScan}) {
        add_folds(list, call);
        if (call != FoldCall::kReduce) add_scans_over_keys(list, call);
    }
    add_run_lengths(list);
    const PieceFold large{FoldCall::kInclusiveScan, builtin_combine(PAR_OP_SUM, PAR_F64), PAR_F64};
    list.add(call_name(large.call) + large.describe(), streamed_size(PAR_F64), CheckList::kOffset,
             [=](size_t size, uint64_t seed) {
                 return scan_by_key_trial(keys_in_runs(PAR_U8, size, Cut::kMixed, seed),
                                          large.make_input(size, seed), large);
             });
    return std::move(list.checks);
}

}  // namespace conformance
