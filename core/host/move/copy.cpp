#include "host/move/copy.h"

#include "host/runtime/team.h"
#include "host/simd/streaming.h"

namespace libpar::host {

void copy_elements(const par_array& in, const par_array& out) {
    const size_t count = in.size;
    if (count == 0) return;
    if (is_packed(in) && is_packed(out)) {
        std::memcpy(out.data, in.data, count * size_of(in.type));
        return;
    }
    const auto* from = static_cast<const std::byte*>(in.data);
    auto* to = static_cast<std::byte*>(out.data);
    with_element_size(size_of(in.type),
                      [=, from_stride = stride_of(in), to_stride = stride_of(out)](auto size) {
                          for (ptrdiff_t j = 0; j < static_cast<ptrdiff_t>(count); ++j)
                              std::memcpy(to + j * to_stride, from + j * from_stride, size);
                      });
}

void copy(const Host& host, const par_array& in, const par_array& out) {
    if (in.size == 0 || same_elements(in, out)) return;
    const size_t size = size_of(in.type);
    const bool streams = is_packed(in) && is_packed(out) && in.size * size >= kStreamingBytes;
    const Team team = team_for_traffic(host, in.size, 2 * size);
    team.for_each_piece(in.size, divide_up(kChunkBytes, size), [&](Span chunk, uint32_t /*worker*/) {
        if (!streams) return copy_elements(subarray(in, chunk), subarray(out, chunk));
        stream_bytes(host.instruction_set, element(out, chunk.first), element(in, chunk.first),
                     chunk.count * size);
        finish_streaming();
    });
}

PackedArray::PackedArray(const Host& host, const par_array& array)
    : scratch_(host.scratch, is_packed(array) ? 0 : array.size * size_of(array.type)),
      host_(host),
      original_(array),
      packed_(is_packed(array) ? array : packed_array(scratch_.data(), array.size, array.type)) {}

void PackedArray::read_in() const {
    if (packed_.data != original_.data) copy(host_, original_, packed_);
}

void PackedArray::write_back() const {
    if (packed_.data != original_.data) copy(host_, packed_, original_);
}

}  // namespace libpar::host
