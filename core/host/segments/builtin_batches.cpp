#include "host/segments/builtin_batches.h"

#include "expr/semantics.h"

namespace libpar::host {
namespace {

using expr::Op;

// A segment's sum is the difference of two prefix sums, which takes no branch on its length.
template <class T>
void sum_by_prefixes(const BuiltinKernels& kernels, const SegmentBatch& batch, const std::byte* in, T start,
                     T* totals) {
    // The scan's stores are aligned, and the sum of nothing is just before them.
    constexpr size_t kPadding = kCacheLineBytes / sizeof(T);
    alignas(kCacheLineBytes) std::array<T, kPadding + batch_capacity(sizeof(T))> room;
    T* const before = &room[kPadding - 1];
    before[0] = 0;
    const Span elements = batch.elements();
    if (elements.count != 0)
        kernels.scan(in, reinterpret_cast<std::byte*>(before + 1), elements.count, nullptr);
    T previous = 0;
#pragma GCC unroll 4
    for (const uint64_t end : batch.bounds.subspan(1)) {
        const T prefix = before[end - elements.first];
        *totals++ = static_cast<T>(prefix - previous + start);
        previous = prefix;
    }
}

template <Op kOp, class T>
void reduce_each(const BuiltinKernels& kernels, const SegmentBatch& shared_batch, const std::byte* in,
                 const std::byte* init, const std::byte* empty, std::byte* totals) {
    const SegmentBatch batch = shared_batch;
    if constexpr (kOp == Op::kAdd) {
        if (batch.elements().count < kShortestSummedAlone * batch.count())
            return sum_by_prefixes(kernels, batch, in, load<T>(empty), reinterpret_cast<T*>(totals));
    }
    for (size_t index = 0; index < batch.count(); ++index) {
        const Span segment = batch.segment(index);
        const T* elements = reinterpret_cast<const T*>(in) + segment.first;
        T& result = reinterpret_cast<T*>(totals)[index];
        if (segment.count == 0) {
            result = load<T>(empty);
            continue;
        }
        if (segment.count >= kShortestVectorFold) {
            kernels.reduce_ahead(in + segment.first * sizeof(T), segment.count, totals + index * sizeof(T),
                                 kPrefetchedBytes);
        } else {
            T total = elements[0];
            for (size_t j = 1; j < segment.count; ++j) total = expr::apply<kOp>(total, elements[j]);
            result = total;
        }
        if (init != nullptr) result = expr::apply<kOp>(load<T>(init), result);
    }
}

template <Op kOp, class T>
void scan_each(const BuiltinKernels& kernels, const SegmentBatch& shared_batch, const std::byte* in,
               const std::byte* init, std::byte* out) {
    const SegmentBatch batch = shared_batch;
    for (size_t index = 0; index < batch.count(); ++index) {
        const Span segment = batch.segment(index);
        if (segment.count >= kShortestVectorFold) {
            kernels.scan(in + segment.first * sizeof(T), out + segment.first * sizeof(T), segment.count,
                         init);
        } else if (segment.count != 0) {
            const T* elements = reinterpret_cast<const T*>(in) + segment.first;
            T* results = reinterpret_cast<T*>(out) + segment.first;
            T total = results[0] =
                init != nullptr ? expr::apply<kOp>(load<T>(init), elements[0]) : elements[0];
            for (size_t j = 1; j < segment.count; ++j)
                results[j] = total = expr::apply<kOp>(total, elements[j]);
        }
    }
}

template <Op kOp>
struct BatchRow {
    template <class T>
    static constexpr BuiltinBatches::Loops entry() {
        if constexpr (!kIsExactBuiltin<kOp, T>) {
            return {};
        } else {
            return {&reduce_each<kOp, expr::KernelType<kOp, T>>, &scan_each<kOp, expr::KernelType<kOp, T>>};
        }
    }
};

constexpr auto kLoops = per_builtin<BatchRow>();

}  // namespace

BuiltinBatches::BuiltinBatches(InstructionSet instruction_set, int32_t which, par_type type)
    : kernels_(builtin_kernels(instruction_set, which, type)), loops_(kLoops[which - PAR_OP_SUM][type]) {}

}  // namespace libpar::host
