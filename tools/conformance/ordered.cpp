#include "conformance/ordered.h"

#include <algorithm>

#include "conformance/check_list.h"
#include "conformance/reference.h"

namespace conformance {
namespace {

// A number that follows from the check's size, and is no greater.
struct Part {
    const char* name;
    size_t (*of)(size_t size);
};

constexpr Part kHalf{"half", [](size_t size) { return size / 2; }};
constexpr auto kParts = std::to_array<Part>({
    {"none", [](size_t /*size*/) { return size_t{0}; }},
    {"one", [](size_t size) { return std::min<size_t>(size, 1); }},
    {"ten", [](size_t size) { return std::min<size_t>(size, 10); }},
    {"a fiftieth", [](size_t size) { return size / 50; }},
    {"a third", [](size_t size) { return size / 3; }},
    kHalf,
    {"all but one", [](size_t size) { return size - std::min<size_t>(size, 1); }},
    {"all", [](size_t size) { return size; }},
});

struct Keys {
    par_type type;
    Pattern pattern;
    par_order order;
    Part part;

    Column make(size_t size, uint64_t seed) const { return generate(type, size, pattern, seed); }

    std::string describe() const {
        return ", " + order_name(order) + ", " + type_name(type) + " keys (" + name_of(pattern) + ")";
    }
};

// Calls add(keys, size) for swept sizes, and then for NaNs and zeros in both orders.
void sweep(Random& random, size_t rounds, const std::function<void(const Keys& keys, size_t size)>& add) {
    Deck<par_type> types(random, kNumberTypes);
    Deck<Pattern> patterns(
        random, {Pattern::kRandomBits, Pattern::kNormal, Pattern::kEdgeValues, Pattern::kRareEdgeValues,
                 Pattern::kFewDistinct, Pattern::kAllEqual, Pattern::kAscending, Pattern::kDescendingWithTies,
                 Pattern::kSharedHighBits});
    Deck<par_order> orders(random, kOrders);
    Deck<Part> parts(random, kParts);
    for (const size_t size : swept_sizes(rounds))
        add({types.draw(), patterns.draw(), orders.draw(), parts.draw()}, size);
    for (const par_type type : {PAR_F32, PAR_F64}) {
        for (const par_order order : kOrders) add({type, Pattern::kEdgeValues, order, kHalf}, 3001);
        add({type, Pattern::kEdgeValues, orders.draw(), kHalf}, 200'003);
    }
}

// A search does not look at the order of its keys, but must stay within its arrays.
void add_unsorted(CheckList& list, const std::string& call,
                  const std::function<CheckList::Make(const Keys&)>& maker) {
    for (const size_t check_size : {70, 3000, 200'003}) {
        const Keys keys{list.random.pick(kNumberTypes), Pattern::kRareEdgeValues, list.random.pick(kOrders),
                        kHalf};
        list.add(call + keys.describe() + " that are not sorted", check_size,
                 [=, make = maker(keys)](size_t size, uint64_t seed) {
                     Trial trial = with_unspecified_outputs(make(size, seed), PAR_OK);
                     trial.arguments[0].before = keys.make(trial.arguments[0].before.size, seed);
                     return trial;
                 });
    }
}

void add_searches(CheckList& list, Bound bound) {
    const std::string call = bound == Bound::kLower ? "par_lower_bound" : "par_upper_bound";
    Deck<par_type> position_types(list.random, kIndexTypes);
    const auto maker = [&](const Keys& keys) -> CheckList::Make {
        return [=, position_type = position_types.draw()](size_t size, uint64_t seed) {
            // Every other needle is one of the keys, however sparse those are.
            const Column all = keys.make(size, seed);
            const size_t searched = keys.part.of(size);
            Column needles = slice(all, searched, size - searched);
            Random random(seed);
            for (size_t j = 0; searched != 0 && j < needles.size; j += 2)
                std::memcpy(needles.at(j), all.at(random.below(searched)), all.element_size);
            if (random.one_in(4)) needles = sorted(needles, keys.order);
            return search_trial(bound, sorted(slice(all, 0, searched), keys.order), needles, position_type,
                                keys.order);
        };
    };
    sweep(list.random, 1, [&](const Keys& keys, size_t size) {
        list.add(call + keys.describe() + ", " + keys.part.name + " sorted and the rest needles", size,
                 maker(keys));
    });
    add_unsorted(list, call, maker);
}

CheckList::Make merge_maker(const Keys& keys, std::optional<par_type> value_type) {
    return [=](size_t size, uint64_t seed) {
        const Column all = keys.make(size, seed);
        const size_t first = keys.part.of(size);
        std::optional<Column> values;
        if (value_type) values = generate(*value_type, size, Pattern::kRandomBits, ~seed);
        return merge_trial(sorted(slice(all, 0, first), keys.order),
                           sorted(slice(all, first, size - first), keys.order), values, keys.order);
    };
}

void add_merges(CheckList& list, bool has_values) {
    const std::string call = has_values ? "par_merge_by_key" : "par_merge";
    Deck<par_type> value_types(list.random, kMovedTypes);
    const auto draw_value_type = [&] {
        return has_values ? std::optional(value_types.draw()) : std::nullopt;
    };
    sweep(list.random, 1, [&](const Keys& keys, size_t size) {
        const std::optional<par_type> value_type = draw_value_type();
        list.add(call + keys.describe() + ", " + keys.part.name + " in a" +
                     (value_type ? ", " + type_name(*value_type) + " values" : ""),
                 size, merge_maker(keys, value_type));
    });
    Deck<size_t> sides(list.random, {0, 1});
    for (const size_t check_size : {70, 3000, 200'003}) {
        for (const bool is_shuffled : {true, false}) {
            const Keys keys{list.random.pick(kNumberTypes), Pattern::kRandomBits, list.random.pick(kOrders),
                            kHalf};
            list.add(call + keys.describe() + (is_shuffled ? ", one side shuffled" : ", one key misplaced"),
                     check_size,
                     [=, side = sides.draw(), make = merge_maker(keys, draw_value_type())](size_t size,
                                                                                           uint64_t seed) {
                         Trial trial = make(size, seed);
                         Column& own = trial.arguments[side].before;
                         const Column others = keys.make(own.size, ~seed);
                         if (is_shuffled || own.size == 0) {
                             own = others;
                         } else {
                             overwrite(own, seed % own.size, slice(others, 0, 1));
                         }
                         const bool is_sorted = sorted(own, keys.order).bytes == own.bytes;
                         return with_unspecified_outputs(std::move(trial),
                                                         is_sorted ? PAR_OK : PAR_ERROR_INDEX);
                     });
        }
    }
}

void add_top_ks(CheckList& list) {
    Deck<par_type> index_types(list.random, kIndexTypes);
    Deck<TopOutputs> choices(list.random,
                             {TopOutputs::kBoth, TopOutputs::kBoth, TopOutputs::kKeys, TopOutputs::kIndices});
    const auto add = [&](const Keys& keys, size_t check_size) {
        const par_type index_type = index_types.draw();
        const TopOutputs outputs = choices.draw();
        list.add("par_top_k" + keys.describe() + ", taking " + keys.part.name +
                     (outputs == TopOutputs::kIndices ? ", no keys_out" : "") +
                     (outputs == TopOutputs::kKeys ? ", no indices_out"
                                                   : ", " + type_name(index_type) + " indices"),
                 check_size, [=](size_t size, uint64_t seed) {
                     return top_k_trial(keys.make(size, seed), keys.part.of(size), outputs, index_type,
                                        keys.order);
                 });
    };
    sweep(list.random, 2, add);
    // A few of many is the usual call. With these, every key beats those so far, or ties with the k-th.
    for (const Pattern pattern : {Pattern::kAscending, Pattern::kMostlyOneKey, Pattern::kEdgeValues}) {
        for (const Part& part : {kParts[2], kParts[3]})
            add({PAR_F32, pattern, PAR_DESCENDING, part}, 200'003);
    }
}

}  // namespace

Trial search_trial(Bound bound, const Column& sorted_keys, const Column& needles, par_type position_type,
                   par_order order) {
    // In a stable sort of both, a needle goes before equal keys if the needles come first, and else after
    // them.
    const bool is_lower = bound == Bound::kLower;
    const size_t first_needle = is_lower ? 0 : sorted_keys.size;
    std::vector<size_t> positions(needles.size);
    size_t keys_passed = 0;
    for (const size_t j :
         stable_order(is_lower ? joined(needles, sorted_keys) : joined(sorted_keys, needles), order)) {
        if (j >= first_needle && j < first_needle + needles.size) {
            positions[j - first_needle] = keys_passed;
        } else {
            ++keys_passed;
        }
    }
    return {{packed_input("sorted", sorted_keys), packed_input("needles", needles),
             output("out", Layout::kPacked, index_column(positions, position_type))},
            [=](par_context* context, const Arrays& a) {
                return (is_lower ? par_lower_bound : par_upper_bound)(context, a[0], a[1], a[2], order);
            }};
}

Trial merge_trial(const Column& a, const Column& b, const std::optional<Column>& values, par_order order) {
    const Column keys = joined(a, b);
    const std::vector<size_t> positions = stable_order(keys, order);
    if (!values) {
        return {{packed_input("a", a), packed_input("b", b),
                 output("out", Layout::kPacked, permuted(keys, positions))},
                [=](par_context* context, const Arrays& x) {
                    return par_merge(context, x[0], x[1], x[2], order);
                }};
    }
    return {{packed_input("a_keys", a), packed_input("b_keys", b),
             packed_input("a_values", slice(*values, 0, a.size)),
             packed_input("b_values", slice(*values, a.size, b.size)),
             output("keys_out", Layout::kPacked, permuted(keys, positions)),
             output("values_out", Layout::kPacked, permuted(*values, positions))},
            [=](par_context* context, const Arrays& x) {
                return par_merge_by_key(context, x[0], x[2], x[1], x[3], x[4], x[5], order);
            }};
}

Trial top_k_trial(const Column& keys, size_t k, TopOutputs outputs, par_type index_type, par_order order) {
    std::vector<size_t> positions = stable_order(keys, order);
    positions.resize(k);
    const bool has_keys = outputs != TopOutputs::kIndices;
    const bool has_indices = outputs != TopOutputs::kKeys;
    Trial trial{{packed_input("keys", keys)}, [=](par_context* context, const Arrays& a) {
                    return par_top_k(context, a[0], has_keys ? a[1] : par_array{},
                                     has_indices ? a.back() : par_array{}, order);
                }};
    if (has_keys) trial.arguments.push_back(output("keys_out", Layout::kPacked, permuted(keys, positions)));
    if (has_indices)
        trial.arguments.push_back(
            output("indices_out", Layout::kPacked, index_column(positions, index_type)));
    return trial;
}

std::vector<Check> ordered_checks() {
    CheckList list;
    for (const Bound bound : {Bound::kLower, Bound::kUpper}) add_searches(list, bound);
    for (const bool has_values : {false, true}) add_merges(list, has_values);
    const Keys large{PAR_U64, Pattern::kNearlySorted, PAR_ASCENDING, kHalf};
    list.add("par_merge" + large.describe(), streamed_size(large.type), CheckList::kOffset,
             merge_maker(large, std::nullopt));
    add_top_ks(list);
    return std::move(list.checks);
}

}  // namespace conformance
