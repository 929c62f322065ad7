// The kernels of the built-ins that round, which are the sums and products of floats.
#include "host/simd/builtins.h"
#include "host/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/tree_order.cpp"
#include <hwy/foreach_target.h>

#include "host/simd/tree_segments-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

template <Op kOp, class T>
struct TreeOrder {
    static const T* typed(const std::byte* bytes) { return reinterpret_cast<const T*>(bytes); }
    static T* typed(std::byte* bytes) { return reinterpret_cast<T*>(bytes); }

    static void reduce(const std::byte* in, size_t count, std::byte* total, size_t ahead) {
        store(total, total_in_tree<kOp>(Elements<T>{typed(in)}, count, ahead));
    }

    static void sum_products(const std::byte* x, const std::byte* y, size_t count, std::byte* total,
                             size_t ahead) {
        store(total, total_in_tree<kOp>(Products<T>{{typed(x)}, {typed(y)}}, count, ahead));
    }

    static void scan(const std::byte* in, std::byte* out, size_t count, const std::byte* init,
                     const Ahead* /*ahead*/) {
        scan_in_tree<kOp>(typed(in), typed(out), count, init);
    }

    static void scan_and_finish(const std::byte* in, std::byte* out, size_t count, size_t ahead,
                                const UnfinishedScan& previous) {
        if (previous.stores == Stores::kCached)
            return scan_while_finishing<kOp, Stores::kCached>(typed(in), typed(out), count, ahead, previous);
        scan_while_finishing<kOp, Stores::kNonTemporal>(typed(in), typed(out), count, ahead, previous);
    }

    static void combine(const std::byte* left, const std::byte* right, std::byte* result) {
        store(result, expr::apply<kOp>(load<T>(left), load<T>(right)));
    }

    static constexpr BuiltinKernels kernels() {
        BuiltinKernels all{.reduce_ahead = &reduce,
                           .scan_ahead = &scan,
                           .combine = &combine,
                           .neutral = &kNeutral<kOp, T>,
                           .scan_and_finish = &scan_and_finish,
                           .reduce_segments = &reduce_segments<kOp, T>,
                           .scan_segments = &scan_segments<kOp, T>};
        if constexpr (kOp == Op::kAdd) all.sum_products = &sum_products;
        return all;
    }
};

constexpr std::array kTreeKernels{
    std::array{TreeOrder<Op::kAdd, float>::kernels(), TreeOrder<Op::kAdd, double>::kernels()},
    std::array{TreeOrder<Op::kMultiply, float>::kernels(), TreeOrder<Op::kMultiply, double>::kernels()}};

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

const BuiltinKernels& tree_order_kernels(InstructionSet instruction_set, int32_t which, par_type type) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kTreeKernels);
    return (*kTables[instruction_set])[which - PAR_OP_SUM][type - PAR_F32];
}

}  // namespace libpar::host
#endif
