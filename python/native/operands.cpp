#include "operands.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "calls.h"

namespace libpar::python {
namespace {

bool is_writable(nb::handle operand) {
    if (nb::isinstance<Array>(operand)) return nb::inst_ptr<Array>(operand)->is_writable;
    return operand.is_none() || nb::cast<const View&>(operand).is_writable;
}

// A value is an int, which is bound as an i64, or an array of one element.
Op parse(const std::string& text, const nb::list& values) {
    par_op* parsed = nullptr;
    check(par_op_parse(text.c_str(), &parsed));
    Op unbound{{parsed, par_op_destroy}};
    if (values.empty()) return unbound;
    std::vector<int64_t> integers(values.size());
    std::vector<par_array> arrays;
    for (const nb::handle value : values) {
        int64_t& integer = integers[arrays.size()];
        if (nb::isinstance<nb::int_>(value)) integer = nb::cast<int64_t>(value);
        arrays.push_back(nb::isinstance<nb::int_>(value) ? par_host_array(&integer, 1, PAR_I64)
                                                         : source_of(value));
    }
    par_op* bound = nullptr;
    check(par_op_bind(parsed, arrays.data(), arrays.size(), &bound));
    return {{bound, par_op_destroy}};
}

Context on_stream(const std::string& backend, uintptr_t stream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python's libraries give a stream as a number
    void* const handle = reinterpret_cast<void*>(stream);
    const par_options options{.struct_size = sizeof options, .backend = backend.c_str(), .stream = handle};
    par_context* created = nullptr;
    check(par_context_create(&options, &created));
    return {{created, par_context_destroy}};
}

// It throws unless the context has a device, and the address is in that one's memory.
uint32_t space_of(const Context& context, uintptr_t address) {
    par_array array{};
    call_without_gil([&] {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): both protocols for devices give a number
        return par_device_array(context.handle.get(), reinterpret_cast<void*>(address), address != 0 ? 1 : 0,
                                PAR_U8, &array);
    });
    return array.space;
}

// This is 0 if the context has no device.
uint32_t device_index(const Context& context) {
    par_device_info info{.struct_size = sizeof info};
    call_without_gil([&] { return par_context_device(context.handle.get(), &info); });
    return info.index;
}

// Gives the address, and the object that owns the memory.
nb::tuple allocate(const Context& context, size_t bytes) {
    struct Block {
        ~Block() { par_free(context.handle.get(), array); }

        Context context;
        par_array array{};
    };
    auto block = std::make_unique<Block>(context);
    call_without_gil([&] { return par_alloc(context.handle.get(), bytes, PAR_U8, &block->array); });
    const nb::capsule owner(block.get(), [](void* owned) noexcept { delete static_cast<Block*>(owned); });
    return nb::make_tuple(reinterpret_cast<uintptr_t>(block.release()->array.data), owner);
}

}  // namespace

View::View(const nb::list& its_columns, const Op* its_map, std::vector<par_type> its_types, size_t size,
           nb::handle indices, uint64_t descending)
    : kept(nb::make_tuple(nb::tuple(its_columns), indices)),
      map(its_map != nullptr ? *its_map : Op{}),
      types(std::move(its_types)) {
    for (const nb::handle column : its_columns) {
        columns.push_back(source_of(column));
        is_writable = is_writable && python::is_writable(column);
    }
    view = {.struct_size = sizeof view,
            .columns = columns.empty() ? nullptr : columns.data(),
            .count = columns.size(),
            .map = map.handle.get(),
            .types = types.data(),
            .type_count = types.size(),
            .size = size,
            .descending = descending,
            .indices = source_of(indices)};
}

par_array source_of(nb::handle operand) {
    if (nb::isinstance<Array>(operand)) {
        const std::optional<par_array> flat = nb::inst_ptr<Array>(operand)->flat();
        if (!flat) throw nb::value_error("an operand has more than one stride");
        return *flat;
    }
    return operand.is_none() ? par_array{} : par_view_array(&nb::cast<const View&>(operand).view);
}

par_array sink_of(nb::handle operand) {
    if (!is_writable(operand)) throw nb::value_error("an output is read-only");
    return source_of(operand);
}

void bind_operands(nb::module_& module) {
    nb::class_<Context>(module, "Context")
        .def(nb::init())
        .def_static("on_stream", &on_stream)
        .def("space_of", &space_of)
        .def("device_index", &device_index)
        .def("allocate", &allocate);
    nb::class_<Op>(module, "Op").def_static("parse", &parse);
    for (int32_t which = PAR_OP_SUM;
         const char* name : {"SUM", "PRODUCT", "MIN", "MAX", "BIT_AND", "BIT_OR", "BIT_XOR"})
        module.attr(name) = Op{{par_op_builtin(which++), [](const par_op* /*never_freed*/) {}}};
    nb::class_<View>(module, "View")
        .def(nb::init<nb::list, const Op*, std::vector<par_type>, size_t, nb::handle, uint64_t>(),
             nb::arg("columns"), nb::arg("map") = nb::none(), nb::arg("types") = nb::list(),
             nb::arg("size") = 0, nb::arg("indices") = nb::none(), nb::arg("descending") = 0);
}

}  // namespace libpar::python
