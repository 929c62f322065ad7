#include "host/segments/builtin_batches.h"

#include "expr/semantics.h"

namespace libpar::host {
namespace {

using expr::Op;

template <Op kOp, class T>
void reduce_each(const BuiltinKernels& kernels, const SegmentBatch& shared_batch, const std::byte* in,
                 const std::byte* init, const std::byte* empty, std::byte* totals) {
    const SegmentBatch batch = shared_batch;
    for (size_t index = 0; index < batch.count(); ++index) {
        const Span segment = batch.segment(index);
        const T* elements = reinterpret_cast<const T*>(in) + segment.first;
        T& result = reinterpret_cast<T*>(totals)[index];
        if (segment.count == 0) {
            result = load<T>(empty);
            continue;
        }
        if (segment.count >= kShortestVectorFold) {
            kernels.reduce(in + segment.first * sizeof(T), segment.count, totals + index * sizeof(T));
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
