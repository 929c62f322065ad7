// The elements are sorted by slot, which makes each slot a segment. The new columns are all made before any
// replaces the old.
#include "devices/composed/composed.h"
#include "request/binned_sum.h"

namespace libpar::composed {
namespace {

class SortedGroups {
public:
    SortedGroups(Steps& steps, const Group& group)
        : steps_(steps),
          group_(group),
          slots_(steps.stored(group.in, group.builtins.size())),
          order_(steps.transformed({"() => i"}, group.size(), position_type(group.size()))) {
        steps.sort(slots_, order_);
        if (steps.read_count(slots_, slots_.size - 1) > group.out.size)
            fail(PAR_ERROR_INDEX, "an index is out of range");
        offsets_ = bounds(steps, PAR_LOWER_BOUND, slots_,
                          steps.transformed({"() => i"}, group.out.size + 1, slots_.type));
    }

    par_array updated(size_t k) {
        const par_array& old = group_.out.columns[k];
        const par_array values = steps_.temporary(group_.size(), group_.in.column_type(k));
        gather(steps_, steps_.stored(group_.in, k), order_, values);
        if (group_.sums_floats(k)) {
            return steps_.transformed(
                {"(old, total) => total == 0 ? old : old + total", {old, binned_sums(values)}}, old.size,
                old.type);
        }
        const par_array result = totals(values, group_.builtins[k]);
        steps_.transform(as_map({.builtin = group_.builtins[k]}, old.type), {old, result}, result);
        return result;
    }

private:
    // This may overwrite the values.
    par_array totals(const par_array& values, int32_t builtin) {
        const par_array out = steps_.temporary(group_.out.size, values.type);
        if (builtin != PAR_OP_SUM) {
            run(steps_, Fold{.in = values, .out = out, .combine = {.builtin = builtin}, .offsets = offsets_});
            return out;
        }
        // Integers wrap, so the difference of two prefix sums is exact.
        steps_.scan_in_place(values, PAR_OP_SUM);
        steps_.transform(
            {"(sums, offsets) => sums[offsets[i + 1] - 1] - sums[offsets[i] - 1]", {values, offsets_}}, out);
        return out;
    }

    // This is BinnedSum's arithmetic, in two passes: one finds each top bin, and one slices the terms.
    par_array binned_sums(const par_array& terms) {
        static_assert(BinnedSum::kSliceBits == 24 && BinnedSum::kSlices == 4 && BinnedSum::kLowestUnit == 21);
        const auto as_f64 = [](par_array bits) {
            return par_array{bits.data, bits.size, 0, PAR_F64, bits.space};
        };
        const par_array units =
            totals(steps_.transformed(
                       {"(bits) => e = i32(bits >> 52 & 2047); e <= 21 || e == 2047 ? 21 : e - (e - 21) % 24",
                        {as_bits(terms)}},
                       terms.size, PAR_I32),
                   PAR_OP_MAX);
        const par_array non_finite =
            totals(steps_.transformed({"(x) => isnan(x) ? 3 : x == inf ? 1 : x == -inf ? 2 : 0", {terms}},
                                      terms.size, PAR_I32),
                   PAR_OP_BIT_OR);
        const par_array scales = as_f64(
            steps_.transformed({"(unit) => i64(2046 - max(unit, 21)) << 52", {units}}, units.size, PAR_I64));
        const par_array whole = steps_.temporary(units.size, PAR_F64);
        fill(steps_, whole, nullptr);
        double shift = 1 / BinnedSum::kRadix;
        for (int k = 0; k < BinnedSum::kSlices; ++k, shift *= BinnedSum::kRadix) {
            const par_array slices =
                steps_.transformed({"(x, slot, scales, shift) => y = x * scales[slot] * shift; abs(x) < inf "
                                    "? (y - trunc(y)) * 16777216.0 : 0",
                                    {terms, slots_, scales},
                                    {{std::bit_cast<uint64_t>(shift), PAR_F64}}},
                                   terms.size, PAR_I64);
            steps_.transform(
                {"(whole, slice) => whole * 16777216.0 + slice", {whole, totals(slices, PAR_OP_SUM)}}, whole);
        }
        steps_.transform({"(whole, scale, kinds, low) => kinds == 0 ? whole * low * (1 / scale) : kinds == 1 "
                          "? inf : kinds == 2 ? -inf : nan",
                          {whole, scales, non_finite},
                          {{std::bit_cast<uint64_t>(1 / shift), PAR_F64}}},
                         whole);
        return whole;
    }

    Steps& steps_;
    const Group& group_;
    par_array slots_;
    par_array order_;
    par_array offsets_{};
};

Arrays updated_columns(Steps& steps, const Group& group) {
    Arrays columns;
    if (group.builtins.empty()) {
        const par_array slots = steps.stored(group.in, group.out.columns.size());
        for (size_t k = 0; const par_array& old : group.out.columns)
            scatter_last_values(steps, steps.stored(group.in, k++), slots,
                                columns.emplace_back(steps.copied(old, old.type)));
        return columns;
    }
    SortedGroups sorted(steps, group);
    for (size_t k = 0; k < group.builtins.size(); ++k) columns.push_back(sorted.updated(k));
    return columns;
}

}  // namespace

void run(Steps& steps, const Group& group) {
    for (size_t k = 0; const par_array& column : updated_columns(steps, group))
        steps.copy(column, group.out.columns[k++]);
}

}  // namespace libpar::composed
