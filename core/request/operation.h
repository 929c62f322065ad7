#pragma once

#include <span>

#include "request/op.h"

namespace libpar {

// An operator fitted to the types of one call. It points into the operator.
struct Operation {
    // A combine is exactly one of these three. A map is `code`, which may be a built-in's, or `map_callback`,
    // which `code` follows if its result must be converted.
    int32_t builtin = 0;
    const Specialization* code = nullptr;
    const CombineCallback* combine_callback = nullptr;

    const MapCallback* map_callback = nullptr;
    std::span<const par_value> values{};
    bool is_conversion = false;

    bool is_callback() const { return map_callback != nullptr || combine_callback != nullptr; }
    bool is_absent() const { return builtin == 0 && code == nullptr && !is_callback(); }
    bool indexes(size_t input) const { return (reads(input) & PAR_READ_BY_INDEX) != 0; }
    bool only_indexes(size_t input) const { return reads(input) == PAR_READ_BY_INDEX; }

    // Gives the PAR_CAN_* bits for what it computes with.
    uint64_t needs() const {
        if (code == nullptr) return 0;
        return code->tree.needs | (builtin == 0 && !is_conversion ? PAR_CAN_EXPRESSIONS : 0);
    }

    uint8_t reads(size_t input) const {
        return code != nullptr && map_callback == nullptr ? code->tree.input_reads[input]
                                                          : uint8_t{PAR_READ_BY_VALUE};
    }
};

// Gives the typed tree of any operation but a callback. A built-in combine gets one only on demand.
const Specialization& code_of(const Operation& operation, par_type result);

// These throw if the operator does not fit. `name` is its argument's and `out` the output's, for messages.
Operation fit_map(const par_op* op, const char* name, std::span<const par_array> inputs, par_type result);
Operation fit_combine(const par_op* op, const char* name, par_type accumulator, const char* out = "out");

// A shaped transform's grid. The operation's bound values, with the extents, are kept in `values`.
struct GridExtents {
    std::span<const size_t> extents{};
    par_layout layout = PAR_LAYOUT_RIGHT;
    std::vector<par_value>* values = nullptr;
};

// A result of type 0 keeps the type that the expression gives it, and so does any of a callback's. `list` is
// the name of the inputs.
Operation fit_tuple_map(const par_op* op, const char* name, const char* list,
                        std::span<const par_array> inputs, std::span<const par_type> results,
                        const GridExtents& grid = {});
// Fits a forall's body. Of its arrays, the last `output_count` are those that it may store to.
Operation fit_kernel(const ExpressionOp& op, const char* name, std::span<const par_array> arrays,
                     size_t output_count, std::span<const par_type> results, const GridExtents& grid);
// The operator takes the left tuple's columns, and then the right one's.
Operation fit_tuple_combine(const ExpressionOp& op, const char* name, std::span<const par_type> accumulators);

inline constexpr par_type kFlagType = PAR_I32;

// Gives a map to flags: 1 where the operator's result is not 0, and else 0. `list` is the name of the inputs.
Operation fit_predicate(const par_op* op, const char* name, const char* list,
                        std::span<const par_array> inputs);

// This is for a text that the core has written, which is parsed once.
Operation fit_own_expression(std::string_view text, std::span<const par_array> inputs,
                             std::span<const par_value> values, par_type result);

// Turns a combine that is no callback into a map of two inputs of its type.
Operation as_map(const Operation& combine, par_type type);

// The result is absent if the types are the same.
Operation fit_conversion(const char* name, par_type from, par_type to, const char* out = "out");

}  // namespace libpar
