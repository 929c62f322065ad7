#include "par/move.h"

#include <bit>
#include <cstring>

#include "api/checks.h"
#include "routing/submit.h"

using namespace libpar;

namespace {

par_status move_by_index(std::string_view call, Algorithm algorithm, par_context* context, par_array in,
                         par_array indices, par_array out) {
    return guarded(call, [&] {
        check_input("in", in);
        check_input("indices", indices);
        check_output("out", out);
        require_index_type("indices", indices);
        require_type("out", out, "in", in);
        const bool gathers = algorithm == Algorithm::kGather;
        require_size(gathers ? "out" : "in", gathers ? out : in, "indices", indices.size);
        require_apart({{"in", in}, {"indices", indices}}, {{"out", out}});
        const std::array inputs{in, indices};
        submit(context, {.algorithm = algorithm,
                         .call = call,
                         .size = indices.size,
                         .inputs = inputs,
                         .outputs = {&out, 1}});
    });
}

struct One {
    template <class T>
    static constexpr uint64_t entry() {
        return std::bit_cast<BitsOf<T>>(T{1});
    }
};

par_value value_or(const void* given, par_type type, uint64_t bits) {
    par_value value{given != nullptr ? 0 : bits, type};
    if (given != nullptr) std::memcpy(&value.bits, given, size_of(type));
    return value;
}

}  // namespace

par_status par_gather(par_context* context, par_array in, par_array indices, par_array out) {
    return move_by_index(__func__, Algorithm::kGather, context, in, indices, out);
}

par_status par_scatter(par_context* context, par_array in, par_array indices, par_array out) {
    return move_by_index(__func__, Algorithm::kScatter, context, in, indices, out);
}

par_status par_fill(par_context* context, par_array out, const void* value) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_output("out", out);
        require_pointer("value", value);
        submit(context, {.algorithm = Algorithm::kFill,
                         .call = call,
                         .size = out.size,
                         .outputs = {&out, 1},
                         .init = value});
    });
}

par_status par_sequence(par_context* context, par_array out, const void* start, const void* step) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_output("out", out);
        require_numbers("out", out);
        const std::array values{value_or(start, out.type, 0),
                                value_or(step, out.type, per_type<One>()[out.type])};
        submit(context,
               {.algorithm = Algorithm::kSequence,
                .call = call,
                .size = out.size,
                .outputs = {&out, 1},
                .map = fit_own_expression("(start, step) => start + i * step", {}, values, out.type)});
    });
}
