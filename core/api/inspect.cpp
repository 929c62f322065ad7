#include "par/inspect.h"

#include "api/boundary.h"
#include "host/fold/combiner.h"
#include "request/accumulator.h"
#include "request/builtins.h"
#include "routing/context.h"
#include "support/sized_struct.h"
#include "views/accumulation.h"

using namespace libpar;

namespace {

// This is FNV-1a, a word at a time, with a shift that carries the high bits down.
uint64_t hash_of(std::span<const par_value> values) {
    constexpr uint64_t kPrime = 0x100000001b3;
    uint64_t hash = 0;
    for (const par_value& value : values) {
        for (const uint64_t word : {uint64_t{value.type}, value.bits})
            hash = (hash ^ hash >> 32 ^ word) * kPrime;
    }
    return hash;
}

}  // namespace

par_status par_checking_context(par_context** context) {
    return guarded(__func__, [&] {
        require_pointer("context", context);
        *context = &par_context::checking();
    });
}

par_status par_array_describe(par_array array, const char* name, par_array_info* info) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        require_pointer("name", name);
        require_sized("info", info);
        views::Plan plan(call, &par_context::checking());
        const views::Table table = plan.operand(name, array, views::Use::kDescribed);
        par_array_info found{
            .size = table.size, .count = static_cast<uint32_t>(table.width()), .space = plan.space()};
        for (size_t k = 0; k < table.width(); ++k) {
            const views::Column& column = table.columns[k];
            if (column.is_discarded()) continue;
            if (column.is_stored() && !column.is_computed()) found.columns[k] = *column.array;
            found.columns[k].type = column.type;
            found.computed |= uint64_t{column.is_computed()} << k;
            found.permuted |= uint64_t{column.places.has_value()} << k;
            found.descending |= uint64_t{column.is_descending} << k;
        }
        write_sized(found, info);
    });
}

par_status par_op_describe(const par_op* op, par_op_info* info) {
    return guarded(__func__, [&] {
        require_pointer("op", op);
        require_sized("info", info);
        par_op_info found{.text = ""};
        if (const auto* builtin = std::get_if<BuiltinOp>(&op->kind))
            found.text = builtin_name(builtin->which).data();
        if (const auto* expression = std::get_if<ExpressionOp>(&op->kind))
            found = {.text = expression->formula->expression().text.c_str(),
                     .values_hash = hash_of(expression->values)};
        write_sized(found, info);
    });
}

par_status par_fold_describe(par_array in, par_array out, const par_op* op, const void* init,
                             int32_t is_exclusive, par_fold_info* info) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        require_sized("info", info);
        views::Plan plan(call, &par_context::checking());
        views::Table elements = plan.operand("in", in);
        const views::Accumulation fitted(plan, elements, plan.operand("out", out, views::Use::kWritten), op,
                                         "op", init);
        std::vector<par_type> accumulators = fitted.types;
        std::vector<const void*> inits(accumulators.size());
        par_fold_info found{.count = static_cast<uint32_t>(accumulators.size())};
        for (size_t k = 0; k < accumulators.size(); ++k) {
            const int32_t builtin = fitted.combine.builtins.empty() ? 0 : fitted.combine.builtins[k];
            const par_type result = fitted.types[k];
            inits[k] =
                is_exclusive != 0 ? empty_total(fitted.init_of(k), builtin, result) : fitted.init_of(k);
            found.builtins[k] = builtin;
            found.accumulators[k] = accumulators[k] =
                accumulator_type(builtin, arithmetic_type(elements.columns[k].type), result, inits[k]);
        }
        found.has_init = inits[0] != nullptr ? 1 : 0;
        const TupleLayout layout(accumulators);
        const auto* callback = std::get_if<CombineCallback>(&op->kind);
        found.leaf_size = callback != nullptr ? host::Tiling(callback->type).chunk : 1;
        for (size_t k = 0; found.has_init != 0 && k < layout.width() && is_number(accumulators[k]); ++k)
            convert_init(inits[k], fitted.types[k], const_cast<void*>(layout.member(found.init, k)),
                         accumulators[k]);
        write_sized(found, info);
    });
}
