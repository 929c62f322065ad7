// Flags are scanned into places, and the elements scattered there.
#include "devices/composed/selecting.h"

#include "devices/composed/catalogue.h"
#include "devices/composed/ranks.h"

namespace libpar::composed {
namespace {

// For each key, `i * scale + offset` if it starts a run, and else 0.
par_array flag_runs(Steps& steps, const par_array& keys, int64_t scale, int64_t offset) {
    const std::string text =
        concat("(key, scale, offset, ", kRankParameters, ") => before = key[i - 1]; i == 0 || ", rank("key"),
               " != ", rank("before"), " ? i * scale + offset : 0");
    return steps.transformed(
        {text,
         {as_bits(keys)},
         with_rank_values({signed_value(scale), signed_value(offset)}, keys.type, PAR_ASCENDING)},
        keys.size, Steps::position_type(keys.size));
}

par_array flag_kept(Steps& steps, const Request& request) {
    const par_array flags = steps.temporary(request.size, kFlagType);
    steps.transform(request.map, {request.inputs.begin(), request.inputs.end() - 1}, flags);
    const par_type type = Steps::position_type(request.size);
    return type == flags.type ? flags : steps.copied(flags, type);
}

enum class Rejects : uint8_t { kDropped, kAfterPicks };

Picks place(Steps& steps, const par_array& flags, Rejects rejects) {
    steps.scan_in_place(flags, PAR_OP_SUM);
    const size_t count = steps.read_count(flags, flags.size - 1);
    return {steps.transformed({"(picks, count, keeps_rejects) => before = picks[i - 1]; picks != before ? "
                               "before : keeps_rejects ? count + i - before : -1",
                               {flags},
                               {signed_value(count), signed_value(rejects == Rejects::kAfterPicks)}},
                              flags.size, flags.type),
            count};
}

}  // namespace

par_array run_heads(Steps& steps, const par_array& keys) { return flag_runs(steps, keys, 1, 0); }

Picks first_of_each_run(Steps& steps, const par_array& keys) {
    return place(steps, flag_runs(steps, keys, 0, 1), Rejects::kDropped);
}

void select(Steps& steps, const Request& request) {
    const par_array& in = request.inputs.back();
    const Rejects rejects =
        request.algorithm == Algorithm::kPartition ? Rejects::kAfterPicks : Rejects::kDropped;
    const Picks picks = request.algorithm == Algorithm::kUnique
                            ? first_of_each_run(steps, in)
                            : place(steps, flag_kept(steps, request), rejects);
    scatter(steps, in, picks.places,
            subarray(request.outputs[0], 0, rejects == Rejects::kDropped ? picks.count : in.size));
    *request.count = picks.count;
}

}  // namespace libpar::composed
