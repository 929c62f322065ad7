// Each check maps an element to a FaultCode, and a min-reduction finds the first fault.
#include "devices/composed/composed.h"
#include "devices/composed/ranks.h"

namespace libpar::composed {

par_array find_fault(Steps& steps, const DataCheck& check) {
    const par_array code = steps.temporary(1, PAR_I64);
    const auto find = [&](const Lambda& lambda) {
        steps.reduce(lambda, check.size(), {.builtin = PAR_OP_MIN}, code);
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
    if (check.kind == DataCheck::Kind::kOrder)
        return find(
            {concat("(a, b, split, none, ", kRankParameters,
                    ") => j = i - split; key = j < 0 ? a[i] : b[j]; before = j < 0 ? a[i - 1] : b[j - 1]; "
                    "i != 0 && j != 0 && ",
                    rank("key"), " < ", rank("before"), " ? 2 * i : none"),
             {as_bits(check.array), as_bits(check.second)},
             with_rank_values({signed_value(check.array.size), none}, check.array.type, check.order)});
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

// An index of -1 moves nothing, and offsets that are all 0 make every segment empty.
par_array harmless_if_faulty(Steps& steps, const DataCheck& check, const par_array& code) {
    return steps.transformed(
        {"(x, code, sound, harmless) => code[0] < sound ? harmless : i64(x)",
         {check.array, code},
         {signed_value(kLeastSoundCode), signed_value(check.kind == DataCheck::Kind::kIndices ? -1 : 0)}},
        check.array.size, PAR_I64);
}

}  // namespace libpar::composed
