// What libpar's calls take besides arrays.
#pragma once

#include <memory>

#include "array.h"

namespace libpar::python {

struct Context {
    std::shared_ptr<par_context> handle;  // It is null for the default context.
};

struct Op {
    std::shared_ptr<const par_op> handle;
};

// A par_view, with all that it points to.
struct View {
    View(const nb::list& its_columns, const Op* its_map, std::vector<par_type> its_types, size_t size,
         nb::handle indices, uint64_t descending);
    View(const View&) = delete;
    View& operator=(const View&) = delete;
    ~View() = default;

    nb::tuple kept;
    Op map;
    std::vector<par_array> columns;
    std::vector<par_type> types;
    bool is_writable = true;
    par_view view{};
};

// The operand is a flat Array, a View, or None for one that is left out.
par_array source_of(nb::handle operand);
// This also refuses memory that is read-only.
par_array sink_of(nb::handle operand);

void bind_operands(nb::module_& module);

}  // namespace libpar::python
