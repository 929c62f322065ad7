#include "views/table.h"

#include "arguments/checks.h"

namespace libpar::views {

std::vector<par_type> Table::types() const {
    std::vector<par_type> all(width());
    std::ranges::transform(columns, all.begin(), &Column::type);
    return all;
}

bool Table::is_discarded() const {
    return width() != 0 && std::ranges::all_of(columns, &Column::is_discarded);
}

const Column& Table::only_column() const {
    if (width() != 1) reject(name, " has ", counted(width(), "column"), ", but this call takes 1");
    return columns[0];
}

void Table::require_numbers() const {
    for (const Column& column : columns) {
        if (is_record(column.type))
            libpar::require_numbers({packed_array(nullptr, 0, column.type), column.name.c_str()});
    }
}

void Table::require_to_hold(std::string_view what, size_t highest) const {
    const Column& column = only_column();
    if (!column.is_discarded())
        libpar::require_to_hold({packed_array(nullptr, 0, column.type), column.name.c_str()}, what, highest);
}

size_t Table::known_size() const {
    if (size != PAR_ANY_SIZE) return size;
    reject(name, is_discarded() ? " has only discarded columns" : " has PAR_ANY_SIZE",
           ", and nothing beside it gives a size");
}

void Table::require_size(size_t wanted, std::string_view whose) {
    if (wanted == PAR_ANY_SIZE) return;
    if (size != PAR_ANY_SIZE) libpar::require_size(name.c_str(), size, std::string(whose).c_str(), wanted);
    size = wanted;
    for (Column& column : columns) column.size = wanted;
}

size_t match_sizes(Table& a, Table& b) {
    a.require_size(b.size, b.name);
    b.require_size(a.size, a.name);
    // A table with no name is no argument of the call.
    return (a.name.empty() ? b : a).known_size();
}

void require_same_width(const Table& a, const Table& b) {
    if (a.width() != b.width())
        reject(a.name, " has ", counted(a.width(), "column"), ", but ", b.name, " has ", b.width());
}

void require_same_types(const Table& a, const Table& b) {
    require_same_width(a, b);
    for (size_t k = 0; k < a.width(); ++k) {
        const Column& x = a.columns[k];
        const Column& y = b.columns[k];
        const bool are_bytes = storage_type(x.type) == PAR_U8 && storage_type(y.type) == PAR_U8;
        const bool converts =
            are_bytes || ((!x.array || !y.array) && !is_record(x.type) && !is_record(y.type));
        if (x.type != y.type && !converts && !x.is_discarded() && !y.is_discarded())
            reject(x.name, " is ", type_name(x.type), ", but ", y.name, " is ", type_name(y.type),
                   "; par_transform converts");
    }
}

Table side_by_side(Table left, const Table& right) {
    left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
    return left;
}

}  // namespace libpar::views
