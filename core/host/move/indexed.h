// The random accesses of a gather or scatter.
#pragma once

#include "host/move/batches.h"

namespace libpar::host {

// Calls move(j, the address of array[indices[span.first + j]], the element size), up to the first index that
// is out of range. Returns whether there was none. Checking here spares a gather a pass over the indices.
template <class Move>
bool visit_indexed(const par_array& array, const par_array& indices, Span span, const Move& shared_move) {
    bool is_good = true;
    with_index_type(indices, [&]<class Index>(Index, auto index_stride) {
        with_element_size(size_of(array.type), [&](auto size) {
            const Move move = shared_move;
            const std::byte* index = element(indices, span.first);
            const auto ahead =
                static_cast<ptrdiff_t>(std::min(kPrefetchedIndices, indices.size - span.end())) *
                index_stride;
            const auto address = [base = reinterpret_cast<uintptr_t>(array.data),
                                  stride = stride_of(array)](uint64_t at) {
                // NOLINTNEXTLINE(performance-no-int-to-ptr): an index ahead is not checked yet
                return reinterpret_cast<std::byte*>(base + at * stride);
            };
            for (size_t j = 0, count = span.count, limit = array.size; j < count;
                 ++j, index += index_stride) {
                __builtin_prefetch(address(load<Index>(index + ahead)));
                const auto at = static_cast<uint64_t>(load<Index>(index));
                if (at >= limit) [[unlikely]] {
                    is_good = false;
                    return;
                }
                move(j, address(at), size);
            }
        });
    });
    return is_good;
}

// A random access costs about a cache line.
inline Team team_for_moves(const Host& host, size_t size, par_type type) {
    return team_for_traffic(host, size, kCacheLineBytes / 2 + size_of(type));
}

inline size_t chunk_length(par_type type) { return divide_up(kChunkBytes, size_of(type)); }

}  // namespace libpar::host
