#include "par/ordered.h"

#include "api/checks.h"
#include "routing/submit.h"

using namespace libpar;

namespace {

par_status search(std::string_view call, Algorithm algorithm, par_context* context, par_array sorted,
                  par_array needles, par_array out, par_order order) {
    return guarded(call, [&] {
        check_input("sorted", sorted);
        check_input("needles", needles);
        check_output("out", out);
        require_numbers("sorted", sorted);
        require_type("needles", needles, "sorted", sorted);
        require_size("out", out, "needles", needles.size);
        require_to_hold("out", out, "index", sorted.size);
        check_order(order);
        require_apart({{"sorted", sorted}, {"needles", needles}}, {{"out", out}});
        const std::array inputs{sorted, needles};
        submit(context, {.algorithm = algorithm,
                         .call = call,
                         .size = needles.size,
                         .inputs = inputs,
                         .outputs = {&out, 1},
                         .order = order});
    });
}

void check_merged(NamedArray a, NamedArray b, NamedArray out) {
    check_input(a.name, a.array);
    check_input(b.name, b.array);
    check_output(out.name, out.array);
    require_type(b.name, b.array, a.name, a.array);
    require_type(out.name, out.array, a.name, a.array);
    if (out.array.size != a.array.size + b.array.size) {
        reject(out.name, " has ", counted(out.array.size, "element"), ", but ", a.name, " and ", b.name,
               " have ", a.array.size + b.array.size);
    }
}

}  // namespace

par_status par_lower_bound(par_context* context, par_array sorted, par_array needles, par_array out,
                           par_order order) {
    return search(__func__, Algorithm::kLowerBound, context, sorted, needles, out, order);
}

par_status par_upper_bound(par_context* context, par_array sorted, par_array needles, par_array out,
                           par_order order) {
    return search(__func__, Algorithm::kUpperBound, context, sorted, needles, out, order);
}

par_status par_merge(par_context* context, par_array a, par_array b, par_array out, par_order order) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_merged({"a", a}, {"b", b}, {"out", out});
        require_numbers("a", a);
        check_order(order);
        require_apart({{"a", a}, {"b", b}}, {{"out", out}});
        const std::array inputs{a, b};
        submit(context, {.algorithm = Algorithm::kMerge,
                         .call = call,
                         .size = out.size,
                         .inputs = inputs,
                         .outputs = {&out, 1},
                         .order = order});
    });
}

par_status par_merge_by_key(par_context* context, par_array a_keys, par_array a_values, par_array b_keys,
                            par_array b_values, par_array keys_out, par_array values_out, par_order order) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_merged({"a_keys", a_keys}, {"b_keys", b_keys}, {"keys_out", keys_out});
        require_numbers("a_keys", a_keys);
        check_input("a_values", a_values);
        check_input("b_values", b_values);
        require_size("a_values", a_values, "a_keys", a_keys.size);
        require_size("b_values", b_values, "b_keys", b_keys.size);
        check_merged({"a_values", a_values}, {"b_values", b_values}, {"values_out", values_out});
        check_order(order);
        require_apart(
            {{"a_keys", a_keys}, {"a_values", a_values}, {"b_keys", b_keys}, {"b_values", b_values}},
            {{"keys_out", keys_out}, {"values_out", values_out}});
        const std::array inputs{a_keys, b_keys, a_values, b_values};
        const std::array outputs{keys_out, values_out};
        submit(context, {.algorithm = Algorithm::kMerge,
                         .call = call,
                         .size = keys_out.size,
                         .inputs = inputs,
                         .outputs = outputs,
                         .order = order});
    });
}

par_status par_top_k(par_context* context, par_array keys, par_array keys_out, par_array indices_out,
                     par_order order) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_input("keys", keys);
        require_numbers("keys", keys);
        const bool wants_keys = check_optional_output("keys_out", keys_out);
        const bool wants_indices = check_optional_output("indices_out", indices_out);
        if (!wants_keys && !wants_indices)
            reject("keys_out and indices_out are both zeroed, so nothing gives k");
        const size_t k = wants_keys ? keys_out.size : indices_out.size;
        if (k > keys.size)
            reject(wants_keys ? "keys_out" : "indices_out", " has ", counted(k, "element"),
                   ", but keys has only ", keys.size);
        if (wants_keys) require_type("keys_out", keys_out, "keys", keys);
        if (wants_indices) {
            require_size("indices_out", indices_out, "keys_out", k);
            require_to_hold("indices_out", indices_out, "index", std::max<size_t>(keys.size, 1) - 1);
        }
        check_order(order);
        require_apart({{"keys", keys}}, {{"keys_out", keys_out}, {"indices_out", indices_out}});
        const std::array outputs{keys_out, indices_out};
        submit(context, {.algorithm = Algorithm::kTopK,
                         .call = call,
                         .size = k != 0 ? keys.size : 0,
                         .inputs = {&keys, 1},
                         .outputs = outputs,
                         .order = order});
    });
}
