#pragma once

#include "views/combine.h"
#include "views/plan.h"

namespace libpar::views {

// A fold's operator and init, fitted to its columns.
class Accumulation {
public:
    // This converts the columns of `in` whose results are bools or records.
    Accumulation(Plan& plan, Table& in, const Table& out, const par_op* op, const char* op_name,
                 const void* init);

    // It is a tuple of the accumulators, or null.
    const void* init() const { return init_.empty() ? nullptr : init_.data(); }
    const void* init_of(size_t k) const { return TupleLayout(types).member(init(), k); }

    // A built-in may still work in the input's type, as accumulator_type says.
    const std::vector<par_type> types;
    const TupleCombine combine;

private:
    std::vector<AnyNumber> init_;
};

}  // namespace libpar::views
