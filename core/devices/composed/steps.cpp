#include "devices/composed/steps.h"

namespace libpar::composed {
namespace {

Operation fit(const Map& map, par_type result) {
    return fit_own_expression(map.text, map.inputs, map.values, result);
}

}  // namespace

par_array as_bits(par_array numbers) {
    numbers.type = unsigned_type(size_of(numbers.type));
    return numbers;
}

par_value bits_of(const void* element, par_type type) {
    par_value value{0, unsigned_type(size_of(type))};
    if (element != nullptr) std::memcpy(&value.bits, element, size_of(type));
    return value;
}

par_array Steps::temporary(size_t size, par_type type) {
    return temporaries_.emplace_back(target_.transport, target_.space, size, type).array();
}

void Steps::run(const Request& step) const {
    if (step.size != 0) target_.run(step);
}

void Steps::transform(const Map& map, const par_array& out) const {
    transform(fit(map, out.type), map.inputs, out);
}

par_array Steps::transformed(const Map& map, size_t size, par_type type) {
    const par_array out = temporary(size, type);
    transform(map, out);
    return out;
}

void Steps::transform(const Operation& map, const Arrays& inputs, const par_array& out) const {
    run({.algorithm = Algorithm::kTransform,
         .size = out.size,
         .inputs = inputs,
         .outputs = {&out, 1},
         .map = map});
}

void Steps::reduce(const Map& map, size_t size, const Operation& combine, const par_array& out) const {
    run({.algorithm = Algorithm::kReduce,
         .size = size,
         .inputs = map.inputs,
         .outputs = {&out, 1},
         .map = fit(map, out.type),
         .combine = combine});
}

void Steps::reduce(const par_array& in, int32_t builtin, const par_array& out) const {
    run({.algorithm = Algorithm::kReduce,
         .size = in.size,
         .inputs = {&in, 1},
         .outputs = {&out, 1},
         .combine = {.builtin = builtin}});
}

void Steps::scan_in_place(const par_array& array, int32_t builtin) const {
    run({.algorithm = Algorithm::kInclusiveScan,
         .size = array.size,
         .inputs = {&array, 1},
         .outputs = {&array, 1},
         .combine = {.builtin = builtin}});
}

void Steps::sort(const Arrays& columns, par_order order) const {
    run({.algorithm = Algorithm::kSort, .size = columns[0].size, .outputs = columns, .order = order});
}

par_array Steps::argsort(const par_array& keys, par_order order) {
    const par_array indices = temporary(keys.size, position_type(keys.size));
    run({.algorithm = Algorithm::kArgsort,
         .size = keys.size,
         .inputs = {&keys, 1},
         .outputs = {&indices, 1},
         .order = order});
    return indices;
}

void Steps::move_by_index(Algorithm algorithm, const par_array& in, const par_array& indices,
                          const par_array& out) const {
    const std::array inputs{in, indices};
    run({.algorithm = algorithm, .size = indices.size, .inputs = inputs, .outputs = {&out, 1}});
}

void Steps::copy(const par_array& from, const par_array& to) const {
    if (from.type == to.type) return target_.transport.copy(from, to);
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
    target_.transport.queue(target_.space).wait();
    return count;
}

std::optional<size_t> Steps::check(const Map& map, size_t size) {
    const par_array verdict = temporary(1, PAR_I64);
    reduce(map, size, {.builtin = PAR_OP_MIN}, verdict);
    if (target_.defer) {
        target_.defer(verdict);
        return std::nullopt;
    }
    const auto code = static_cast<FaultCode>(read_count(verdict, 0));
    if (is_fault(code)) throw FaultSite(request_).error(code);
    return kNoFault - code;
}

}  // namespace libpar::composed
