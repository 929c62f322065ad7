#include "conformance/moves.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "conformance/check_list.h"
#include "conformance/reference.h"
#include "conformance/sizes.h"

namespace conformance {
namespace {

enum class Move : uint8_t { kGather, kScatter, kScatterUnique };

std::string name_of(Move move) {
    return std::array{"par_gather", "par_scatter", "par_scatter_unique"}.at(static_cast<size_t>(move));
}

struct Addressing {
    const char* name;
    size_t (*range)(size_t size);
    bool repeats;

    std::vector<size_t> indices(size_t size, uint64_t seed) const {
        std::vector<size_t> all = shuffled_indices(range(size), seed);
        all.resize(size);
        Random random(seed);
        if (repeats) std::ranges::generate(all, [&] { return random.below(range(size)); });
        return all;
    }
};

constexpr auto kAddressings = std::to_array<Addressing>({
    {"a permutation", [](size_t size) { return size; }, false},
    {"half of a longer array", [](size_t size) { return 2 * size + 1; }, false},
    {"some repeated", [](size_t size) { return size; }, true},
    {"all in three elements", [](size_t /*size*/) { return size_t{3}; }, true},
});

Trial indexed_trial(Move move, par_type type, par_type index_type, const Addressing& addressing, size_t size,
                    uint64_t seed) {
    const bool gathers = move == Move::kGather;
    const size_t range = addressing.range(size);
    const Column in = generate(type, gathers ? range : size, Pattern::kRandomBits, seed);
    const std::vector<size_t> indices = addressing.indices(size, seed);
    return gathers ? gather_trial(in, indices, index_type)
                   : scatter_trial(in, indices, index_type, range,
                                   move == Move::kScatter ? par_scatter : par_scatter_unique);
}

void add_indexed(CheckList& list, Move move) {
    Deck<par_type> types(list.random, kMovedTypes);
    Deck<par_type> index_types(list.random, kIndexTypes);
    Deck<Addressing> addressings(
        list.random, std::span(kAddressings).first(move == Move::kScatterUnique ? 2 : kAddressings.size()));
    const std::string call = name_of(move);
    for (const size_t check_size : swept_sizes(2)) {
        const par_type type = types.draw();
        const par_type index_type = index_types.draw();
        const Addressing addressing = addressings.draw();
        list.add(call + " of " + type_name(type) + " by " + type_name(index_type) + " indices (" +
                     addressing.name + ")",
                 check_size, [=](size_t size, uint64_t seed) {
                     return indexed_trial(move, type, index_type, addressing, size, seed);
                 });
    }
    if (move == Move::kScatter) {
        // These outputs are large enough for their pages to be shared out among a few threads, or many.
        for (const par_type type :
             std::to_array<par_type>({PAR_U8, PAR_F64, PAR_RECORD(40), PAR_RECORD(5000)})) {
            const par_type index_type = index_types.draw();
            list.add(
                call + " of " + type_name(type) + " by " + type_name(index_type) + " indices (some repeated)",
                (type == PAR_U8 ? 2 * tuning::kLargestUnsharedScatterBytes
                                : tuning::kLargestSerialScatterBytes) /
                        par_type_size(type) +
                    77,
                [=](size_t size, uint64_t seed) {
                    return indexed_trial(move, type, index_type, kAddressings[2], size, seed);
                });
        }
    }
    if (move == Move::kGather) {
        list.add("par_gather of record(40) by u32 indices", streamed_size(PAR_RECORD(40)), CheckList::kOffset,
                 [](size_t size, uint64_t seed) {
                     return indexed_trial(Move::kGather, PAR_RECORD(40), PAR_U32, kAddressings[0], size,
                                          seed);
                 });
    }
}

void add_bad_indices(CheckList& list, Move move) {
    Deck<par_type> types(list.random, kMovedTypes);
    Deck<size_t> sizes(list.random, kFaultSizes);
    Deck<size_t> halves(list.random, {0, 1, 2});
    const std::string call = name_of(move);
    for (const par_type index_type : kIndexTypes) {
        // 0 stands for the array's size. The last two are in range if cut to 32 bits, or if scaled to bytes.
        std::vector<size_t> bad_indices{0, SIZE_MAX, size_t{1} << (8 * par_type_size(index_type) - 1)};
        if (par_type_size(index_type) == 8)
            bad_indices.insert(bad_indices.end(), {size_t{1} << 32, size_t{1} << 62});
        for (const size_t bad : bad_indices) {
            const par_type type = types.draw();
            const size_t half = halves.draw();
            list.add(call + " of " + type_name(type) + " with one bad " + type_name(index_type) + " index, " +
                         (bad == 0 ? "the size" : format_column(index_column({bad}, index_type))),
                     sizes.draw(), [=](size_t size, uint64_t seed) {
                         Trial trial = indexed_trial(move, type, index_type, kAddressings[0], size, seed);
                         overwrite(trial.arguments[1].before, (size - 1) * half / 2,
                                   index_column({bad == 0 ? size : bad}, index_type));
                         return with_unspecified_outputs(std::move(trial), PAR_ERROR_INDEX);
                     });
        }
    }
    list.add(call + " with indices into an empty array", 5, [=](size_t size, uint64_t seed) {
        Trial trial = indexed_trial(move, PAR_F32, PAR_I32, kAddressings[0], size, seed);
        const bool gathers = move == Move::kGather;
        trial.arguments[gathers ? 0 : 2] = packed_input(gathers ? "in" : "out", Column(PAR_F32, 0));
        return with_unspecified_outputs(std::move(trial), PAR_ERROR_INDEX);
    });
}

void add_fills(CheckList& list) {
    const auto fill = [](par_type type) {
        return [=](size_t size, uint64_t seed) {
            return fill_trial(generate(type, 1, Pattern::kRandomBits, seed), size);
        };
    };
    Deck<par_type> types(list.random, kMovedTypes);
    for (const size_t size : swept_sizes(1)) {
        const par_type type = types.draw();
        list.add("par_fill of " + type_name(type), size, fill(type));
    }
    list.add("par_fill of record(5000)", 100, fill(PAR_RECORD(5000)));
    for (const par_type type : std::to_array<par_type>({PAR_F64, PAR_RECORD(40)}))
        list.add("par_fill of " + type_name(type), streamed_size(type), CheckList::kOffset, fill(type));
}

void add_sequences(CheckList& list) {
    Deck<par_type> types(list.random, {PAR_I8, PAR_I64, PAR_F32, PAR_F64});
    Deck<std::pair<size_t, size_t>> given(list.random, {{0, 0}, {0, 1}, {1, 0}, {1, 1}, {1, 1}});
    for (const size_t check_size : swept_sizes(1)) {
        const par_type type = types.draw();
        const Pattern pattern = is_float(type) ? Pattern::kNormal : Pattern::kRandomBits;
        const auto [starts, steps] = given.draw();
        const Column start = generate(type, starts, pattern, list.random.next());
        const Column step = generate(type, steps, pattern, list.random.next());
        list.add("par_sequence of " + type_name(type) + " from " + format_column(start) + " by " +
                     format_column(step),
                 check_size,
                 [=](size_t size, uint64_t /*seed*/) { return sequence_trial(type, size, start, step); });
    }
    // Adding 1 again and again would stop at 2^24.
    list.add("par_sequence of f32", (size_t{1} << 24) + 100, CheckList::kOffset,
             [](size_t size, uint64_t /*seed*/) { return sequence_trial(PAR_F32, size, {}, {}); });
}

}  // namespace

std::vector<size_t> shuffled_indices(size_t size, uint64_t seed) {
    std::vector<size_t> indices(size);
    std::iota(indices.begin(), indices.end(), 0);
    Random random(seed);
    for (size_t j = 1; j < size; ++j) std::swap(indices[j], indices[random.below(j + 1)]);
    return indices;
}

Trial gather_trial(const Column& in, const std::vector<size_t>& indices, par_type index_type) {
    return {{packed_input("in", in), packed_input("indices", index_column(indices, index_type)),
             output("out", Layout::kPacked, permuted(in, indices))},
            [](par_context* context, const Arrays& a) { return par_gather(context, a[0], a[1], a[2]); }};
}

Trial scatter_trial(const Column& in, const std::vector<size_t>& indices, par_type index_type,
                    size_t out_size, ScatterCall scatter) {
    const Column before = generate(in.type, out_size, Pattern::kRandomBits, out_size);
    Argument out{"out", Layout::kPacked, before, before};
    for (size_t j = 0; j < in.size; ++j) std::memcpy(out.after->at(indices[j]), in.at(j), in.element_size);
    return {
        {packed_input("in", in), packed_input("indices", index_column(indices, index_type)), std::move(out)},
        [=](par_context* context, const Arrays& a) { return scatter(context, a[0], a[1], a[2]); }};
}

Trial fill_trial(const Column& value, size_t size) {
    // The value changes once the call returns, which may be before its work is done.
    return {{output("out", Layout::kPacked, permuted(value, std::vector<size_t>(size, 0)))},
            [value](par_context* context, const Arrays& a) {
                thread_local Column passed;
                passed = value;
                const par_status status = par_fill(context, a[0], passed.at(0));
                for (std::byte& byte : passed.bytes) byte = ~byte;
                return status;
            }};
}

Trial sequence_trial(par_type type, size_t size, const Column& start, const Column& step) {
    Column expected(type, size);
    with_type(type, [&]<class T>(T) {
        using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
        const auto first = static_cast<Wrapping>(start.size != 0 ? +start.get<T>(0) : 0);
        const auto each = static_cast<Wrapping>(step.size != 0 ? +step.get<T>(0) : 1);
        for (size_t j = 0; j < size; ++j)
            expected.set(j, static_cast<T>(first + static_cast<Wrapping>(j) * each));
    });
    return {{output("out", Layout::kPacked, std::move(expected))},
            [=](par_context* context, const Arrays& a) {
                return par_sequence(context, a[0], start.first_or_null(), step.first_or_null());
            }};
}

std::vector<Check> move_checks() {
    CheckList list;
    for (const Move move : {Move::kGather, Move::kScatter, Move::kScatterUnique}) {
        add_indexed(list, move);
        add_bad_indices(list, move);
    }
    add_fills(list);
    add_sequences(list);
    return std::move(list.checks);
}

}  // namespace conformance
