// Each check maps an element to a FaultCode, and a min-reduction finds the first fault.
#include "devices/composed/composed.h"
#include "devices/composed/ranks.h"

namespace libpar::composed {

par_array find_fault(Steps& steps, const DataCheck& check) {
    const par_array code = steps.temporary(1, PAR_I64);
    const auto find = [&](const Lambda& lambda) {
        steps.reduce(lambda, check.array.size, {.builtin = PAR_OP_MIN}, code);
        return code;
    };
    const par_value limit = unsigned_value(check.limit);
    const par_value none = signed_value(kNoFault);
    if (check.kind == DataCheck::Kind::kIndices)
        return find(
            {"(index, limit, none) => u64(i64(index)) < limit ? none : 2 * i", {check.array}, {limit, none}});
    if (check.kind == DataCheck::Kind::kOffsets)
        return find(
            {"(offset, limit, shortest, none) => own = i64(offset); "
             "length = i == 0 ? 0 : own - i64(offset[i - 1]); u64(own) > limit || length < 0 ? 2 * i : "
             "i != 0 && length < shortest ? 2 * i + 1 : none - min(length, i64(limit))",
             {check.array},
             {limit, signed_value(!check.allows_empty_segments), none}});
    return find({concat("(edge, none, ", kRankParameters, ") => before = edge[i - 1]; ", is_nan("edge"),
                        " || (i != 0 && ", rank("edge"), " < ", rank("before"), ") ? 2 * i : none"),
                 {as_bits(check.array)},
                 with_rank_values({none}, check.array.type, PAR_ASCENDING)});
}

void check_data(Steps& steps, const DataCheck& check) {
    const auto code = static_cast<FaultCode>(steps.read_count(find_fault(steps, check), 0));
    if (is_fault(code)) throw check.error(code);
    steps.longest_segment = kNoFault - code;
}

}  // namespace libpar::composed
