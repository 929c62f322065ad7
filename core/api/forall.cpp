#include "api/call.h"
#include "expr/fault.h"
#include "expr/formula_cache.h"
#include "par/cpp/detail/overlap.hpp"

using namespace libpar;

namespace {

void require_plain_numbers(Name name, const par_array& array) {
    if (array.type == PAR_VIEW) reject(name, " is a view, but a kernel takes arrays; store it with par_copy");
    check_input(name, array);
    if (!is_number(array.type))
        reject(name, " is ", type_name(array.type), ", but a kernel takes numbers from i8 to f64",
               is_record(array.type) ? "; use par_field to pick a member" : "");
}

// Gives `in` and then `out`, as the body's parameters are.
std::vector<par_array> checked_arrays(const par_array* in, size_t in_count, const par_array* out,
                                      size_t out_count) {
    if (in_count != 0) require_pointer("in", in);
    if (out_count != 0) require_pointer("out", out);
    if (in_count > kMostInputs || out_count > kMostInputs - in_count)
        reject("a kernel has at most ", kMostInputs, " arrays");
    for (size_t k = 0; k < in_count; ++k) require_plain_numbers({"in", k}, in[k]);
    for (size_t k = 0; k < out_count; ++k) {
        require_plain_numbers({"out", k}, out[k]);
        check_output({"out", k}, out[k]);
    }
    std::vector<par_array> arrays(in, in + in_count);
    arrays.insert(arrays.end(), out, out + out_count);
    return arrays;
}

void require_apart(const Sink& sink) {
    for (size_t k = 0; k < sink.columns.size(); ++k) {
        for (size_t other = 0; other < k; ++other) {
            if (par::detail::overlap<size_of>(sink.columns[other], sink.columns[k]))
                reject(Name(sink.name, other), " and ", Name(sink.name, k), " overlap");
        }
    }
}

// The reductions of one call, in the form of a Forall.
class Reductions {
public:
    Reductions(const par_reduction* given, size_t count) {
        if (count != 0) require_pointer("reductions", given);
        if (count > PAR_MOST_REDUCTIONS)
            reject("reduction_count is ", count, ", but the most is ", int{PAR_MOST_REDUCTIONS});
        for (size_t k = 0; k < count; ++k) add_total(concat("reductions[", k, ']'), given[k]);
        for (size_t k = 0; k < count; ++k) {
            if (list_[k].has_position)
                add_position(concat("reductions[", k, ']'), given[k].position, list_[k].builtin);
        }
    }

    std::span<const par_type> result_types() const { return std::span(types_).first(list_.size()); }

    void describe(Forall& forall) {
        if (list_.empty()) return;
        forall.totals = Sink(columns_, 1, "totals");
        forall.reductions = list_;
        combine_.formula = formula_for(combine_text());
        forall.combine = fit_tuple_combine(combine_, "reductions", types_);
    }

    void write_identities(std::string_view call, par_context* context) const {
        static constexpr int64_t kNowhere = -1;
        for (size_t k = 0; k < columns_.size(); ++k) {
            check_and_submit<Map>(call, context, [&](Map& fill) {
                fill.out = Sink(columns_[k]);
                fill.constant = k < list_.size() ? builtin_identity(list_[k].builtin, types_[k]) : &kNowhere;
            });
        }
    }

private:
    void add_column(const std::string& name, const par_array& column) {
        require_plain_numbers(name.c_str(), column);
        if (column.size != 1) reject(name, " has ", counted(column.size, "element"), ", not 1");
        columns_.push_back(column);
        types_.push_back(column.type);
    }

    void add_total(const std::string& name, const par_reduction& reduction) {
        const std::string op = name + ".op";
        const std::string total = name + ".total";
        add_column(total, reduction.total);
        if (reduction.op == nullptr || !std::holds_alternative<BuiltinOp>(reduction.op->kind))
            reject(op, " is not a built-in");
        list_.push_back({fit_combine(reduction.op, op.c_str(), reduction.total.type, total.c_str()).builtin,
                         !is_zeroed(reduction.position)});
    }

    void add_position(const std::string& name, const par_array& position, int32_t builtin) {
        if (builtin != PAR_OP_MIN && builtin != PAR_OP_MAX)
            reject(name, " has a position, but its op is ", builtin_name(builtin));
        add_column(name + ".position", position);
        if (position.type != PAR_I64) reject(name, ".position is ", type_name(position.type), ", not i64");
    }

    // The left operand keeps its position if it is the extreme: 1 / a tells -0 from +0, and a NaN beats all.
    std::string combine_text() const {
        static constexpr std::array kJoins{"", "+", "*", ",", ",", "&", "|", "^"};
        std::vector<std::string> parameters;
        for (const char side : {'a', 'b'}) {
            for (size_t k = 0; k < columns_.size(); ++k) parameters.push_back(concat(side, k));
        }
        std::vector<std::string> results;
        for (size_t k = 0; k < list_.size(); ++k) {
            const int32_t builtin = list_[k].builtin;
            const char* const function = builtin == PAR_OP_MIN ? "min" : builtin == PAR_OP_MAX ? "max" : "";
            results.push_back(concat(function, "(a", k, kJoins[builtin], 'b', k, ')'));
        }
        for (size_t k = 0; k < list_.size(); ++k) {
            if (!list_[k].has_position) continue;
            const std::string a = concat('a', k);
            const std::string floats =
                concat("&&(", a, "!=0||1/", a, "==1/", results[k], ")||isnan(", a, ')');
            results.push_back(concat(a, "==", results[k], is_float(types_[k]) ? floats : "", "?a",
                                     results.size(), ":b", results.size()));
        }
        return concat('(', join(parameters, ","), ")=>(", join(results, ","), ')');
    }

    std::vector<Forall::Reduction> list_;
    std::vector<par_array> columns_;
    std::vector<par_type> types_;
    ExpressionOp combine_;
};

}  // namespace

par_status par_forall(par_context* context, const size_t* extents, size_t rank, par_layout layout,
                      const par_array* in, size_t in_count, const par_array* out, size_t out_count,
                      const par_op* body, const par_reduction* reductions, size_t reduction_count) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        const size_t size = grid_size(extents, rank, layout);
        if (size > expr::Fault::kMostElements)
            reject("the grid has ", size, " elements, but the most is 2^46");
        const std::vector<par_array> arrays = checked_arrays(in, in_count, out, out_count);
        Reductions totals(reductions, reduction_count);
        require_pointer("body", body);
        const auto* expression = std::get_if<ExpressionOp>(&body->kind);
        if (expression == nullptr) reject("body is not an expression; par_parallel_for runs a callback");

        std::vector<par_value> values;
        Forall forall{.in = Source({in, in_count}, size, "in")};
        if (out_count != 0) forall.out = Sink({out, out_count}, size, "out");
        forall.in.map = fit_kernel(*expression, "body", arrays, out_count, totals.result_types(),
                                   {{extents, rank}, layout, &values});
        totals.describe(forall);
        require_column_sizes(forall.in, "the grid");
        for (size_t k = 0; k < arrays.size(); ++k) {
            if (expression->formula->expression().parameters[k].has_shape)
                require_size(k < in_count ? Name("in", k) : Name("out", k - in_count), arrays[k].size,
                             "the grid", size);
        }
        check_overlaps(forall.accesses());
        require_apart(forall.out);
        require_apart(forall.totals);
        if (size != 0) return submit_kernel(context, {forall, call});
        // It is routed all the same, so that it has a backend, or fails as a longer one would.
        submit_kernel(context, {Forall{.in = forall.in, .out = forall.out}, call});
        totals.write_identities(call, context);
    });
}
