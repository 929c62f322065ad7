// Each thread counts into a private table, whose last entry takes the elements that are in no bin.
#include "host/move/batches.h"
#include "host/move/move.h"
#include "host/runtime/scratch_array.h"
#include "host/search/search.h"
#include "host/simd/even_bins.h"

namespace libpar::host {
namespace {

void count_between_edges(const Host& host, const par_array& in, const par_array& edges, uint64_t* table) {
    const size_t bins = edges.size - 1;
    uint64_t last_edge = 0;
    load_ranks(host, subarray(edges, bins, 1), PAR_ASCENDING, &last_edge);
    WordBatch ranks;
    load_ranks(host, in, PAR_ASCENDING, ranks.data());
    // The last bin holds its upper edge too, which is moved there from the entry for no bin.
    table[bins - 1] += std::count(ranks.begin(), ranks.begin() + in.size, last_edge);
    find_bounds(edges, PAR_ASCENDING, PAR_UPPER_BOUND, ranks.data(), in.size);
    for (const uint64_t edges_passed : std::span(ranks).first(in.size))
        ++table[std::min<uint64_t>(edges_passed - 1, bins)];
}

void count_evenly(const Host& host, const par_array& in, EvenBins bins, uint64_t* table) {
    WordBatch buffer;
    std::array<double, kBatchElements> places;
    even_bin_kernel(host.instruction_set, in.type)(packed_elements(in, buffer.data()), in.size, bins,
                                                   places.data());
#pragma GCC unroll 4
    for (const double place : std::span(places).first(in.size)) ++table[static_cast<int64_t>(place)];
}

}  // namespace

void histogram(const Host& host, const Scatter& histogram) {
    const par_array& in = histogram.in.array();
    const par_array& counts = histogram.out.array();
    if (histogram.edges) check_data(host, *histogram.data_check());

    // A table costs about as much to clear and add up as its size in elements does to count.
    const size_t row = round_up(counts.size + 1, 2 * kCacheLineBytes / sizeof(uint64_t));
    const Team team(host, in.size / std::max(row, kItemElements));
    const ScratchArray tables(host, team.size() * row, PAR_U64);
    const auto table = [&](size_t worker) { return tables.data<uint64_t>() + worker * row; };
    const Team for_tables = team_for_traffic(host, row, team.size() * sizeof(uint64_t));
    for_tables.for_each(team.size(),
                        [&](size_t index, uint32_t /*worker*/) { std::fill_n(table(index), row, 0); });

    team.for_each_piece(in.size, kItemElements, [&](Span item, uint32_t worker) {
        for_each_batch(item, [&](Span batch) {
            if (histogram.edges)
                return count_between_edges(host, subarray(in, batch), histogram.edges.array(), table(worker));
            count_evenly(host, subarray(in, batch),
                         {histogram.low, histogram.high, static_cast<double>(counts.size)}, table(worker));
        });
    });

    for_tables.for_each_piece(counts.size, kBatchElements, [&](Span bins, uint32_t /*worker*/) {
        uint64_t* const sums = table(0) + bins.first;
        for (size_t other = 1; other < team.size(); ++other)
            std::transform(sums, sums + bins.count, table(other) + bins.first, sums, std::plus());
        store_indices(sums, subarray(counts, bins));
    });
}

}  // namespace libpar::host
