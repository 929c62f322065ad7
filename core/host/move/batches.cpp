#include "host/move/batches.h"

#include "host/move/copy.h"
#include "host/simd/keys.h"

namespace libpar::host {

uint64_t index_at(const par_array& indices, size_t position) {
    const std::byte* index = element(indices, position);
    if (indices.type == PAR_I32) return load<int32_t>(index);
    return indices.type == PAR_U32 ? load<uint32_t>(index) : load<uint64_t>(index);
}

void load_indices(const par_array& indices, uint64_t* out) {
    with_index_type(indices, [&]<class Index>(Index, auto stride) {
        const auto* in = static_cast<const std::byte*>(indices.data);
        const auto count = static_cast<ptrdiff_t>(indices.size);
        uint64_t* __restrict to = out;
        for (ptrdiff_t j = 0; j < count; ++j) to[j] = load<Index>(in + j * stride);
    });
}

void store_indices(const uint64_t* in, const par_array& indices) {
    with_index_type(indices, [&]<class Index>(Index, auto stride) {
        auto* __restrict out = static_cast<std::byte*>(indices.data);
        const auto count = static_cast<ptrdiff_t>(indices.size);
        const uint64_t* from = in;
        for (ptrdiff_t j = 0; j < count; ++j) store(out + j * stride, static_cast<Index>(from[j]));
    });
}

void load_ranks(const Host& host, const par_array& keys, par_order order, uint64_t* ranks) {
    WordBatch buffer;
    key_kernels(host.instruction_set, keys.type)
        .ranks({packed_elements(keys, buffer.data()), keys.size, order}, ranks);
}

const std::byte* packed_elements(const par_array& array, void* buffer) {
    if (is_packed(array)) return static_cast<const std::byte*>(array.data);
    copy_elements(array, packed_array(buffer, array.size, array.type));
    return static_cast<const std::byte*>(buffer);
}

}  // namespace libpar::host
