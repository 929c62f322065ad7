#include "expr/formula_cache.h"
#include "request/builtins.h"
#include "views/encodings.h"
#include "views/lowered.h"

namespace libpar::views {
namespace {

// The extreme has the least of these. Unlike ranks, they put a NaN first, and tell -0 from +0.
NodeId extreme_first(Plan& plan, const Column& in, int32_t builtin) {
    Graph& graph = plan.graph;
    const NodeId number = plan.number(in);
    const par_type type = graph.type(number);
    const par_order order = builtin == PAR_OP_MIN ? PAR_ASCENDING : PAR_DESCENDING;
    if (!is_float(type)) return rank_of(graph, number, type, order);
    const par_type integer = number_type(NumberKind::kSigned, size_of(type));
    const NodeId ordered = graph.apply(concat("(b) => b < 0 ? b ^ ", highest_integer(integer), " : b"),
                                       {graph.reinterpret(number, integer)});
    return graph.apply("(x, rank) => isnan(x) ? 0 : rank", {number, rank_of(graph, ordered, integer, order)});
}

}  // namespace

void find_extreme(Plan& plan, int32_t builtin, const par_array& in, const par_array* offsets,
                  const par_array& out) {
    const Table numbers = plan.numbers("in", in);
    const Column& column = numbers.only_column();
    const Table cuts = offsets != nullptr ? plan.offsets(*offsets) : Table{};
    Table to = plan.operand("out", out, Use::kWritten);
    if (numbers.known_size() == 0 && offsets == nullptr) reject("in is empty, so it has no extreme");
    offsets != nullptr ? require_segment_count(to.known_size(), cuts.size) : to.require_size(1, "the result");
    to.require_to_hold("index", std::max<size_t>(numbers.size, 1) - 1);
    plan.begin();

    const std::array pair{plan.graph.convert(extreme_first(plan, column, builtin), PAR_U64),
                          plan.graph.index()};
    const std::array<par_type, 4> types{PAR_U64, PAR_I64, PAR_U64, PAR_I64};
    const Specialization& first_least =
        pinned_formula("(a, p, b, q) => takes = p < 0 || b < a; (takes ? b : a, takes ? q : p)")
            .specialize({types, types.size(), std::span(types).first(2)});
    const std::array<int64_t, 2> nowhere{0, -1};
    const par_array found = plan.temporary(to.size, first_least.layout.type());
    const par_array bounds = offsets != nullptr ? plan.stored(cuts.columns[0]) : par_array{};
    plan.run({Fold{.in = plan.graph.source(pair, numbers.size),
                   .out = found,
                   .combine = {.code = &first_least},
                   .init = nowhere.data(),
                   .offsets = offsets != nullptr ? bounds : Source{}}});
    plan.write(Plan::table_of(plan.column_of(first_least.layout.column(found, 1))), to);
}

void minmax(Plan& plan, const par_array& in, const par_array& out) {
    const Table numbers = plan.numbers("in", in);
    const NodeId number = plan.number(numbers.only_column());
    Table to = plan.numbers("out", out, Use::kWritten);
    to.require_size(2, "the result");
    require_same_types(to, numbers);
    const size_t size = numbers.known_size();
    plan.begin();

    static constexpr std::array<int32_t, 2> kBuiltins{PAR_OP_MIN, PAR_OP_MAX};
    const par_type type = plan.graph.type(number);
    std::array<AnyNumber, 2> identities{};
    for (size_t k = 0; k < kBuiltins.size(); ++k)
        std::memcpy(reinterpret_cast<std::byte*>(&identities) + k * size_of(type),
                    builtin_identity(kBuiltins[k], type), size_of(type));
    const par_array both = plan.temporary(2, type);
    const par_array tuple{both.data, 1, 0, TupleLayout({type, type}).type(), both.space};
    plan.run({Fold{.in = plan.graph.source(std::array{number, number}, size),
                   .out = tuple,
                   .init = identities.data(),
                   .column_builtins = kBuiltins}});
    plan.write(Plan::table_of(plan.column_of(both)), to);
}

}  // namespace libpar::views
