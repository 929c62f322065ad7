// Sorts, top-k and extremes of views, whole and by segment.
#include <algorithm>
#include <cmath>

#include "conformance/view_cases.h"

namespace conformance {
namespace {

const Types kPayload{PAR_I32, PAR_F32, PAR_RECORD(3)};

struct SortCase {
    Types types;
    uint64_t descending;
    par_order order;  // It is fixed, since each direction has its own kernels.
    bool has_segments = false;

    std::string describe(const std::string& call) const {
        return (has_segments ? "par_segmented_" : "par_") + call + " of " + type_names(types) +
               " with directions " + std::to_string(descending) +
               (order == PAR_DESCENDING ? ", descending" : "");
    }

    Table make_keys(ViewTrial& t) const { return tied_keys(types, t.size, t.random.next()); }

    // The offsets are the first operand.
    Positions add_offsets(ViewTrial& t) const {
        Positions offsets{0, t.size};
        has_segments ? t.input("offsets", offsets = t.offsets(), PAR_U32) : t.left_out();
        return offsets;
    }

    Trial sort(ViewTrial& t) const {
        const Table keys = make_keys(t);
        const Positions sorted = KeyOrder(keys, order, descending).sorted(add_offsets(t));
        t.updated("keys", keys, permuted(keys, sorted), {}, descending);
        return t.calling([*this](par_context* context, const Operands& a) {
            return has_segments ? par_segmented_sort(context, a[1], a[0], order)
                                : par_sort(context, a[1], order);
        });
    }

    Trial sort_by_key(ViewTrial& t) const {
        const Table keys = make_keys(t);
        const Table values = t.rows(kPayload);
        const Positions sorted = KeyOrder(keys, order, descending).sorted(add_offsets(t));
        const bool is_computed = t.input_kind == ViewKind::kMap || t.input_kind == ViewKind::kCallback;
        is_computed ? t.input("keys", keys, descending)
                    : t.updated("keys", keys, permuted(keys, sorted), {}, descending);
        t.updated("values", values, permuted(values, sorted));
        return t.calling([*this](par_context* context, const Operands& a) {
            return has_segments ? par_segmented_sort_by_key(context, a[1], a[2], a[0], order)
                                : par_sort_by_key(context, a[1], a[2], order);
        });
    }

    Trial argsort(ViewTrial& t) const {
        const Table keys = make_keys(t);
        const Positions sorted = KeyOrder(keys, order, descending).sorted(add_offsets(t));
        t.input("keys", keys, descending);
        t.output("indices", sorted, PAR_I32);
        return t.calling([*this](par_context* context, const Operands& a) {
            return has_segments ? par_segmented_argsort(context, a[1], a[0], a[2], order)
                                : par_argsort(context, a[1], a[2], order);
        });
    }

    Trial top_k(ViewTrial& t) const {
        const Table keys = make_keys(t);
        const Positions offsets = add_offsets(t);
        const Positions sorted = KeyOrder(keys, order, descending).sorted(offsets);
        const size_t k = has_segments ? 3 : std::min(t.size, 1 + t.random.below(100));
        const size_t total = k * (offsets.size() - 1);
        Positions best;
        Positions places;
        for (size_t place = 0; place < total; ++place) {
            if (offsets[place / k] + place % k >= offsets[place / k + 1]) continue;
            best.push_back(sorted[offsets[place / k] + place % k]);
            places.push_back(place);
        }
        t.input("keys", keys, descending);
        t.partial_output("keys_out", permuted(keys, best), places, total);
        t.partial_output("indices_out", {index_column(best, PAR_I32)}, places, total);
        return t.calling([*this](par_context* context, const Operands& a) {
            return has_segments ? par_segmented_top_k(context, a[1], a[0], a[2], a[3], order)
                                : par_top_k(context, a[1], a[2], a[3], order);
        });
    }

    Trial is_sorted(ViewTrial& t) const {
        const Table keys = make_keys(t);
        const KeyOrder key_order(keys, order, descending);
        Positions sorted = key_order.sorted();
        if (t.size != 0 && t.random.one_in(2)) sorted[t.random.below(t.size)] = t.random.below(t.size);
        t.input("keys", permuted(keys, sorted), descending);
        const bool expected = std::ranges::is_sorted(sorted, key_order.less());
        return t.calling([expected, *this](par_context* context, const Operands& a) {
            int32_t answer = -1;
            const par_status status = par_is_sorted(context, a[0], order, &answer);
            require_answer(status, static_cast<size_t>(answer), expected ? 1 : 0);
            return status;
        });
    }
};

Trial sort_by_own_map(ViewTrial& t) {
    const Column in = t.rows({PAR_I32})[0];
    Column keys = in;
    for (size_t j = 0; j < t.size; ++j) keys.set(j, std::abs(in.get<int32_t>(j)));
    const ViewRecipe values = t.argument("values", in, permuted(in, stable_order(keys, PAR_ASCENDING)));
    t.operand({.columns = {values}, .map = parse("(x) => abs(x)")});
    t.operand(values);
    return t.calling([](par_context* context, const Operands& a) {
        return par_sort_by_key(context, a[0], a[1], PAR_ASCENDING);
    });
}

Trial sort_by_comparison(ViewTrial& t) {
    struct Row {
        uint8_t tag;
        int32_t key;
    };
    const Table rows = t.rows({PAR_U8, PAR_I32});
    t.updated("records", rows, permuted(rows, stable_order(rows[1], PAR_ASCENDING)));
    t.uses_callback = true;
    return t.calling([](par_context* context, const Operands& a) {
        const par_less_fn less = [](void* /*user*/, const void* x, const void* y) -> int32_t {
            return static_cast<const Row*>(x)->key < static_cast<const Row*>(y)->key ? 1 : 0;
        };
        return par_sort_by_comparison(context, a[0], less, nullptr);
    });
}

// An empty range gives -1.
size_t first_extreme(const Column& singles, size_t first, size_t end, bool is_max) {
    const auto beats = [&](float a, float b) {
        if (std::isnan(a) || std::isnan(b)) return !std::isnan(b);
        return is_max ? std::pair(a, !std::signbit(a)) > std::pair(b, !std::signbit(b))
                      : std::pair(a, !std::signbit(a)) < std::pair(b, !std::signbit(b));
    };
    size_t best = SIZE_MAX;
    for (size_t j = first; j < end; ++j) {
        if (j == first || beats(singles.get<float>(j), singles.get<float>(best))) best = j;
    }
    return best;
}

Trial segmented_extremes(ViewTrial& t, bool is_max) {
    const Table in = tied_keys({PAR_F32}, t.size, t.random.next());
    const Positions offsets = t.offsets();
    Positions found(offsets.size() - 1);
    for (size_t s = 0; s < found.size(); ++s)
        found[s] = first_extreme(in[0], offsets[s], offsets[s + 1], is_max);
    t.input("in", in);
    t.input("offsets", offsets, PAR_U32);
    t.output("out", found, PAR_I32);
    return t.calling([=](par_context* context, const Operands& a) {
        return (is_max ? par_segmented_argmax : par_segmented_argmin)(context, a[0], a[1], a[2]);
    });
}

Trial extremes_of_halves(ViewTrial& t, bool wants_both) {
    const Table in = generate(Types{PAR_F16}, t.size + 1, Pattern::kNormal, t.random.next());
    const Column singles = converted(in[0], PAR_F32);
    const Positions found{first_extreme(singles, 0, singles.size, false),
                          first_extreme(singles, 0, singles.size, true)};
    t.input("in", in);
    wants_both ? t.output("out", permuted(in, found)) : t.output("out", Positions{found[1]}, PAR_I32);
    return t.calling([=](par_context* context, const Operands& a) {
        return (wants_both ? par_minmax : par_argmax)(context, a[0], a[1]);
    });
}

}  // namespace

ViewCases tuple_sort_cases() {
    ViewCases cases{
        {"par_sort_by_key of an array by its own map", sort_by_own_map, false},
        {"par_sort_by_comparison of two columns", sort_by_comparison},
        {"par_segmented_argmin of f32", [](ViewTrial& t) { return segmented_extremes(t, false); }},
        {"par_segmented_argmax of f32", [](ViewTrial& t) { return segmented_extremes(t, true); }},
        {"par_argmax of f16", [](ViewTrial& t) { return extremes_of_halves(t, false); }},
        {"par_minmax of f16", [](ViewTrial& t) { return extremes_of_halves(t, true); }},
    };
    const auto add = [&](const SortCase& c, const std::string& call,
                         Trial (SortCase::*make)(ViewTrial&) const) {
        cases.push_back({c.describe(call), [=](ViewTrial& t) { return (c.*make)(t); }});
    };
    const SortCase integers{{PAR_I8, PAR_U16, PAR_I32}, 0b010, PAR_DESCENDING};
    const SortCase one_word{{PAR_I32, PAR_F32}, 0b10, PAR_ASCENDING};
    const SortCase three_words{{PAR_F16, PAR_BF16, PAR_BOOL, PAR_F64, PAR_I32}, 0b01001, PAR_DESCENDING};
    for (const bool has_segments : {false, true}) {
        for (SortCase c : {integers, one_word, three_words}) {
            c.has_segments = has_segments;
            if (c.types != one_word.types) add(c, "sort", &SortCase::sort);
            if (c.types == integers.types) continue;
            add(c, "sort_by_key", &SortCase::sort_by_key);
            add(c, "argsort", &SortCase::argsort);
            if (!has_segments || c.types == one_word.types) add(c, "top_k", &SortCase::top_k);
            if (!has_segments) add(c, "is_sorted", &SortCase::is_sorted);
        }
    }
    return cases;
}

}  // namespace conformance
