// The C API's algorithms on views. Each takes the arguments of the calls that it serves, and checks them.
#pragma once

#include "par/par.h"
#include "views/plan.h"

namespace libpar::views {

struct List {
    const par_array* arrays;
    size_t count;
};

// map.cpp

void transform(Plan& plan, List in, const par_array& out, const par_op* op, std::optional<GridExtents> grid);
void copy(Plan& plan, const par_array& in, const par_array& out);
void gather(Plan& plan, const par_array& in, const par_array& indices, const par_array& out);
void fill(Plan& plan, const par_array& out, const void* value);
void sequence(Plan& plan, const par_array& out, const void* start, const void* step);
void adjacent_difference(Plan& plan, const par_array& in, const par_array& out, const par_op* op);

// fold.cpp

// The pointers to arrays are null unless the call has them. `count` is as in Fold.
struct FoldCall {
    par_fold_results results = PAR_FOLD_TOTALS;
    const par_array* keys = nullptr;
    const par_array* in = nullptr;
    const par_array* offsets = nullptr;
    const par_array* keys_out = nullptr;
    const par_array* out = nullptr;
    const par_op* op = nullptr;
    const void* init = nullptr;
    size_t* count = nullptr;
};

void fold(Plan& plan, const FoldCall& call);
void transform_reduce(Plan& plan, size_t size, List in, const par_op* map, const FoldCall& call);

// extremes.cpp

void find_extreme(Plan& plan, int32_t builtin, const par_array& in, const par_array* offsets,
                  const par_array& out);
void minmax(Plan& plan, const par_array& in, const par_array& out);

// select.cpp

enum class Selection : uint8_t { kCopyIf, kRemoveIf, kPartition };

size_t select(Plan& plan, Selection which, const par_array& in, List tested, const par_array& out,
              const par_op* op);
// `values` and `values_out` are null unless the call has them.
size_t unique(Plan& plan, const par_array& keys, const par_array* values, const par_array& keys_out,
              const par_array* values_out);
struct Found {
    size_t position;
    bool exists;
};

// Finds the first element for which the test's truth is `wanted`. If there is none, the position is in's
// size.
Found find(Plan& plan, const par_array& in, const par_op* test, bool wanted);
// Writes the elements whose flag is 1 to the start of `out`, and returns their number.
size_t compact(Plan& plan, const Table& in, NodeId flag, const Table& out, Count use = Count::kOnlyReturned,
               bool keeps_rejects = false);

// sort.cpp

void sort(Plan& plan, const par_array& keys, const par_array* values, const par_array* offsets,
          par_order order);
void argsort(Plan& plan, const par_array& keys, const par_array* offsets, const par_array& indices,
             par_order order);
void top_k(Plan& plan, const par_array& keys, const par_array* offsets, const par_array& keys_out,
           const par_array& indices_out, par_order order);
void sort_by_comparison(Plan& plan, const par_array& records, par_less_fn less, void* user);
bool is_sorted(Plan& plan, const par_array& keys, par_order order);

// ordered.cpp

// Without a bound, it tells whether each needle is there.
void search(Plan& plan, std::optional<par_bound> bound, const par_array& sorted, const par_array& needles,
            const par_array& out, par_order order);
// Each has a, b and the output. `values` is empty unless the call has them.
void merge(Plan& plan, std::span<const par_array, 3> keys, std::span<const par_array> values,
           par_order order);
// `keeps` has PAR_KEEP_* flags.
size_t set_operation(Plan& plan, uint64_t keeps, const par_array& a, const par_array& b, const par_array& out,
                     par_order order);

// scatter.cpp

// Without `op`, the last value is kept.
void scatter(Plan& plan, const par_array& in, const par_array& indices, const par_array& mask,
             const par_array& out, std::optional<const par_op*> op, uint32_t flags);
// `weights` is null for counts, and `edges` for even bins.
void histogram(Plan& plan, const par_array& in, const par_array* weights, const par_array* edges, double low,
               double high, const par_array& out);
// out[places[j]] = in[j] for each j whose mask is 1. Those places are in range.
void assign(Plan& plan, const Table& in, NodeId places, std::optional<NodeId> mask,
            const std::vector<par_array>& out);

}  // namespace libpar::views
