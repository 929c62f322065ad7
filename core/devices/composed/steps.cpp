#include "devices/composed/steps.h"

#include "expr/formula_cache.h"

namespace libpar::composed {
namespace {

Source mapped(const Operation& map, const Arrays& inputs, size_t size) {
    Source source(inputs, size);
    source.map = map;
    return source;
}

Source mapped(const Lambda& lambda, size_t size, par_type result) {
    return mapped(fit_own_expression(lambda.text, lambda.inputs, lambda.values, result), lambda.inputs, size);
}

}  // namespace

par_value bits_of(const void* element, par_type type) {
    par_value value{0, unsigned_type(size_of(type))};
    if (element != nullptr) std::memcpy(&value.bits, element, size_of(type));
    return value;
}

par_array Steps::temporary(size_t size, par_type type) {
    return temporaries_.emplace_back(launcher_.transport(), launcher_.space(), size, type).array();
}

void Steps::transform(const Source& in, const par_array& out) const {
    launcher_.launch_step({Map{.in = in, .out = out}});
}

void Steps::transform(const Lambda& lambda, const par_array& out) const {
    transform(mapped(lambda, out.size, out.type), out);
}

void Steps::transform(const Operation& map, const Arrays& inputs, const par_array& out) const {
    transform(mapped(map, inputs, out.size), out);
}

par_array Steps::transformed(const Lambda& lambda, size_t size, par_type type) {
    const par_array out = temporary(size, type);
    transform(lambda, out);
    return out;
}

void Steps::reduce(const Lambda& lambda, size_t size, const Operation& combine, const par_array& out) const {
    launcher_.launch_step({Fold{.in = mapped(lambda, size, out.type), .out = out, .combine = combine}});
}

void Steps::reduce(const par_array& in, int32_t builtin, const par_array& out) const {
    launcher_.launch_step({Fold{.in = in, .out = out, .combine = {.builtin = builtin}}});
}

void Steps::scan_in_place(const par_array& array, int32_t builtin) const {
    launcher_.launch_step(
        {Fold{.results = PAR_FOLD_INCLUSIVE, .in = array, .out = array, .combine = {.builtin = builtin}}});
}

void Steps::sort(const par_array& keys, const Sink& values) const {
    launcher_.launch_step({Sort{.keys = keys, .values = values}});
}

par_array Steps::argsort(const par_array& keys, par_order order) {
    const par_array indices = temporary(keys.size, position_type(keys.size));
    launcher_.launch_step({Sort{.in = keys, .indices = indices, .order = order}});
    return indices;
}

Operation Steps::one_result(const Operation& map, size_t k) {
    if (map.code->layout.width() == 1) return map;
    expr::TypedTree tree = map.code->tree;
    tree.results = {tree.results[k]};
    expr::finish(tree);
    return {.code = codes_.emplace_back(code_for(std::move(tree))).get(), .values = map.values};
}

Source Steps::column_of(const Source& tuples, size_t k) {
    Source column = tuples;
    column.map = one_result(tuples.map, k);
    return column;
}

par_array Steps::stored(const Source& in, size_t k) {
    if (in.map.is_absent()) return in.columns[k];
    const par_array out = temporary(in.size, in.column_type(k));
    transform(column_of(in, k), out);
    return out;
}

void Steps::copy(const par_array& from, const par_array& to) const {
    if (from.type == to.type) return launcher_.transport().copy(from, to);
    transform(fit_conversion("", from.type, to.type), {from}, to);
}

par_array Steps::copied(const par_array& from, par_type type) {
    const par_array to = temporary(from.size, type);
    copy(from, to);
    return to;
}

size_t Steps::read_count(const par_array& counts, size_t index) const {
    uint64_t count = 0;
    copy(subarray(counts, index, 1), packed_array(&count, 1, counts.type));
    // A copy may succeed after earlier work has failed.
    launcher_.queue()->wait();
    return count;
}

}  // namespace libpar::composed
