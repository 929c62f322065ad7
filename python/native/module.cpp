// The module libpar._native, which has the C API's algorithms under their own names.
#include <tuple>

#include "calls.h"
#include "dlpack.h"
#include "operands.h"
#include "vectors.h"

namespace libpar::python {
namespace {

// Each of these says how an argument from Python becomes one of the C API.

struct In {
    static par_array from(nb::handle operand) { return source_of(operand); }
};

struct Out {
    static par_array from(nb::handle operand) { return sink_of(operand); }
};

struct Operator {
    static const par_op* from(nb::handle op) { return nb::cast<const Op&>(op).handle.get(); }
};

// It is None, or an array of one element on the host.
struct Init {
    static const void* from(nb::handle value) { return source_of(value).data; }
};

template <class T>
struct Number {
    static T from(nb::handle number) { return nb::cast<T>(number); }
};

struct Order {
    static par_order from(nb::handle is_descending) {
        return nb::cast<bool>(is_descending) ? PAR_DESCENDING : PAR_ASCENDING;
    }
};

template <class>
using Handle = nb::handle;

template <auto kFunction, class... Kinds>
void define(nb::module_& module, const char* name) {
    module.def(
        name,
        [](const Context& context, Handle<Kinds>... given) {
            const std::tuple arguments{context.handle.get(), Kinds::from(given)...};
            call_without_gil([&] { return std::apply(kFunction, arguments); });
        },
        nb::arg(), (Kinds{}, nb::arg().none())...);
}

std::vector<par_array> sources_of(const nb::list& operands) {
    std::vector<par_array> arrays;
    for (const nb::handle operand : operands) arrays.push_back(source_of(operand));
    return arrays;
}

void transform(const Context& context, const nb::list& inputs, nb::handle output, const Op& op) {
    const std::vector<par_array> in = sources_of(inputs);
    const par_array out = sink_of(output);
    call_without_gil(
        [&] { return par_transform(context.handle.get(), in.data(), in.size(), out, op.handle.get()); });
}

void copy_if(const Context& context, nb::handle input, nb::handle flags, nb::handle output, const Op& keep) {
    const par_array in = source_of(input);
    const par_array tested = source_of(flags);
    const par_array out = sink_of(output);
    size_t count = 0;
    call_without_gil(
        [&] { return par_copy_if(context.handle.get(), in, &tested, 1, out, keep.handle.get(), &count); });
    if (count != out.size) throw std::runtime_error("an array changed while libpar was reading it");
}

}  // namespace
}  // namespace libpar::python

NB_MODULE(_native, module) {
    using namespace libpar::python;
    // A daemon thread may hold arrays when the interpreter exits.
    nb::set_leak_warnings(false);
    bind_arrays(module);
    bind_dlpack(module);
    bind_operands(module);
    bind_vectors(module);
    module.attr("MOST_COLUMNS") = +PAR_MOST_COLUMNS;
    module.def("version", &par_version);
    module.def("last_backend", &par_last_backend);
    module.def("transform", &transform);
    module.def("copy_if", &copy_if);
    define<par_trim>(module, "trim");
    define<par_copy, In, Out>(module, "copy");
    define<par_gather, In, In, Out>(module, "gather");
    define<par_scatter_unique, In, In, Out>(module, "scatter_unique");
    define<par_scatter_reduce, In, In, In, Out, Operator, Number<uint32_t>>(module, "scatter_reduce");
    define<par_sort, Out, Order>(module, "sort");
    define<par_argsort, In, Out, Order>(module, "argsort");
    define<par_top_k, In, Out, Out, Order>(module, "top_k");
    define<par_reduce, In, Out, Operator, Init>(module, "reduce");
    define<par_inclusive_scan, In, Out, Operator, Init>(module, "inclusive_scan");
    define<par_argmin, In, Out>(module, "argmin");
    define<par_argmax, In, Out>(module, "argmax");
    define<par_lower_bound, In, In, Out, Order>(module, "lower_bound");
    define<par_upper_bound, In, In, Out, Order>(module, "upper_bound");
    define<par_segmented_sort, Out, In, Order>(module, "segmented_sort");
    define<par_segmented_argsort, In, In, Out, Order>(module, "segmented_argsort");
    define<par_segmented_top_k, In, In, Out, Out, Order>(module, "segmented_top_k");
    define<par_segmented_reduce, In, In, Out, Operator, Init>(module, "segmented_reduce");
    define<par_segmented_inclusive_scan, In, In, Out, Operator, Init>(module, "segmented_inclusive_scan");
    define<par_segmented_argmin, In, In, Out>(module, "segmented_argmin");
    define<par_segmented_argmax, In, In, Out>(module, "segmented_argmax");
    define<par_histogram_even, In, Number<double>, Number<double>, Out>(module, "histogram_even");
    define<par_histogram_edges, In, In, Out>(module, "histogram_edges");
    define<par_weighted_histogram_even, In, In, Number<double>, Number<double>, Out>(
        module, "weighted_histogram_even");
    define<par_weighted_histogram_edges, In, In, In, Out>(module, "weighted_histogram_edges");
}
