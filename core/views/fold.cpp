// A tuple whose columns each have a built-in is folded a column at a time by the tuned kernels, or by a plain
// reduce in one pass. Any other is accumulated as a record.
#include "arguments/fold_operator.h"
#include "request/accumulator.h"
#include "request/builtins.h"
#include "views/accumulation.h"
#include "views/keys.h"
#include "views/lowered.h"

namespace libpar::views {
namespace {

class TupleFold {
public:
    TupleFold(Plan& plan, const FoldCall& call, Table in, Table out, const char* op_name)
        : plan_(plan), call_(call), in_(std::move(in)), out_(std::move(out)) {
        if (call.keys != nullptr) keys_ = plan.numbers("keys", *call.keys);
        if (call.offsets != nullptr) offsets_ = plan.offsets(*call.offsets);
        if (call.keys_out != nullptr)
            keys_out_ = plan.optional_output("keys_out", *call.keys_out, keys_.width());
        check_sizes();
        if (call.keys_out != nullptr) require_same_types(keys_out_, keys_);
        call.results == PAR_FOLD_LENGTHS ? out_.require_to_hold("count", keys_.size) : fit(op_name);
    }

    void run() {
        plan_.begin(prototype().is_scan() ? InPlace::kAllowed : InPlace::kRefused);
        if (call_.offsets != nullptr) offset_array_ = plan_.stored(offsets_.columns[0]);
        if (call_.keys != nullptr) {
            const Column& key = keys_.columns[0];
            const bool is_plain = keys_.width() == 1 && key.is_stored() && !is_half(key.type);
            runs_ = is_plain ? Source(*key.array) : plan_.graph.source(starts_run(plan_, keys_), keys_.size);
        }
        const Table results = call_.results == PAR_FOLD_LENGTHS ? lengths()
                              : is_one_request()                ? fold_whole_tuples()
                                                                : fold_columns();
        if (call_.keys_out != nullptr && !std::ranges::all_of(keys_out_.columns, &Column::is_discarded))
            *call_.count = compact(plan_, keys_, starts_run(plan_, keys_), keys_out_, use_of_count());
        plan_.deliver(results, out_, call_.count != nullptr ? *call_.count : out_.size);
    }

private:
    void check_sizes() {
        const bool is_scan = prototype().is_scan();
        if (call_.keys != nullptr) in_.require_size(keys_.size, keys_.name);
        if (is_scan) match_sizes(out_, in_);
        if (call_.keys != nullptr) keys_.require_size(in_.size, in_.name);
        in_.known_size();
        if (is_scan) return;
        if (call_.count != nullptr) {
            out_.size = std::min(out_.size, in_.size);
        } else if (call_.offsets != nullptr) {
            if (out_.size == PAR_ANY_SIZE) out_.size = offsets_.size - 1;
            require_segment_count(out_.size, offsets_.size);
        } else {
            out_.require_size(1, "a reduce's result");
        }
    }

    void fit(const char* op_name) {
        fitted_.emplace(plan_, in_, out_, call_.op, op_name, call_.init);
        // This refuses a missing init before any step has run.
        Fold probe = prototype();
        const par_array out = packed_array(nullptr, 0, PAR_RECORD(1));
        probe.out = out;
        if (fitted_->combine.builtins.empty()) set_init(probe, call_.init);
    }

    Fold prototype() const {
        Fold fold{.results = call_.results, .in = {{}, in_.size}, .keys = runs_, .count = call_.count};
        if (call_.keys != nullptr && !runs_) fold.keys = {{}, in_.size};
        if (call_.offsets != nullptr) fold.offsets = offset_array_;
        return fold;
    }

    bool is_one_request() const {
        if (fitted_->combine.builtins.empty()) return true;
        if (in_.width() == 1 || !prototype().is_plain() || prototype().is_scan() || in_.size == 0)
            return false;
        for (size_t k = 0; k < in_.width(); ++k) {
            const par_type in = arithmetic_type(in_.columns[k].type);
            if (accumulator_type(fitted_->combine.builtins[k], in, fitted_->types[k], fitted_->init_of(k)) !=
                fitted_->types[k])
                return false;
        }
        return true;
    }

    // A segmented scan leaves some elements as they are.
    void load_old_values(const Table& out, Table targets) {
        if (call_.offsets == nullptr || !prototype().is_scan()) return;
        for (size_t k = 0; k < out.width(); ++k) {
            if (out.columns[k].is_discarded()) targets.columns[k] = {};
        }
        plan_.write(out, targets);
    }

    Column target_for(size_t k, par_type type) {
        const Column& out = out_.columns[k];
        // One column's own request may work in place, if it reads in step.
        const bool is_safe =
            !plan_.works_in_place() || (out_.width() == 1 && call_.keys == nullptr &&
                                        call_.offsets == nullptr && in_.columns[0].is_stored());
        if (out.is_stored() && out.type == type && is_safe)
            return plan_.column_of(subarray(*out.array, 0, out_.size));
        const Column target = plan_.column_of(plan_.temporary(out_.size, type));
        load_old_values(Plan::table_of(out), Plan::table_of(target));
        return target;
    }

    // Results that go through a temporary are delivered up to the count.
    bool needs_count() const {
        if (call_.count == nullptr || plan_.reads_count()) return true;
        if (call_.results == PAR_FOLD_LENGTHS) return out_.columns[0].places.has_value();
        for (size_t k = 0; k < out_.width(); ++k) {
            const Column& out = out_.columns[k];
            if (!out.is_discarded() && (!out.is_stored() || out.type != fitted_->types[k])) return true;
        }
        return out_.width() > 1 && is_one_request();
    }

    Count use_of_count() const { return needs_count() ? Count::kNeeded : Count::kOnlyReturned; }

    void submit(Fold& fold, const par_array& out) {
        fold.out = {out, out_.name.c_str()};
        plan_.run({fold}, use_of_count());
    }

    Table lengths() {
        const Column target =
            target_for(0, out_.columns[0].is_discarded() ? par_type{PAR_I64} : out_.columns[0].type);
        Fold fold = prototype();
        fold.in = {};
        submit(fold, *target.array);
        return Plan::table_of(target);
    }

    Table fold_columns() {
        Table results{"", std::vector<Column>(out_.width()), out_.size};
        for (size_t k = 0; k < out_.width(); ++k) {
            // A call by key still owes its count, and a segmented one the check of its offsets.
            if (out_.columns[k].is_discarded() && k != 0) continue;
            const Column& target = results.columns[k] = target_for(k, fitted_->types[k]);
            Fold fold = prototype();
            fold.out = *target.array;
            fold.combine.builtin = fitted_->combine.builtins[k];
            set_init(fold, fitted_->init_of(k));
            const NodeId number = plan_.number(in_.columns[k]);
            fold.in = plan_.graph.source(
                plan_.graph.convert(number, choose_accumulator(fold, plan_.graph.type(number))), in_.size);
            submit(fold, *target.array);
        }
        return results;
    }

    Table fold_whole_tuples() {
        const TupleLayout layout(fitted_->types);
        const par_array tuples = layout.width() == 1 ? *target_for(0, layout.type()).array
                                                     : plan_.temporary(out_.size, layout.type());
        Table results{"", {}, out_.size};
        std::vector<NodeId> values;
        for (size_t k = 0; k < layout.width(); ++k) {
            results.columns.push_back(plan_.column_of(layout.column(tuples, k)));
            if (in_.columns[k].value)
                values.push_back(plan_.graph.convert(plan_.number(in_.columns[k]), fitted_->types[k]));
        }
        if (layout.width() > 1) load_old_values(out_, results);
        const par_array records = values.empty() ? plan_.stored(in_.columns[0]) : par_array{};
        Fold fold = prototype();
        fold.in = values.empty() ? records : plan_.graph.source(values, in_.size);
        fold.init = fitted_->init();
        fold.column_builtins = fitted_->combine.builtins;
        if (fitted_->combine.builtins.empty()) fold.combine = fitted_->combine.whole;
        submit(fold, tuples);
        return results;
    }

    Plan& plan_;
    const FoldCall& call_;
    Table in_;
    Table out_;
    Table keys_;
    Table keys_out_;
    Table offsets_;
    std::optional<Accumulation> fitted_;
    par_array offset_array_{};
    Source runs_;
};

}  // namespace

void fold(Plan& plan, const FoldCall& call) {
    const char* const out_name = call.count == nullptr ? "out"
                                 : call.in != nullptr  ? "values_out"
                                                       : "lengths_out";
    Table in =
        call.in != nullptr ? plan.operand(call.keys != nullptr ? "values" : "in", *call.in) : Table{"keys"};
    TupleFold(plan, call, std::move(in), plan.operand(out_name, *call.out, Use::kWritten), "op").run();
}

void transform_reduce(Plan& plan, size_t size, List in, const par_op* map, const FoldCall& call) {
    const Table inputs = plan.arguments("in", in.arrays, in.count);
    const Table out = plan.operand("out", *call.out, Use::kWritten);
    if (size > PTRDIFF_MAX && size != PAR_ANY_SIZE)
        reject("size is ", size, ", which is too large for an index");
    Table like{"the call", out.columns, size};
    for (Column& column : like.columns) column.type = is_half(column.type) ? par_type{PAR_F32} : column.type;
    TupleFold(plan, call, plan.mapped(map, "map", inputs, like), out, "combine").run();
}

}  // namespace libpar::views
