// par_scatter_reduce, and the histograms that are made of it.
#include <algorithm>
#include <cmath>

#include "conformance/binned_sum.h"
#include "conformance/halves.h"
#include "conformance/maps.h"
#include "conformance/view_cases.h"

namespace conformance {
namespace {

Column float_sums(const Column& old, const Column& in, const Positions& slots) {
    const Column values = converted(in, PAR_F64);
    std::vector<std::vector<double>> terms(old.size);
    for (size_t j = 0; j < slots.size(); ++j) {
        if (slots[j] < old.size) terms[slots[j]].push_back(values.get<double>(j));
    }
    Column sums = converted(old, PAR_F64);
    for (size_t slot = 0; slot < old.size; ++slot) {
        if (const double sum = binned_sum(terms[slot]); sum != 0)
            sums.set(slot, sums.get<double>(slot) + sum);
    }
    return converted(sums, old.type);
}

// A slot that is out of range is skipped.
Column grouped(const Column& old, const Column& in, const Positions& slots, int32_t which) {
    const par_type type = old.type == PAR_BOOL ? par_type{PAR_U32} : arithmetic_type(old.type);
    if (which == PAR_OP_SUM && is_float(type)) return float_sums(old, in, slots);
    const Column values = converted(in, type);
    const Fold fold = builtin_fold(which, type);
    Column totals = converted(old, type);
    for (size_t j = 0; j < slots.size(); ++j) {
        if (slots[j] < old.size) fold(totals.at(slots[j]), values.at(j));
    }
    return converted(totals, old.type);
}

struct GroupCase {
    std::string name;
    Operator op;
    Types types;
    std::vector<int32_t> builtins;
    Pattern pattern = Pattern::kNormal;
    par_type index_type = PAR_U32;
    bool has_mask = false;
    bool has_bad_index = false;
    uint32_t flags = 0;

    std::string describe() const {
        return "par_scatter_reduce of " + type_names(types) + " (" + name_of(pattern) + ") with " + name +
               ", " + type_name(index_type) + " indices" + (has_mask ? ", masked" : "") +
               (has_bad_index ? ", one of them bad" : "") + (flags != 0 ? ", in any order" : "");
    }

    Trial operator()(ViewTrial& t) const {
        const size_t groups =
            t.random.pick(std::array<size_t, 4>{1, 6, 200, index_type == PAR_U8 ? 255 : t.size + 1});
        Table in = t.rows(types, pattern);
        // An even factor would soon make a product 0.
        for (size_t j = 0; builtins[0] == PAR_OP_PRODUCT && j < t.size; ++j)
            in[0].set(j, in[0].get<int32_t>(j) | 1);
        Positions slots(t.size);
        for (size_t& slot : slots) slot = has_mask && t.random.one_in(3) ? groups : t.random.below(groups);
        Column mask = tabulate(t.size, [&](size_t j) { return slots[j] == groups ? 0 : 256; });
        if (has_bad_index && t.size != 0) {
            const size_t bad = t.random.below(t.size);
            slots[bad] = t.random.one_in(2) ? groups : SIZE_MAX;
            mask.set(bad, 1);
            t.status = PAR_ERROR_INDEX;
        }
        const Table old = generate(types, groups, Pattern::kSmallIntegers, t.random.next());
        Table totals;
        for (size_t k = 0; k < types.size(); ++k)
            totals.push_back(grouped(old[k], in[k], slots, builtins[k]));
        // The call gets the elements in another order than the reference did.
        const Positions order = shuffled(positions_below(t.size), t.random);
        t.input("in", permuted(in, order));
        t.input("indices", {permuted(index_column(slots, index_type), order)});
        has_mask ? t.input("mask", {permuted(mask, order)}) : t.left_out();
        t.updated("out", old, totals, same_number);
        return t.calling([*this](par_context* context, const Operands& a) {
            return par_scatter_reduce(context, a[0], a[1], a[2], a[3], op.get(), flags);
        });
    }
};

struct HistogramCase {
    static constexpr double kLow = -700;
    static constexpr double kHigh = 900;

    par_type type;
    bool has_edges;
    bool has_weights;

    std::string describe() const {
        return std::string(has_weights ? "par_weighted_" : "par_") +
               (has_edges ? "histogram_edges" : "histogram_even") + " of " + type_name(type);
    }

    // An integer is in the bin of the first edge that it reaches, so those edges are rounded up.
    Column make_edges(ViewTrial& t, size_t bins) const {
        if (has_edges)
            return converted(
                sorted(generate(PAR_F32, bins + 1, Pattern::kNormal, t.random.next()), PAR_ASCENDING), type);
        const Column edges = tabulate(bins + 1, [&](size_t b) {
            const auto steps = static_cast<double>(b);
            const auto count = static_cast<double>(bins);
            if (type == PAR_I32) return std::ceil(steps * (kHigh - kLow) / count) + kLow;
            return b == bins ? kHigh : steps * ((kHigh - kLow) / count) + kLow;
        });
        return converted(edges, arithmetic_type(type));
    }

    static Positions bins_of(const Column& in, const Column& edges) {
        const Column numbers = converted(in, PAR_F64);
        const Column wide = converted(edges, PAR_F64);
        std::vector<double> bounds(edges.size);
        for (size_t b = 0; b < bounds.size(); ++b) bounds[b] = wide.get<double>(b);
        Positions bins(in.size);
        for (size_t j = 0; j < in.size; ++j) {
            const auto x = numbers.get<double>(j);
            const auto passed =
                static_cast<size_t>(std::upper_bound(bounds.begin(), bounds.end(), x) - bounds.begin());
            bins[j] = x == bounds.back() ? bounds.size() - 2 : passed - 1;
        }
        return bins;
    }

    Trial operator()(ViewTrial& t) const {
        const size_t bins = t.random.pick(std::array<size_t, 3>{17, 100, 250});
        const Column edges = make_edges(t, bins);
        Column in = t.rows({type}, Pattern::kRareEdgeValues)[0];
        overwrite(in, 0,
                  converted(slice(edges, edges.size - std::min(t.size / 2, edges.size),
                                  std::min(t.size / 2, edges.size)),
                            type));
        const Column weights =
            has_weights ? t.rows({PAR_F32})[0] : index_column(Positions(t.size, 1), PAR_I32);
        t.input("in", {in});
        has_weights ? t.input("weights", {weights}) : t.left_out();
        has_edges ? t.input("edges", {edges}) : t.left_out();
        t.output("out", {grouped(Column(weights.type, bins), weights, bins_of(in, edges), PAR_OP_SUM)});
        return t.calling([*this](par_context* context, const Operands& a) {
            if (has_weights) {
                return has_edges ? par_weighted_histogram_edges(context, a[0], a[1], a[2], a[3])
                                 : par_weighted_histogram_even(context, a[0], a[1], kLow, kHigh, a[3]);
            }
            return has_edges ? par_histogram_edges(context, a[0], a[2], a[3])
                             : par_histogram_even(context, a[0], kLow, kHigh, a[3]);
        });
    }
};

}  // namespace

ViewCases group_cases() {
    ViewCases cases;
    const auto add = [&](const auto& c, bool takes_any_kind) {
        cases.push_back({c.describe(), c, takes_any_kind});
    };
    const Operator sum = builtin(PAR_OP_SUM);
    for (int32_t which = PAR_OP_SUM; which <= PAR_OP_BIT_XOR; ++which) {
        const Pattern pattern = which == PAR_OP_BIT_AND  ? Pattern::kMostlyOneBits
                                : which == PAR_OP_BIT_OR ? Pattern::kMostlyZeros
                                                         : Pattern::kRandomBits;
        add(GroupCase{"built-in " + std::to_string(which), builtin(which), {PAR_I32}, {which}, pattern},
            false);
    }
    for (const Pattern pattern : {Pattern::kNormal, Pattern::kRandomBits, Pattern::kPowersOfTwo,
                                  Pattern::kEdgeValues, Pattern::kRareEdgeValues})
        add(GroupCase{"sum", sum, {PAR_F64, PAR_F32}, {PAR_OP_SUM, PAR_OP_SUM}, pattern}, false);
    add(GroupCase{"sum", sum, {PAR_F16, PAR_BOOL}, {PAR_OP_SUM, PAR_OP_SUM}}, true);
    add(GroupCase{.name = "sum",
                  .op = sum,
                  .types = {PAR_F32},
                  .builtins = {PAR_OP_SUM},
                  .pattern = Pattern::kSmallIntegers,
                  .flags = PAR_ANY_ORDER},
        false);
    const std::string text = "(a, b, c, d, e, f) => (a + d, b + e, min(c, f))";
    for (const bool has_bad_index : {false, true}) {
        add(GroupCase{text,
                      parse(text),
                      {PAR_I32, PAR_F32, PAR_F32},
                      {PAR_OP_SUM, PAR_OP_SUM, PAR_OP_MIN},
                      Pattern::kRareEdgeValues,
                      PAR_U8,
                      true,
                      has_bad_index},
            true);
    }
    add(GroupCase{"sum", sum, {PAR_I32}, {PAR_OP_SUM}, Pattern::kNormal, PAR_I64, false, true}, false);
    for (const HistogramCase& c : {HistogramCase{PAR_F32, false, true}, HistogramCase{PAR_F32, true, true},
                                   HistogramCase{PAR_I32, false, false}, HistogramCase{PAR_F16, true, false}})
        add(c, true);
    return cases;
}

}  // namespace conformance
