// Each thread counts into a private table, whose last entries take the elements that are in no bin.
#include "host/move/batches.h"
#include "host/move/move.h"
#include "host/runtime/scratch_array.h"
#include "host/scatter/scatter.h"
#include "host/search/search.h"
#include "host/simd/even_bins.h"
#include "request/even_edges.h"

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

// count(a batch of `in`, table) adds to a table.
template <class Count>
void count_in_tables(const Host& host, const par_array& in, const par_array& counts, const Count& count) {
    // A table costs about as much to clear and add up as its size in elements does to count.
    const size_t row = round_up(counts.size + 2, 2 * kCacheLineBytes / sizeof(uint64_t));
    const Team team(host, in.size / std::max(row, kItemElements));
    const ScratchArray tables(host, team.size() * row, PAR_U64);
    const auto table = [&](size_t worker) { return tables.data<uint64_t>() + worker * row; };
    const Team for_tables = team_for_traffic(host, row, team.size() * sizeof(uint64_t));
    for_tables.for_each(team.size(),
                        [&](size_t index, uint32_t /*worker*/) { std::fill_n(table(index), row, 0); });

    team.for_each_piece(in.size, kItemElements, [&](Span item, uint32_t worker) {
        for_each_batch(item, [&](Span batch) { count(subarray(in, batch), table(worker)); });
    });

    for_tables.for_each_piece(counts.size, kBatchElements, [&](Span bins, uint32_t /*worker*/) {
        uint64_t* const sums = table(0) + bins.first;
        for (size_t other = 1; other < team.size(); ++other)
            std::transform(sums, sums + bins.count, table(other) + bins.first, sums, std::plus());
        store_indices(sums, subarray(counts, bins));
    });
}

void count_by_search(const Host& host, const par_array& in, const par_array& edges, const par_array& counts) {
    count_in_tables(host, in, counts, [&](const par_array& batch, uint64_t* table) {
        count_between_edges(host, batch, edges, table);
    });
}

}  // namespace

void histogram(const Host& host, const Scatter& histogram) {
    const par_array& in = histogram.in.array();
    const par_array& counts = histogram.out.array();
    if (histogram.edges) {
        check_data(host, *histogram.data_check());
        return count_by_search(host, in, histogram.edges.array(), counts);
    }
    const ScratchArray edges(host, counts.size + 2, in.type);
    const size_t used = write_even_edges(histogram, edges.data());
    std::memset(element(edges.array(), used + 1), 0, size_of(in.type));
    const uint64_t zero = 0;
    const par_array unused = subarray(counts, used, counts.size - used);
    if (unused.size != 0) fill(host, {.out = unused, .constant = &zero});
    if (used == 0) return;
    if (!has_regular_edges(histogram))
        return count_by_search(host, in, edges.first(used + 1), subarray(counts, 0, used));

    const EvenBins bins{edges.data(), used, histogram.low, even_width(histogram)};
    const BinKernel kernel = even_bin_kernel(host.instruction_set, in.type);
    count_in_tables(host, in, subarray(counts, 0, used), [&](const par_array& batch, uint64_t* table) {
        WordBatch buffer;
        kernel(packed_elements(batch, buffer.data()), batch.size, bins, table);
    });
}

}  // namespace libpar::host
