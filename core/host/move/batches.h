// Loads and stores between arrays of any stride or index type and packed batches that stay in L1.
#pragma once

#include "host/runtime/workers.h"

namespace libpar::host {

using WordBatch = std::array<uint64_t, kBatchElements + 1>;

constexpr size_t batch_capacity(size_t element_size) {
    return std::min(2 * kBatchElements, divide_up(kExpressionCacheBytes, element_size));
}

inline size_t widest_element(const Sink& keys, const Sink& values) {
    return std::max(size_of(keys.type()), size_of(values.type()));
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

// These take any index type. A negative index becomes huge, so one comparison checks both bounds.
uint64_t index_at(const par_array& indices, size_t position);
void load_indices(const par_array& indices, uint64_t* out);
void store_indices(const uint64_t* in, const par_array& indices);

// The keys are at most a WordBatch.
void load_ranks(const Host& host, const par_array& keys, par_order order, uint64_t* ranks);

// Gives the elements' address, packed: in the array, or else in `buffer`.
const std::byte* packed_elements(const par_array& array, void* buffer);

// out[j] = in[indices[j]], for indices that are in range.
template <class Index>
void gather_elements(const par_array& in, const Index* indices, const par_array& out) {
    with_element_size(size_of(in.type), [&](auto size) {
        const auto gather = [from = element(in, 0), to = element(out, 0), indices,
                             count = static_cast<ptrdiff_t>(out.size),
                             size](auto from_stride, auto to_stride) {
#pragma GCC unroll 4
            for (ptrdiff_t j = 0; j < count; ++j)
                std::memcpy(to + j * static_cast<ptrdiff_t>(to_stride),
                            from + static_cast<ptrdiff_t>(indices[j] * from_stride), size);
        };
        if (is_packed(in) && is_packed(out)) return gather(size, size);
        gather(stride_of(in), stride_of(out));
    });
}

}  // namespace libpar::host
