#pragma once

#include <set>
#include <vector>

#include "conformance/column.h"

namespace tests {

// Each element of a sort as its key's bytes, then its value's.
inline std::multiset<std::vector<std::byte>> rows_of(const std::vector<conformance::Column>& columns) {
    std::multiset<std::vector<std::byte>> rows;
    for (size_t j = 0; !columns.empty() && j < columns[0].size; ++j) {
        std::vector<std::byte> row;
        for (const conformance::Column& column : columns)
            row.insert(row.end(), column.at(j), column.at(j + 1));
        rows.insert(row);
    }
    return rows;
}

}  // namespace tests
