// Stream compaction: a prefix sum of flags gives each element its place, and a scatter moves it there.
#include "devices/composed/composed.h"
#include "devices/composed/ranks.h"

namespace libpar::composed {
namespace {

par_array flag_selected(Steps& steps, const Source& test) {
    const par_array flags = steps.stored(test);
    const par_type type = position_type(test.size);
    return type == flags.type ? flags : steps.copied(flags, type);
}

// Gives `i * scale + offset` for each key that starts a run, and else 0.
par_array flag_runs(Steps& steps, const Source& keys, int64_t scale, int64_t offset) {
    const Values values{signed_value(scale), signed_value(offset)};
    const par_type type = position_type(keys.size);
    if (!keys.map.is_absent()) {
        return steps.transformed(
            {"(is_first, scale, offset) => is_first ? i * scale + offset : 0", {steps.stored(keys)}, values},
            keys.size, type);
    }
    const std::string text =
        concat("(key, scale, offset, ", kRankParameters, ") => before = key[i - 1]; i == 0 || ", rank("key"),
               " != ", rank("before"), " ? i * scale + offset : 0");
    return steps.transformed(
        {text, {as_bits(keys.array())}, with_rank_values(values, keys.type(), PAR_ASCENDING)}, keys.size,
        type);
}

enum class Rejects : uint8_t { kDropped, kKept };

Selection place(Steps& steps, const par_array& flags, Rejects rejects) {
    steps.scan_in_place(flags, PAR_OP_SUM);
    const size_t count = steps.read_count(flags, flags.size - 1);
    return {steps.transformed({"(picks, count, keeps_rejects) => before = picks[i - 1]; picks != before ? "
                               "before : keeps_rejects ? count + i - before : -1",
                               {flags},
                               {signed_value(count), signed_value(rejects == Rejects::kKept)}},
                              flags.size, flags.type),
            count};
}

}  // namespace

par_array run_starts(Steps& steps, const Source& keys) {
    const par_array starts = flag_runs(steps, keys, 1, 0);
    steps.scan_in_place(starts, PAR_OP_MAX);
    return starts;
}

Selection select_run_heads(Steps& steps, const Source& keys) {
    return place(steps, flag_runs(steps, keys, 0, 1), Rejects::kDropped);
}

void run(Steps& steps, const Select& select) {
    const par_array flags =
        select.keys ? flag_runs(steps, select.keys, 0, 1) : flag_selected(steps, select.test);
    const auto [places, count] =
        place(steps, flags, select.keeps_rejects ? Rejects::kKept : Rejects::kDropped);
    *select.count = count;
    const size_t written = select.keeps_rejects ? select.size() : count;
    if (written > select.out.size) return;
    for (size_t k = 0; k < select.in.width(); ++k)
        scatter(steps, steps.stored(select.in, k), places, subarray(select.out.columns[k], 0, written));
}

}  // namespace libpar::composed
