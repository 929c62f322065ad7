// Scatters, group-bys and histograms.
#include "process/float_mode.h"
#include "request/accumulator.h"
#include "request/binned_sum.h"
#include "request/builtins.h"
#include "request/even_edges.h"
#include "views/combine.h"
#include "views/keys.h"
#include "views/lowered.h"

namespace libpar::views {
namespace {

// One group-by, whose arguments are checked when it is made.
class Reduction {
public:
    Reduction(Plan& plan, const Table& in, const Table& out, const par_op* op, uint32_t flags)
        : plan_(plan),
          out_{out.name, {}, out.known_size()},
          size_(in.size),
          is_any_order_(flags == PAR_ANY_ORDER) {
        require_same_width(out, in);
        for (const Table* table : {&in, &out}) table->require_numbers();
        if (flags > PAR_ANY_ORDER) reject("flags is ", flags, ", not 0 or PAR_ANY_ORDER");
        if (out.size > INT32_MAX)
            reject(out.name, " has ", out.size, " elements, but the most is ", INT32_MAX);
        if (in.size > BinnedSum::kMostTerms)
            reject(in.name, " has ", in.size, " elements, but the most is ", BinnedSum::kMostTerms);
        std::vector<par_type> types(in.width());
        for (size_t k = 0; k < in.width(); ++k)
            types[k] = accumulator_for((out.columns[k].is_discarded() ? in : out).columns[k].type);
        const TupleCombine combine(op, "op", types);
        if (combine.builtins.empty())
            reject(
                "op is not a built-in for each column, so the elements' order might matter; use a sort and "
                "par_reduce_by_key");
        for (size_t k = 0; k < in.width(); ++k) {
            if (!out.columns[k].is_discarded())
                add_column(in.columns[k], out.columns[k], combine.builtins[k]);
        }
    }

    // The slots are as in Group.
    void run(NodeId slots, bool starts_from_zero) {
        Table targets = out_;
        // If one column needs a temporary, all get one, so that a failure leaves the whole destination.
        const bool is_direct = std::ranges::all_of(out_.columns, [](const Column& out) {
            return out.is_stored() && accumulator_for(out.type) == out.type;
        });
        for (size_t k = 0; k < out_.width(); ++k) {
            const Column& out = out_.columns[k];
            const par_type type = accumulator_for(out.type);
            // Zeroing the output itself would change it even if the backend then declined the group-by.
            if (starts_from_zero || !is_direct)
                targets.columns[k] = plan_.column_of(plan_.temporary(out_.size, type));
            const uint64_t zero = 0;
            if (starts_from_zero) plan_.run({Map{.out = *targets.columns[k].array, .constant = &zero}});
            if (!starts_from_zero && !is_direct)
                plan_.write(Plan::table_of(out), Plan::table_of(targets.columns[k]));
        }
        std::vector<par_array> arrays(targets.width());
        for (size_t k = 0; k < arrays.size(); ++k) arrays[k] = *targets.columns[k].array;
        values_.push_back(slots);
        plan_.run({Group{.in = plan_.graph.source(values_, size_),
                         .out = {arrays, out_.size},
                         .builtins = builtins_,
                         .is_any_order = is_any_order_}});
        plan_.deliver(targets, out_, out_.size);
    }

private:
    void add_column(const Column& in, const Column& out, int32_t builtin) {
        const par_type type = accumulator_for(out.type);
        const NodeId number = plan_.number(out.type == PAR_BOOL ? plan_.converted(in, PAR_BOOL) : in);
        if (builtin == PAR_OP_PRODUCT && is_float(type))
            reject(out.name, " is ", type_name(out.type),
                   ", whose product depends on the elements' order; use a sort and par_reduce_by_key");
        if (accumulator_type(builtin, plan_.graph.type(number), type, nullptr) != type)
            reject(in.name, " is ", type_name(in.type), ", whose values ", out.name, " would lose as ",
                   type_name(out.type), "; convert them with a map if that is meant");
        values_.push_back(
            plan_.graph.convert(number, builtin_rounds(builtin, type) ? par_type{PAR_F64} : type));
        builtins_.push_back(builtin);
        out_.columns.push_back(out);
    }

    Plan& plan_;
    Table out_;
    size_t size_;
    bool is_any_order_;
    std::vector<NodeId> values_;
    std::vector<int32_t> builtins_;
};

// A bad index gives a slot above `size`. The arithmetic is in 32 bits where the indices allow.
NodeId slots_for(Graph& graph, NodeId indices, std::optional<NodeId> mask, size_t size) {
    const NodeId skipped = graph.bound({size, PAR_U32});
    const NodeId slots = graph.apply(size_of(graph.type(indices)) == sizeof(uint64_t)
                                         ? "(index, size) => u64(index) < size ? u32(index) : size + 1"
                                         : "(index, size) => u32(index) < size ? u32(index) : size + 1",
                                     {indices, skipped});
    return mask ? graph.select(*mask, slots, skipped) : slots;
}

// `edges` is stored. A number that is in no bin gives -1, or the number of bins.
NodeId bin_by_search(Plan& plan, const Table& numbers, const Table& edges) {
    Graph& graph = plan.graph;
    const NodeId last = graph.bound(edges.size - 1);
    const NodeId passed =
        bounds(plan, edges, Plan::table_of(plan.column_of(*numbers.columns[0].value, numbers.size)),
               PAR_UPPER_BOUND, PAR_ASCENDING);
    return graph.apply("(x, edges, passed, last) => x == edges[last] ? last - 1 : passed - 1",
                       {*numbers.columns[0].value, *edges.columns[0].value, passed, last});
}

// This is host/simd/even_bins.cpp's arithmetic: it finds the nearest edge, and then looks at that.
NodeId bin_by_arithmetic(Plan& plan, NodeId number, const par_array& edges, const Scatter& histogram) {
    static constexpr auto kLoads = per_type([]<class T>(T /*zero*/) -> long double (*)(const void*) {
        return [](const void* address) { return static_cast<long double>(load<T>(address)); };
    });
    Graph& graph = plan.graph;
    const double scale = 1 / even_width(histogram);
    const auto start = static_cast<double>((kLoads[edges.type](edges.data) - histogram.low) * scale + 0.5);
    const NodeId bottom = graph.bound(edges.data, edges.type);
    const bool is_wide_integer = is_integer(edges.type) && size_of(edges.type) == sizeof(uint64_t);
    const NodeId distance = graph.apply(
        is_wide_integer ? "(x, bottom) => f64(u64(x) - u64(bottom))" : "(x, bottom) => f64(x) - f64(bottom)",
        {number, bottom});
    return graph.apply(
        "(x, edges, bottom, top, distance, scale, start, last) => edge = i32(clamp(distance * scale + start, "
        "0.0, f64(last))); "
        "x >= bottom && x <= top ? edge - (x < edges[edge]) : -1",
        {number, graph.input(edges), bottom, graph.bound(element(edges, edges.size - 1), edges.type),
         distance, graph.bound(&scale, PAR_F64), graph.bound(&start, PAR_F64), graph.bound(edges.size - 2)});
}

void require_ascending_edges(Plan& plan, const Table& edges) {
    const NodeId is_bad = plan.graph.apply("(edge) => isnan(edge) || (i != 0 && edge < edge[i - 1])",
                                           {*edges.columns[0].value});
    if (const size_t position = plan.first_where(is_bad, edges.size); position != edges.size)
        throw DataCheck{DataCheck::Kind::kEdges, {}}.error(fault_at(position));
}

}  // namespace

void assign(Plan& plan, const Table& in, NodeId places, std::optional<NodeId> mask,
            const std::vector<par_array>& out) {
    if (in.size == 0 || out.empty() || out[0].size == 0) return plan.run_empty_step();
    Graph& graph = plan.graph;
    places = graph.convert(places, PAR_I64);
    if (std::ranges::all_of(in.columns, [](const Column& column) { return column.value.has_value(); })) {
        std::vector<NodeId> values(in.width());
        for (size_t k = 0; k < values.size(); ++k) values[k] = *in.columns[k].value;
        values.push_back(
            graph.convert(mask ? graph.select(*mask, places, graph.bound(out[0].size)) : places, PAR_U64));
        return plan.run({Group{.in = graph.source(values, in.size), .out = {out, out[0].size}}});
    }
    // A map gives only numbers, so records are stored beside their places.
    const Table all = side_by_side(in, Plan::table_of(plan.column_of(places, in.size)));
    Table kept = mask ? plan.temporaries(all.types(), in.size) : plan.copied(all);
    if (mask) kept = plan.slice(kept, 0, compact(plan, all, *mask, kept));
    for (size_t k = 0; k < out.size(); ++k)
        plan.run(
            {Scatter{.in = *kept.columns[k].array, .out = out[k], .indices = *kept.columns.back().array}});
}

void scatter(Plan& plan, const par_array& in, const par_array& indices, const par_array& mask,
             const par_array& out, std::optional<const par_op*> op, uint32_t flags) {
    Table from = plan.operand("in", in);
    Table places = plan.integers("indices", indices);
    Table wanted = is_zeroed(mask) ? Table{} : plan.numbers("mask", mask);
    const Table to = plan.operand("out", out, Use::kWritten);
    if (from.size == PAR_ANY_SIZE && places.size == PAR_ANY_SIZE) from.require_size(wanted.size, "mask");
    wanted.require_size(match_sizes(from, places), "in");
    Graph& graph = plan.graph;
    std::optional<NodeId> is_wanted;
    if (!is_zeroed(mask)) is_wanted = graph.apply("(x) => x != 0", {plan.number(wanted.only_column())});
    const Column& index = places.columns[0];
    if (op) {
        Reduction reduction(plan, from, to, *op, flags);
        plan.begin();
        try {
            return reduction.run(slots_for(graph, *index.value, is_wanted, to.size), false);
        } catch (const Error& error) {
            // Only now is a pass spent on finding which index it was.
            if (error.status() == PAR_ERROR_INDEX) plan.check_indices(index, to.size, "out", is_wanted);
            throw;
        }
    }
    require_same_types(to, from);
    to.known_size();
    plan.begin();
    plan.check_indices(index, to.size, "out", is_wanted);
    // Only stored numbers are written in one step. Several steps work on copies, since each may run out of
    // memory.
    const bool is_one_step = to.width() == 1 || std::ranges::all_of(to.columns, [](const Column& column) {
                                 return !column.places && !is_record(column.type);
                             });
    Table direct{"", {}, from.size};
    std::vector<par_array> arrays;
    std::vector<std::array<par_array, 2>> copies;
    for (size_t k = 0; k < to.width(); ++k) {
        const Column& column = to.columns[k];
        if (column.is_discarded()) continue;
        par_array target = *column.array;
        if (!is_one_step) {
            target = *plan.copied(Plan::table_of(plan.column_of(target))).columns[0].array;
            copies.push_back({target, *column.array});
        }
        const Column values = plan.converted(from.columns[k], column.type);
        if (column.places) {
            assign(plan, Plan::table_of(values), graph.at(*column.places, *index.value), is_wanted, {target});
        } else {
            direct.columns.push_back(values);
            arrays.push_back(target);
        }
    }
    assign(plan, direct, *index.value, is_wanted, arrays);
    for (const auto& [copy, original] : copies) plan.run({Map{.in = copy, .out = original}});
}

void histogram(Plan& plan, const par_array& in, const par_array* weights, const par_array* edges, double low,
               double high, const par_array& out) {
    Table numbers = plan.numbers("in", in);
    Table values = weights != nullptr ? plan.numbers("weights", *weights)
                                      : Plan::table_of(plan.column_of(plan.graph.literal(1), PAR_ANY_SIZE));
    const Table to = plan.numbers(weights != nullptr ? "sums" : "counts", out, Use::kWritten);
    numbers.only_column();
    const size_t size = match_sizes(values, numbers);
    if (weights == nullptr) to.require_to_hold("count", size);
    if (to.known_size() == 0) reject(to.name, " is empty, but a histogram has at least one bin");
    Table bins;
    if (edges != nullptr) {
        bins = plan.numbers("edges", *edges);
        make_comparable(plan, numbers, bins);
        require_edge_count(bins.known_size(), to.name.c_str(), to.size);
    }
    const par_type type = arithmetic_type(numbers.columns[0].type);
    numbers = Plan::table_of(plan.column_of(plan.number(numbers.columns[0]), size));
    const std::array shapes{packed_array(nullptr, 0, type), packed_array(nullptr, to.size, PAR_U64)};
    Scatter even{.in = shapes[0], .out = shapes[1]};
    if (edges == nullptr) set_even_bins(even, low, high);
    Reduction reduction(plan, values, to, builtin_op(PAR_OP_SUM), 0);
    plan.begin();

    NodeId bin = plan.graph.literal(-1);
    size_t used = to.size;
    std::vector<AnyNumber> even_edges(edges == nullptr ? to.size + 1 : 0);
    if (edges != nullptr) {
        bins = Plan::table_of(
            plan.column_of(plan.stored(plan.column_of(plan.number(bins.columns[0]), bins.size))));
        require_ascending_edges(plan, bins);
        bin = bin_by_search(plan, numbers, bins);
    } else if (used = write_even_edges(even, even_edges.data()); used != 0) {
        const par_array array = packed_array(even_edges.data(), used + 1, type);
        const StandardFloatMode mode;
        bin = has_regular_edges(even) ? bin_by_arithmetic(plan, *numbers.columns[0].value, array, even)
                                      : bin_by_search(plan, numbers, Plan::table_of(plan.column_of(array)));
    }
    reduction.run(plan.graph.apply("(bin, used, skipped) => u32(bin) < u32(used) ? u32(bin) : u32(skipped)",
                                   {bin, plan.graph.bound(used), plan.graph.bound(to.size)}),
                  true);
}

}  // namespace libpar::views
