// Searches, merges and set operations on tuples of keys.
#include <algorithm>
#include <iterator>

#include "conformance/view_cases.h"

namespace conformance {
namespace {

enum class Search : uint8_t { kLowerBound, kUpperBound, kBinarySearch };
enum class SetOperation : uint8_t { kUnion, kIntersection, kDifference, kSymmetricDifference };

struct KeyFormat {
    Types types;
    uint64_t descending;
    par_order order;
};

// Two sorted lists, as positions in one table of keys.
struct Sides {
    Sides(ViewTrial& t, const KeyFormat& format)
        : keys(tied_keys(format.types, t.size + t.size / 2, t.random.next())),
          key_order(keys, format.order, format.descending) {
        const Positions sorted = key_order.sorted({0, t.size, keys[0].size});
        a.assign(sorted.data(), sorted.data() + t.size);
        b.assign(sorted.data() + t.size, sorted.data() + sorted.size());
        if (t.random.one_in(2)) a.swap(b);
    }

    // A direction on either side counts.
    void add_keys(ViewTrial& t, uint64_t descending) const {
        const size_t unmarked = t.random.below(3);
        t.input("a", permuted(keys, a), unmarked == 0 ? 0 : descending);
        t.input("b", permuted(keys, b), unmarked == 1 ? 0 : descending);
    }

    Table keys;
    KeyOrder key_order;
    Positions a;
    Positions b;
};

Trial search(ViewTrial& t, const KeyFormat& format, Search which) {
    Sides sides(t, format);
    sides.b = shuffled(sides.b, t.random);
    Positions found;
    for (const size_t needle : sides.b) {
        const auto [low, high] =
            std::equal_range(sides.a.begin(), sides.a.end(), needle, sides.key_order.less());
        const auto start = which == Search::kBinarySearch ? low : sides.a.begin();
        found.push_back(static_cast<size_t>((which == Search::kLowerBound ? low : high) - start));
    }
    sides.add_keys(t, format.descending);
    t.output("out", found, which == Search::kBinarySearch ? PAR_BOOL : PAR_I32);
    const auto call =
        std::array{par_lower_bound, par_upper_bound, par_binary_search}.at(static_cast<size_t>(which));
    return t.calling([call, order = format.order](par_context* context, const Operands& a) {
        return call(context, a[0], a[1], a[2], order);
    });
}

// Keys that are all equal stay as they are.
void spoil_order(ViewTrial& t, Sides& sides) {
    std::ranges::reverse(sides.b);
    if (!std::ranges::is_sorted(sides.b, sides.key_order.less())) t.status = PAR_ERROR_INDEX;
    if (t.status == PAR_OK) std::ranges::reverse(sides.b);
}

Trial merge(ViewTrial& t, const KeyFormat& format, bool has_values, bool is_spoilt) {
    Sides sides(t, format);
    Positions merged;
    std::ranges::merge(sides.a, sides.b, std::back_inserter(merged), sides.key_order.less());
    if (is_spoilt) spoil_order(t, sides);
    sides.add_keys(t, format.descending);
    t.output("keys_out", permuted(sides.keys, merged));
    if (has_values) {
        const Table values =
            generate({PAR_I32, PAR_F32, PAR_RECORD(3)}, merged.size(), Pattern::kNormal, t.random.next());
        t.input("a_values", permuted(values, sides.a));
        t.input("b_values", permuted(values, sides.b));
        t.output("values_out", permuted(values, merged));
    }
    return t.calling([has_values, order = format.order](par_context* context, const Operands& a) {
        return has_values ? par_merge_by_key(context, a[0], a[3], a[1], a[4], a[2], a[5], order)
                          : par_merge(context, a[0], a[1], a[2], order);
    });
}

Positions kept_by(SetOperation which, const Sides& sides) {
    Positions kept;
    const auto apply = [&](const auto& algorithm) {
        algorithm(sides.a, sides.b, std::back_inserter(kept), sides.key_order.less());
    };
    switch (which) {
        case SetOperation::kUnion: apply(std::ranges::set_union); break;
        case SetOperation::kIntersection: apply(std::ranges::set_intersection); break;
        case SetOperation::kDifference: apply(std::ranges::set_difference); break;
        case SetOperation::kSymmetricDifference: apply(std::ranges::set_symmetric_difference); break;
    }
    return kept;
}

Trial set_operation(ViewTrial& t, const KeyFormat& format, SetOperation which, bool is_spoilt) {
    Sides sides(t, format);
    const Positions kept = kept_by(which, sides);
    if (is_spoilt) spoil_order(t, sides);
    sides.add_keys(t, format.descending);
    const Room room = t.random.pick(std::array{Room::kExact, Room::kExact, Room::kSpare, Room::kOneShort});
    t.compacted_output("out", permuted(sides.keys, kept), is_spoilt ? Room::kSpare : room);
    const auto call =
        std::array{par_set_union, par_set_intersection, par_set_difference, par_set_symmetric_difference}.at(
            static_cast<size_t>(which));
    // A device checks the order as it writes.
    t.may_write_and_fail = true;
    return t.counting(kept.size(),
                      [call, order = format.order](par_context* context, const Operands& a, size_t* count) {
                          return call(context, a[0], a[1], a[2], order, count);
                      });
}

}  // namespace

ViewCases tuple_search_cases() {
    const KeyFormat single{{PAR_F32}, 0, PAR_DESCENDING};
    const KeyFormat one_word{{PAR_I32, PAR_F32}, 0b10, PAR_ASCENDING};
    const KeyFormat two_words{{PAR_F16, PAR_F64}, 0b01, PAR_DESCENDING};
    ViewCases cases;
    const auto add = [&](const std::string& call, const KeyFormat& format, auto make, auto... options) {
        cases.push_back({call + " of " + type_names(format.types),
                         [=](ViewTrial& t) { return make(t, format, options...); }});
    };
    add("par_lower_bound", one_word, search, Search::kLowerBound);
    add("par_upper_bound", two_words, search, Search::kUpperBound);
    add("par_binary_search", single, search, Search::kBinarySearch);
    add("par_merge", two_words, merge, false, false);
    add("par_merge_by_key", one_word, merge, true, false);
    add("par_merge with one side out of order", one_word, merge, false, true);
    const KeyFormat bytes{{PAR_I8}, 0, PAR_ASCENDING};
    const KeyFormat wide{{PAR_U64}, 0, PAR_ASCENDING};
    for (const KeyFormat& format : {single, bytes}) {
        add("par_set_union", format, set_operation, SetOperation::kUnion, false);
        add("par_set_intersection", format, set_operation, SetOperation::kIntersection, false);
        add("par_set_difference", format, set_operation, SetOperation::kDifference, false);
        add("par_set_symmetric_difference", format, set_operation, SetOperation::kSymmetricDifference, false);
    }
    for (const KeyFormat& format : {wide, one_word})
        add("par_set_union", format, set_operation, SetOperation::kUnion, false);
    add("par_set_difference with one side out of order", single, set_operation, SetOperation::kDifference,
        true);
    return cases;
}

}  // namespace conformance
