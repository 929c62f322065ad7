// An operand as columns: the caller's array or view, a temporary, or a view of either.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "par/par.h"

namespace libpar::mpi {

using Types = std::vector<par_type>;
using Operator = std::shared_ptr<const par_op>;

template <class... Parts>
std::string concat(const Parts&... parts) {
    std::string text;
    (text.append(parts), ...);
    return text;
}

Operator parse(const std::string& text);
// Gives the expression with its last parameters bound to these one-element host arrays.
Operator bound(const std::string& text, const std::vector<par_array>& values);
// Gives "x0,x1,x2" for "x" and 3.
std::string numbered(const char* name, size_t count);

bool is_zeroed(const par_array& array);
bool is_float(par_type type);
// Gives the array as one that is only moved. Unlike half floats and bools, libpar copies that with no memory.
par_array as_bits(par_array array);

// A copy shares the elements, and keeps the memory and the views that they need.
class Table {
public:
    Table() = default;
    // This is the caller's operand, which an error calls by `name`.
    Table(const char* name, const par_array& array);
    // The columns are stored or zeroed.
    Table(std::vector<par_array> columns, size_t size, uint64_t descending = 0,
          std::shared_ptr<const void> owner = nullptr);

    // The columns are uninitialised, and on the context's device unless `space` is 0. A type of 0 is
    // discarded.
    static Table allocate(par_context* context, const Types& types, size_t size, uint32_t space);

    operator par_array() const { return array_; }

    size_t size() const { return size_; }
    uint32_t space() const { return space_; }
    uint64_t computed() const { return computed_; }
    uint64_t permuted() const { return permuted_; }
    uint64_t descending() const { return descending_; }
    bool is_stored() const { return (computed_ | permuted_) == 0; }
    // They are as in par_array_info.
    const std::vector<par_array>& columns() const { return columns_; }
    Types types() const;
    // Gives those, with this table's own in place of each 0.
    Types types_for(Types wanted) const;

    Table slice(size_t first, size_t size) const;
    // This slice is always a view, so it may be too long if it only goes to the checking context.
    Table window(size_t first, size_t size) const;
    // A column whose type is 0 there stays as it is.
    Table converted(const Types& wanted) const;

private:
    struct View;

    Table viewed(std::shared_ptr<View> view) const;

    par_array array_{};
    std::vector<par_array> columns_;
    size_t size_ = 0;
    uint32_t space_ = 0;
    uint64_t computed_ = 0;
    uint64_t permuted_ = 0;
    uint64_t descending_ = 0;
    std::shared_ptr<const void> owner_;
};

// Rows in host memory, each a C struct of its columns. That is how totals and keys travel, and how libpar
// takes an init.
class RowLayout {
public:
    explicit RowLayout(Types types);

    const Types& types() const { return types_; }
    size_t row_bytes() const { return row_bytes_; }
    size_t offset(size_t column) const { return offsets_[column]; }

    Table table(const std::byte* rows, size_t size, uint64_t descending = 0) const;

private:
    Types types_;
    std::vector<size_t> offsets_;
    size_t row_bytes_ = 0;
};

}  // namespace libpar::mpi
