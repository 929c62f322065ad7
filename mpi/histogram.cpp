// Counts are integers, so their sum over the ranks is exact in any order.
#include <limits>

#include "call.h"

using namespace libpar::mpi;

namespace {

uint64_t highest_count(par_type type) {
    if (type == PAR_I32) return std::numeric_limits<int32_t>::max();
    return type == PAR_U32 ? std::numeric_limits<uint32_t>::max() : std::numeric_limits<uint64_t>::max();
}

// count(context, counts) is the call for one process.
template <class Count>
void histogram(Call& call, const par_array& in, const par_array& counts, const Count& count) {
    const Table numbers = call.operand("in", in);
    const Table out = call.output("counts", counts);
    call.terms.add_types("in", numbers.types())
        .add_types("counts", out.types())
        .add_number("the number of bins", out.size());
    call.begin();
    if (const size_t total = call.total_size(numbers.size()); total > highest_count(out.types()[0]))
        reject("counts has 32 bits, which cannot hold the count ", total);
    std::vector<uint64_t> sums(out.size());
    const par_array own = par_host_array(sums.data(), sums.size(), PAR_U64);
    check(count(call.context, own));
    call.network.sum(sums);
    call.deliver(Table({own}, own.size), out);
}

}  // namespace

par_status par_mpi_histogram_even(par_mpi_comm* comm, par_array in, double low, double high,
                                  par_array counts) {
    return collectively(__func__, comm, [&](Call& call) {
        const auto count = [&](par_context* context, par_array out) {
            return par_histogram_even(context, in, low, high, out);
        };
        check(count(call.checker, counts));
        // Adding 0 turns -0 into +0.
        const std::array range{low + 0, high + 0};
        call.terms.add("the range from low to high", "", std::as_bytes(std::span(range)));
        histogram(call, in, counts, count);
    });
}

par_status par_mpi_histogram_edges(par_mpi_comm* comm, par_array in, par_array edges, par_array counts) {
    return collectively(__func__, comm, [&](Call& call) {
        const auto count = [&](par_context* context, par_array out) {
            return par_histogram_edges(context, in, edges, out);
        };
        check(count(call.checker, counts));
        const Table bins = call.operand("edges", edges);
        const RowLayout layout(bins.types());
        const Bytes copy(bins.size() * layout.row_bytes());
        check(par_copy(call.context, bins, layout.table(copy.data(), bins.size())));
        call.terms.add("edges", "", copy);
        histogram(call, in, counts, count);
    });
}
