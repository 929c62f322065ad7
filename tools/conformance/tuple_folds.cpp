// Reduces and scans of tuples: plain, by key and by segment.
#include <algorithm>

#include "conformance/halves.h"
#include "conformance/pieces.h"
#include "conformance/view_cases.h"

namespace conformance {
namespace {

enum class Results : uint8_t { kTotal, kInclusive, kExclusive };
enum class Pieces : uint8_t { kWhole, kByKey, kSegments };

struct TupleOperator {
    std::string name;
    Operator op;
    Types types;
    std::vector<int32_t> builtins;  // With none, it composes affine maps.
    bool is_callback = false;

    // A bool's reference is wide, since its result is 1 however many elements are.
    StructLayout accumulators() const {
        Types wide;
        for (const par_type type : types)
            wide.push_back(type == PAR_BOOL ? par_type{PAR_U32} : arithmetic_type(type));
        return StructLayout(wide);
    }
};

// Composing these is not commutative, and the struct has padding.
struct Affine {
    uint64_t scale;
    uint32_t shift;
};

Affine composed(Affine a, Affine b) {
    return {a.scale * b.scale, static_cast<uint32_t>(a.shift * b.scale + b.shift)};
}

int32_t compose_block(void* /*user*/, void* total, const void* in, void* out, size_t count) {
    Affine& so_far = *static_cast<Affine*>(total);
    for (size_t j = 0; j < count; ++j) {
        so_far = composed(so_far, static_cast<const Affine*>(in)[j]);
        if (out != nullptr) static_cast<Affine*>(out)[j] = so_far;
    }
    return 0;
}

Fold struct_fold(const TupleOperator& op) {
    if (op.builtins.empty()) return fold_of<Affine>(composed);
    const StructLayout layout = op.accumulators();
    std::vector<Fold> folds(op.builtins.size());
    std::ranges::transform(op.builtins, layout.types, folds.begin(), builtin_fold);
    return [=](std::byte* total, const std::byte* element) {
        for (size_t k = 0; k < folds.size(); ++k)
            folds[k](total + layout.offsets[k], element + layout.offsets[k]);
    };
}

// Gives the pairwise total of each prefix that is not empty. Its blocks are those of its length's set bits.
Column prefix_totals(const Column& elements, const Fold& fold) {
    Column blocks = elements;
    Column totals = elements;
    Column left(elements.type, 1);
    const auto prepend = [&](size_t block, std::byte* total) {
        std::memcpy(left.at(0), blocks.at(block), left.element_size);
        fold(left.at(0), total);
        std::memcpy(total, left.at(0), left.element_size);
    };
    for (size_t length = 1; length <= elements.size; ++length) {
        for (size_t half = 1; length % (2 * half) == 0; half *= 2)
            prepend(length - half - 1, blocks.at(length - 1));
        std::memcpy(totals.at(length - 1), blocks.at(length - 1), totals.element_size);
        for (size_t rest = length & (length - 1); rest != 0; rest &= rest - 1)
            prepend(rest - 1, totals.at(length - 1));
    }
    return totals;
}

struct FoldCase {
    TupleOperator op;
    Pieces pieces;
    Results results;
    bool in_place = false;
    // A plugin may add a whole array in an order of its own, so those sums are exact unless a case asks.
    bool is_deterministic = pieces != Pieces::kWhole;

    std::string describe() const {
        const std::string call =
            std::array{"reduce", "inclusive_scan", "exclusive_scan"}.at(static_cast<size_t>(results));
        return (pieces == Pieces::kSegments ? "par_segmented_" : "par_") + call +
               (pieces == Pieces::kByKey ? "_by_key of " : " of ") + type_names(op.types) + " with " +
               op.name + (in_place ? ", in place" : "");
    }

    bool reduces_by_key() const { return pieces == Pieces::kByKey && results == Results::kTotal; }

    Table make_input(ViewTrial& t) const {
        if (op.is_callback) t.uses_callback = true;
        t.is_deterministic = is_deterministic;
        Table in = t.rows(op.types);
        for (Column& column : in) {
            if (!is_deterministic && is_float(arithmetic_type(column.type)))
                column = generate(Types{column.type}, t.size, Pattern::kSmallIntegers, t.random.next())[0];
        }
        // An even scale would soon hide the elements before it.
        for (size_t j = 0; op.builtins.empty() && j < t.size; ++j) in[0].set(j, in[0].get<uint64_t>(j) | 1);
        return in;
    }

    std::optional<Table> make_init(ViewTrial& t) const {
        const bool needs_one = op.builtins.empty() && (results != Results::kInclusive);
        if (reduces_by_key() || (!needs_one && t.random.one_in(2))) return {};
        return generate(op.types, 1, is_deterministic ? Pattern::kNormal : Pattern::kSmallIntegers,
                        t.random.next());
    }

    Column identity() const {
        const StructLayout layout = op.accumulators();
        Table members;
        for (size_t k = 0; k < op.builtins.size(); ++k)
            members.push_back(builtin_identity(op.builtins[k], layout.types[k]));
        return members.empty() ? Column(layout.type, 1) : layout.packed(members);
    }

    Table expected(const Table& in, const Positions& offsets, const std::optional<Table>& init) const {
        const StructLayout layout = op.accumulators();
        const Fold fold = struct_fold(op);
        const Column elements = layout.packed(converted(in, layout.types));
        const Column start = init ? layout.packed(converted(*init, layout.types)) : identity();
        Column all(layout.type, 0);
        for (size_t s = 0; s + 1 < offsets.size(); ++s) {
            const size_t length = offsets[s + 1] - offsets[s];
            const Column totals = prefix_totals(slice(elements, offsets[s], length), fold);
            Column running = init ? permuted(start, Positions(length + 1)) : joined(start, totals);
            for (size_t j = 0; init && j < length; ++j) fold(running.at(j + 1), totals.at(j));
            all =
                joined(std::move(all), results == Results::kTotal
                                           ? slice(running, length, 1)
                                           : slice(running, results == Results::kInclusive ? 1 : 0, length));
        }
        return converted(layout.unpacked(all), op.types);
    }

    // The operands are what cuts the pieces, the input, and any output.
    par_status call(par_context* context, const Operands& a, const void* init) const {
        const par_array out = a[in_place ? 1 : 2];
        const auto which = static_cast<size_t>(results);
        if (pieces == Pieces::kWhole)
            return std::array{par_reduce, par_inclusive_scan, par_exclusive_scan}.at(which)(
                context, a[1], out, op.op.get(), init);
        if (pieces == Pieces::kSegments) {
            return std::array{par_segmented_reduce, par_segmented_inclusive_scan,
                              par_segmented_exclusive_scan}
                .at(which)(context, a[1], a[0], out, op.op.get(), init);
        }
        return (results == Results::kInclusive ? par_inclusive_scan_by_key : par_exclusive_scan_by_key)(
            context, a[0], a[1], out, op.op.get(), init);
    }

    Positions add_pieces(ViewTrial& t) const {
        Positions offsets{0, t.size};
        if (pieces == Pieces::kWhole) t.left_out();
        if (pieces == Pieces::kSegments) t.input("offsets", offsets = t.offsets(), PAR_U32);
        if (pieces != Pieces::kByKey) return offsets;
        const Table keys = make_keys(t);
        t.input("keys", keys);
        return KeyOrder(keys, PAR_ASCENDING, 0).run_offsets();
    }

    static Table make_keys(ViewTrial& t) {
        return {keys_in_runs(PAR_I32, t.size, Cut::kMixed, t.random.next()),
                keys_in_runs(PAR_F32, t.size, t.random.pick(kCuts), t.random.next())};
    }

    Trial reduce_by_key(ViewTrial& t, Room room) const {
        const Table keys = make_keys(t);
        const Table in = make_input(t);
        Positions starts = KeyOrder(keys, PAR_ASCENDING, 0).run_offsets();
        t.input("keys", keys);
        t.input("values", in);
        t.compacted_output("values_out", expected(in, starts, {}), room, same_number);
        starts.pop_back();
        t.random.one_in(3) ? t.left_out()
                           : t.compacted_output("keys_out", permuted(keys, starts), Room::kExact);
        return t.counting(starts.size(),
                          [combine = op.op](par_context* context, const Operands& a, size_t* count) {
                              return par_reduce_by_key(context, a[0], a[1], a[3], a[2], combine.get(), count);
                          });
    }

    Trial operator()(ViewTrial& t) const {
        if (reduces_by_key()) return reduce_by_key(t, t.random.one_in(2) ? Room::kExact : Room::kSpare);
        const Positions offsets = add_pieces(t);
        const Table in = make_input(t);
        const std::optional<Table> init = make_init(t);
        const Table out = expected(in, offsets, init);
        Positions places = positions_below(out[0].size);
        for (size_t& place : places) place += results == Results::kTotal ? 0 : offsets[0];
        in_place ? t.updated("in", in, scattered(in, out, places), same_number) : t.input("in", in);
        if (!in_place)
            t.partial_output("out", out, places, results == Results::kTotal ? places.size() : t.size,
                             same_number);
        return t.calling(
            [*this, start = init ? StructLayout(op.types).packed(*init) : Column()](
                par_context* context, const Operands& a) { return call(context, a, start.first_or_null()); });
    }
};

Trial transform_reduce(ViewTrial& t, const TupleOperator& op) {
    const Table in = t.rows({PAR_F32}, Pattern::kSmallIntegers);
    t.input("in", in);
    t.output("out", FoldCase{op, Pieces::kWhole, Results::kTotal}.expected(
                        converted({in[0], in[0]}, op.types), {0, t.size}, {}));
    return t.calling([size = t.size, map = parse("(x) => (x, x)"), combine = op.op](par_context* context,
                                                                                    const Operands& a) {
        return par_transform_reduce(context, size, a.data(), 1, a[1], map.get(), combine.get(), nullptr);
    });
}

}  // namespace

ViewCases tuple_order_cases() {
    const TupleOperator sum{"sum", builtin(PAR_OP_SUM), {PAR_F32, PAR_F64}, {PAR_OP_SUM, PAR_OP_SUM}};
    const FoldCase total{sum, Pieces::kWhole, Results::kTotal, false, true};
    const FoldCase scan{sum, Pieces::kWhole, Results::kExclusive, false, true};
    return {{"deterministic " + total.describe(), total}, {"deterministic " + scan.describe(), scan}};
}

ViewCases tuple_fold_cases() {
    const auto spelt = [](const std::string& text, const Types& types, const std::vector<int32_t>& builtins) {
        return TupleOperator{text, parse(text), types, builtins};
    };
    par_op* made = nullptr;
    const Operator composing =
        own(par_op_combine_callback(compose_block, nullptr, type_of<Affine>(), &made), made);
    const TupleOperator sum{"sum", builtin(PAR_OP_SUM), {PAR_I32, PAR_F32}, {PAR_OP_SUM, PAR_OP_SUM}};
    const TupleOperator each =
        spelt("(a, b, c, d) => (max(a, c), b + d)", sum.types, {PAR_OP_MAX, PAR_OP_SUM});
    const TupleOperator whole = spelt("(a, b, c, d) => (a * c, b * c + d)", {PAR_U64, PAR_U32}, {});
    const TupleOperator callback{"a callback", composing, whole.types, {}, true};
    const TupleOperator halves{
        "sum", sum.op, {PAR_F16, PAR_BF16, PAR_BOOL}, {PAR_OP_SUM, PAR_OP_SUM, PAR_OP_SUM}};

    ViewCases cases{
        {"par_transform_reduce to a tuple", [=](ViewTrial& t) { return transform_reduce(t, each); }}};
    const auto add = [&](const FoldCase& c) { cases.push_back({c.describe(), c}); };
    for (const Pieces pieces : {Pieces::kWhole, Pieces::kByKey, Pieces::kSegments}) {
        for (const Results results : {Results::kTotal, Results::kInclusive, Results::kExclusive}) {
            add({results == Results::kInclusive ? each : sum, pieces, results,
                 results == Results::kExclusive});
            add({whole, pieces, results, results == Results::kInclusive});
            add({callback, pieces, results});
        }
    }
    add({halves, Pieces::kWhole, Results::kTotal});
    add({halves, Pieces::kWhole, Results::kInclusive});
    add({halves, Pieces::kSegments, Results::kExclusive, true});
    for (const TupleOperator& op : {sum, whole}) {
        const FoldCase c{op, Pieces::kByKey, Results::kTotal};
        cases.push_back({c.describe() + ", one short of room",
                         [=](ViewTrial& t) { return c.reduce_by_key(t, Room::kOneShort); }});
    }
    return cases;
}

}  // namespace conformance
