#include "host/select/selector.h"

#include "host/move/batches.h"
#include "host/move/copy.h"
#include "host/simd/streaming.h"

namespace libpar::host {
namespace {

bool can_compress(par_type type) {
    return size_of(type) == sizeof(uint32_t) || size_of(type) == sizeof(uint64_t);
}

}  // namespace

Selector::Selector(Arena& arena, const Host& host, const Criterion& criterion, par_type moved)
    : instruction_set_(host.instruction_set),
      criterion_(criterion),
      kernels_(mask_kernels(instruction_set_)),
      flags_(arena.take<int32_t>(round_up(std::min(kBatchElements, criterion.source.size), kMarksPerWord))),
      keys_(arena.take<uint64_t>(criterion.kind == Criterion::Kind::kPredicate ||
                                         is_packed(criterion.source.array())
                                     ? 0
                                     : kBatchElements + 1)),
      streams_(criterion.source.size * size_of(moved) >= kStreamingBytes),
      compressed_(
          arena.take(can_compress(moved)
                         ? std::min(kItemElements, criterion.source.size) * size_of(moved) + kCacheLineBytes
                         : 0)) {
    if (criterion.kind == Criterion::Kind::kPredicate)
        predicate_.emplace(arena, criterion.source, instruction_set_);
}

par_type widest_compressed(std::span<const par_array> columns) {
    par_type widest = 0;
    for (const par_array& column : columns) {
        if (can_compress(column.type) && size_of(column.type) > size_of(widest)) widest = column.type;
    }
    return widest;
}

ColumnReader::ColumnReader(Arena& arena, const Source& source, InstructionSet instruction_set)
    : source_(source) {
    if (source.map.is_absent()) return;
    evaluator_.emplace(arena, source.map, instruction_set);
    buffers_ = {arena.take<std::byte*>(source.width()), source.width()};
    for (size_t k = 0; k < buffers_.size(); ++k) {
        std::byte* const buffer =
            arena.take(std::min(kItemElements, source.size) * size_of(source.column_type(k)));
        if (!arena.measuring()) buffers_[k] = buffer;
    }
}

size_t Selector::mark(Span chunk, uint64_t* marks) {
    size_t marked = 0;
    for_each_batch(chunk, [&](Span batch) {
        flag(batch);
        const size_t words = divide_up(batch.count, kMarksPerWord);
        std::fill(flags_ + batch.count, flags_ + words * kMarksPerWord, 0);
        marked += kernels_.pack(flags_, words, marks + (batch.first - chunk.first) / kMarksPerWord);
    });
    return marked;
}

void Selector::flag(Span batch) {
    if (predicate_) return predicate_->write(batch, reinterpret_cast<std::byte*>(flags_));
    const KeyKernels& kernels = key_kernels(instruction_set_, criterion_.source.array().type);
    const auto keys = [&](Span span) {
        return Keys{packed_elements(subarray(criterion_.source.array(), span), keys_), span.count,
                    criterion_.order};
    };
    if (criterion_.kind == Criterion::Kind::kWithinRanks)
        return kernels.flag_within(keys(batch), criterion_.ranks, flags_);
    if (batch.first != 0) return kernels.flag_changes(keys({batch.first - 1, batch.count + 1}), flags_);
    flags_[0] = 1;
    kernels.flag_changes(keys(batch), flags_ + 1);
}

void Selector::move(const par_array& in, const uint64_t* marks, const par_array& out) const {
    if (out.size == 0) return;
    const size_t size = size_of(in.type);
    const bool is_aligned = reinterpret_cast<uintptr_t>(in.data) % size == 0;
    const size_t words = can_compress(in.type) && is_packed(in) && is_aligned ? in.size / kMarksPerWord : 0;
    const size_t count = (size == sizeof(uint32_t) ? kernels_.compress_narrow : kernels_.compress_wide)(
        element(in, 0), marks, words, compressed_);
    if (streams_ && is_packed(out)) {
        stream_bytes(instruction_set_, element(out, 0), compressed_, count * size);
        finish_streaming();
    } else {
        copy_elements(packed_array(compressed_, count, out.type), subarray(out, 0, count));
    }

    const size_t done = words * kMarksPerWord;
    with_element_size(size, [&](auto known_size) {
        const std::byte* from = element(in, done);
        std::byte* to = element(out, count);
        const ptrdiff_t from_stride = stride_of(in);
        const ptrdiff_t to_stride = stride_of(out);
        for_each_marked(marks + words, in.size - done, [&](size_t j) {
            std::memcpy(to, from + static_cast<ptrdiff_t>(j) * from_stride, known_size);
            to += to_stride;
        });
    });
}

}  // namespace libpar::host
