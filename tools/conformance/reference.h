// The promised results, computed the plainest way. It shares no code with libpar.
#pragma once

#include <functional>

#include "conformance/column.h"

namespace conformance {

// total = total OP element
using Fold = std::function<void(std::byte* total, const std::byte* element)>;

template <class T, class Function>
Fold fold_of(Function function) {
    return [=](std::byte* total, const std::byte* element) {
        T a;
        T b;
        std::memcpy(&a, total, sizeof a);
        std::memcpy(&b, element, sizeof b);
        a = function(a, b);
        std::memcpy(total, &a, sizeof a);
    };
}

Column converted(const Column& column, par_type type);

inline Column index_column(const std::vector<size_t>& indices, par_type type) {
    return converted(Column::of(indices), type);
}

std::vector<size_t> stable_order(const Column& keys, par_order order);
Column permuted(const Column& column, const std::vector<size_t>& order);
Column sorted(const Column& keys, par_order order);

// Each key's bytes with its value's. A sort must keep these the same, even if it fails.
std::vector<std::string> sorted_rows(const std::vector<Column>& columns);

// Where each run of equal keys starts, and then the number of keys.
std::vector<size_t> run_offsets(const Column& keys);
Column first_of_each_run(const Column& keys);

Fold builtin_fold(int32_t which, par_type type);
Column builtin_identity(int32_t which, par_type type);

// `init` has one element or none. The result is its element, if any, and then each running total.
Column running_totals(const Column& init, const Column& elements, const Fold& fold);

Column slice(const Column& column, size_t first, size_t count);
Column joined(Column front, const Column& back);

// Copies the bytes of `part` over those from element `first` on.
void overwrite(Column& column, size_t first, const Column& part);

}  // namespace conformance
