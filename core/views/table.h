// An operand of a call with views, flattened to its columns.
#pragma once

#include "par/view.h"
#include "views/graph.h"

namespace libpar::views {

struct Column {
    bool is_discarded() const { return type == 0; }
    bool is_computed() const { return is_temporary || (!array && !is_discarded()); }
    // Whether its elements are exactly those of `array`.
    bool is_stored() const { return array && !places; }

    std::string name;  // This is for messages, as in "out.columns[1]".
    par_type type = 0;
    size_t size = PAR_ANY_SIZE;
    // These two have the storage_type. A computed column has no array, and a column of records no value.
    std::optional<par_array> array{};
    std::optional<NodeId> value{};
    std::optional<NodeId> places{};  // Element j of a permuted column is array[places[j]].
    bool is_descending = false;
    bool is_temporary = false;  // Its array has a callback's records, and does not outlast the call.
};

struct Table {
    size_t width() const { return columns.size(); }
    std::vector<par_type> types() const;
    // Whether it has columns, and all are discarded.
    bool is_discarded() const;

    // These throw, and name the table or the column at fault.

    const Column& only_column() const;
    void require_numbers() const;
    // An index column of an output, or offsets, have 32 or 64 bits.
    void require_to_hold(std::string_view what, size_t highest) const;
    size_t known_size() const;
    // A table of any size takes the one that is given.
    void require_size(size_t wanted, std::string_view whose);

    std::string name;
    std::vector<Column> columns{};
    size_t size = PAR_ANY_SIZE;
};

// Gives both the size of whichever has one, and returns that.
size_t match_sizes(Table& a, Table& b);
void require_same_width(const Table& a, const Table& b);
// For elements that are only moved or compared. A computed column is converted to the other's type instead,
// and so is a bool beside a u8.
void require_same_types(const Table& a, const Table& b);

Table side_by_side(Table left, const Table& right);

}  // namespace libpar::views
