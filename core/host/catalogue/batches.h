// Ways between a batch in L1 and arrays of any stride.
#pragma once

#include "data_faults.h"
#include "host/workers.h"

namespace libpar::host {

using IndexBatch = std::array<uint64_t, kBatchElements + 1>;

// The most elements in a batch of this type.
inline size_t batch_capacity(par_type type) {
    return std::min(2 * kBatchElements, divide_up(kExpressionCacheBytes, size_of(type)));
}

// Calls body(batch) for each part of the span.
template <class Body>
void for_each_batch(Span span, const Body& body) {
    for (size_t first = span.first; first < span.end(); first += kBatchElements)
        body(Span{first, std::min(kBatchElements, span.end() - first)});
}

// Calls body(an index of the array's type, its stride), with a constant stride if it is packed.
template <class Body>
void with_index_type(const par_array& indices, const Body& body) {
    const auto with_stride = [&]<class Index>(Index index) {
        if (is_packed(indices)) return body(index, std::integral_constant<ptrdiff_t, sizeof(Index)>{});
        body(index, indices.stride);
    };
    if (indices.type == PAR_I32) return with_stride(int32_t{});
    if (indices.type == PAR_U32) return with_stride(uint32_t{});
    with_stride(uint64_t{});
}

// Without this, compilers may turn a choice that cannot be predicted into a branch.
template <std::integral T>
[[gnu::always_inline]] inline T choose(bool condition, T if_true, T otherwise) {
    asm("" : "+r"(if_true), "+r"(otherwise));
    T chosen = condition ? if_true : otherwise;
    asm("" : "+r"(chosen));
    return chosen;
}

// Of any index type. A negative one becomes huge.
uint64_t index_at(const par_array& indices, size_t position);
void load_indices(const par_array& indices, uint64_t* out);
void store_indices(const uint64_t* in, const par_array& indices);

// Where the elements are, packed: in the array, or else in `buffer`.
const std::byte* packed_elements(const par_array& array, void* buffer);

// out[j] = in[indices[j]], for indices that are in range.
void gather_elements(const par_array& in, const uint64_t* indices, const par_array& out);

// Reports the first fault that find(batch) gives among `count` elements.
template <class Find>
void check_batches(const Host& host, const Request& request, size_t count, const Find& find) {
    std::atomic<FaultCode> first = kNoFault;
    team_for_traffic(host, count, sizeof(uint64_t))
        .for_each_piece(count, kItemElements, [&](Span item, uint32_t /*worker*/) {
            FaultCode own = kNoFault;
            for_each_batch(item, [&](Span batch) { own = std::min(own, find(batch)); });
            for (FaultCode known = first; own < known && !first.compare_exchange_weak(known, own);) {
            }
        });
    if (first != kNoFault) throw FaultSite(request).error(first);
}

}  // namespace libpar::host
