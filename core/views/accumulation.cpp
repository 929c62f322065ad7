#include "views/accumulation.h"

#include "views/encodings.h"

namespace libpar::views {
namespace {

std::vector<par_type> result_types(const Table& in, const Table& out) {
    std::vector<par_type> types = out.types();
    for (size_t k = 0; k < types.size(); ++k) types[k] = types[k] != 0 ? types[k] : in.columns[k].type;
    return types;
}

std::vector<par_type> fit_columns(Plan& plan, Table& in, const Table& out, const par_op* op) {
    require_same_width(out, in);
    const bool is_callback = op != nullptr && std::holds_alternative<CombineCallback>(op->kind);
    std::vector<par_type> types = result_types(in, out);
    for (size_t k = 0; par_type & type : types) {
        Column& column = in.columns[k++];
        if (type == PAR_BOOL || is_record(type) || is_record(column.type))
            column = plan.converted(column, type);
        type = is_callback ? arithmetic_type(type) : accumulator_for(type);
    }
    if (in.width() > 1) in.require_numbers();
    return types;
}

}  // namespace

Accumulation::Accumulation(Plan& plan, Table& in, const Table& out, const par_op* op, const char* op_name,
                           const void* init)
    : types(fit_columns(plan, in, out, op)), combine(op, op_name, types) {
    if (init == nullptr) return;
    const TupleLayout given(result_types(in, out));
    const TupleLayout layout(types);
    init_.resize(divide_up(size_of(layout.type()), sizeof(AnyNumber)));
    for (size_t k = 0; k < layout.width(); ++k) {
        const par_type type = given.types()[k];
        const void* const from = given.member(init, k);
        void* const to = const_cast<void*>(layout.member(init_.data(), k));
        if (is_half(type)) store(to, decode_half(from, type));
        if (!is_half(type)) std::memcpy(to, from, size_of(type));
    }
}

}  // namespace libpar::views
