#include "conformance/selections.h"

#include <limits>

#include "conformance/check_list.h"
#include "conformance/maps.h"
#include "conformance/pieces.h"
#include "conformance/reference.h"

namespace conformance {
namespace {

using Columns = std::vector<Column>;
using Wanted = std::vector<bool>;

// One tested array, whose elements are element(wanted, random).
template <class Element>
auto one_array(Element element) {
    return [=](const Wanted& wanted, Random& random) {
        return Columns{tabulate(wanted.size(), [&](size_t j) { return element(wanted[j], random); })};
    };
}

template <class T>
T fraction_or_zero(bool wanted, Random& random) {
    using Limits = std::numeric_limits<T>;
    const T magnitude =
        wanted ? random.pick(std::array{T{0.5}, Limits::quiet_NaN(), Limits::denorm_min(), T{256}}) : 0;
    return random.one_in(2) ? magnitude : -magnitude;
}

Predicate fraction_callback() {
    const par_map_fn callback = [](void* /*user*/, const void* const* in, void* out, size_t /*first*/,
                                   size_t count) -> int32_t {
        std::memcpy(out, in[0], count * sizeof(double));
        return 0;
    };
    const par_type type = PAR_F64;
    par_op* op = nullptr;
    return {"a callback that gives f64",
            own(par_op_map_callback(callback, nullptr, &type, 1, type, &op), op),
            one_array(fraction_or_zero<double>),
            [](const Columns& in, size_t j) { return in[0].get<double>(j) != 0; },
            true,
            true};
}

// Has the element's index in it, so that a wrong `first` shows.
Predicate record_test_callback() {
    using Record = std::array<uint8_t, 3>;
    const par_map_fn callback = [](void* /*user*/, const void* const* in, void* out, size_t first,
                                   size_t count) -> int32_t {
        for (size_t j = 0; j < count; ++j)
            static_cast<uint8_t*>(out)[j] =
                static_cast<const Record*>(in[0])[j][1] != (first + j) % 251 ? 0x80 : 0;
        return 0;
    };
    const auto make_tested = [](const Wanted& wanted, Random& random) {
        return Columns{tabulate(wanted.size(), [&](size_t j) {
            const auto byte = static_cast<uint8_t>(random.next());
            return Record{byte, static_cast<uint8_t>(j % 251 + (wanted[j] ? 1 : 0)), byte};
        })};
    };
    const par_type type = type_of<Record>();
    par_op* op = nullptr;
    return {"a callback over records",
            own(par_op_map_callback(callback, nullptr, &type, 1, PAR_U8, &op), op),
            make_tested,
            [](const Columns& in, size_t j) { return in[0].get<Record>(j)[1] != j % 251; },
            true,
            true};
}

// Most have true results that a conversion to a narrow integer would make 0.
std::vector<Predicate> predicates() {
    const auto expression = [](const std::string& text, const auto& make_tested, const auto& holds,
                               bool can_test_in) {
        return Predicate{text, parse(text), make_tested, holds, can_test_in};
    };
    return {
        is_negative(),
        expression(
            "(x) => x", one_array(fraction_or_zero<float>),
            [](const Columns& in, size_t j) { return in[0].get<float>(j) != 0; }, true),
        expression(
            "(x) => x & 256", one_array([](bool wanted, Random& random) {
                return static_cast<uint16_t>((random.next() & ~256U) | (wanted ? 256 : 0));
            }),
            [](const Columns& in, size_t j) { return (in[0].get<uint16_t>(j) & 256) != 0; }, true),
        expression(
            "(x, flag) => (x | 1) * flag << 32",
            [](const Wanted& wanted, Random& random) {
                return Columns{
                    generate(PAR_U64, wanted.size(), Pattern::kRandomBits, random.next()),
                    tabulate(wanted.size(), [&](size_t j) { return static_cast<uint8_t>(wanted[j]); })};
            },
            [](const Columns& in, size_t j) { return in[1].get<uint8_t>(j) != 0; }, true),
        expression(
            "(flags) => flags[i / 2]",
            [](const Wanted& wanted, Random& /*random*/) {
                return Columns{tabulate(wanted.size() / 2,
                                        [&](size_t j) { return static_cast<uint8_t>(wanted[2 * j]); })};
            },
            [](const Columns& in, size_t j) { return j / 2 < in[0].size && in[0].get<uint8_t>(j / 2) != 0; },
            false),
        expression(
            "() => i % 3", [](const Wanted& /*wanted*/, Random& /*random*/) { return Columns{}; },
            [](const Columns& /*in*/, size_t j) { return j % 3 != 0; }, false),
        fraction_callback(),
        record_test_callback(),
    };
}

struct Share {
    const char* name;
    bool (*wants)(size_t index, size_t size, Random& random);
};

constexpr auto kShares = std::to_array<Share>({
    {"nearly all", [](size_t, size_t, Random& random) { return !random.one_in(300); }},
    {"all", [](size_t, size_t, Random&) { return true; }},
    {"none", [](size_t, size_t, Random&) { return false; }},
    {"half", [](size_t, size_t, Random& random) { return random.one_in(2); }},
    {"a third", [](size_t, size_t, Random& random) { return random.one_in(3); }},
    {"a few", [](size_t, size_t, Random& random) { return random.one_in(300); }},
    {"the last", [](size_t index, size_t size, Random&) { return index + 1 == size; }},
    {"long stretches", [](size_t index, size_t size, Random&) { return index * 5 / size % 2 == 0; }},
});

struct SelectCase {
    SelectCall call;
    Predicate keep;
    Share share;
    std::optional<par_type> type;  // none if `in` is tested
    size_t spare;

    std::string describe() const {
        return std::string(call == SelectCall::kCopyIf ? "par_copy_if of " : "par_partition of ") +
               (type ? type_name(*type) : "the tested array") + " with " + keep.name + ", keeping " +
               share.name;
    }

    Trial operator()(size_t size, uint64_t seed) const {
        Random random(seed);
        Wanted wanted(size);
        for (size_t j = 0; j < size; ++j) wanted[j] = share.wants(j, size, random);
        std::optional<Column> in;
        if (type) in = generate(*type, size, Pattern::kRandomBits, seed);
        return select_trial(call, in, keep.make_tested(wanted, random), keep, spare);
    }
};

void add_selections(CheckList& list, SelectCall call) {
    Deck<Predicate> keeps(list.random, predicates());
    Deck<Share> shares(list.random, kShares);
    Deck<par_type> types(list.random, kMovedTypes);
    for (const size_t size : swept_sizes(4)) {
        SelectCase c{call, keeps.draw(), shares.draw(), std::nullopt, list.random.below(3)};
        if (!c.keep.can_test_in || list.random.one_in(2)) c.type = types.draw();
        list.add(c.describe(), size, c);
    }
    for (const Share& share : kShares) {
        const SelectCase c{call, is_negative(), share, std::nullopt, 0};
        list.add(c.describe(), 150'001, CheckList::kPacked, c);
    }
    const SelectCase large{call, is_negative(), kShares[0], PAR_F64, 0};
    list.add(large.describe(), streamed_size(PAR_F64) * 101 / 100, CheckList::kOffset, large);
}

void add_uniques(CheckList& list) {
    Deck<par_type> types(list.random, kNumberTypes);
    Deck<Cut> cuts(list.random, kCuts);
    for (const size_t check_size : swept_sizes(2)) {
        const par_type type = types.draw();
        const Cut cut = cuts.draw();
        list.add("par_unique of " + type_name(type) + " (" + name_of(cut) + ")", check_size,
                 [=](size_t size, uint64_t seed) {
                     return unique_trial(keys_in_runs(type, size, cut, seed), seed % 3);
                 });
    }
    for (const par_type type : {PAR_F32, PAR_F64}) {
        list.add("par_unique of " + type_name(type) + " (edge values)", 3000,
                 [=](size_t size, uint64_t seed) {
                     return unique_trial(generate(type, size, Pattern::kEdgeValues, seed), 0);
                 });
    }
}

}  // namespace

Predicate is_negative() {
    const std::string text = "(x, limit) => x < limit";
    return {text, parse(text, {Column::of<int32_t>({0})}), one_array([](bool wanted, Random& random) {
                const auto magnitude = static_cast<int32_t>(random.below(INT32_MAX));
                return wanted ? ~magnitude : magnitude;
            }),
            [](const Columns& in, size_t j) { return in[0].get<int32_t>(j) < 0; }};
}

Trial select_trial(SelectCall call, const std::optional<Column>& in, const Columns& tested,
                   const Predicate& keep, size_t spare) {
    const Column& elements = in ? *in : tested[0];
    std::vector<size_t> order;
    std::vector<size_t> others;
    for (size_t j = 0; j < elements.size; ++j) (keep.holds(tested, j) ? order : others).push_back(j);
    const size_t kept = order.size();
    if (call == SelectCall::kPartition) order.insert(order.end(), others.begin(), others.end());

    Trial trial{.uses_callback = keep.is_callback};
    if (in) trial.arguments.push_back(packed_input("in", *in));
    const size_t first_tested = trial.arguments.size();
    for (size_t k = 0; k < tested.size(); ++k)
        trial.arguments.push_back(packed_input("tested[" + std::to_string(k) + "]", tested[k]));
    trial.arguments.push_back(roomy_output("out", permuted(elements, order), elements.size + spare));
    trial.call = [=, op = keep.op, tested_count = tested.size()](par_context* context, const Arrays& a) {
        return call_counting(kept, [&](size_t* count) {
            return (call == SelectCall::kCopyIf ? par_copy_if : par_partition)(
                context, a[0], tested_count != 0 ? &a[first_tested] : nullptr, tested_count, a.back(),
                op.get(), count);
        });
    };
    return trial;
}

Trial unique_trial(const Column& keys, size_t spare) {
    const Column firsts = first_of_each_run(keys);
    return {{packed_input("keys", keys), roomy_output("out", firsts, keys.size + spare)},
            [runs = firsts.size](par_context* context, const Arrays& a) {
                return call_counting(runs,
                                     [&](size_t* count) { return par_unique(context, a[0], a[1], count); });
            }};
}

std::vector<Check> select_checks() {
    CheckList list;
    add_selections(list, SelectCall::kCopyIf);
    add_selections(list, SelectCall::kPartition);
    add_uniques(list);
    return std::move(list.checks);
}

}  // namespace conformance
