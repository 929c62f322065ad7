// The kernels of the built-ins whose grouping cannot change a result.
#include "host/simd/builtins.h"

#include "expr/semantics.h"
#include "host/simd/dispatch.h"
#include "support/arrays.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/builtins.cpp"
#include <hwy/foreach_target.h>

#include "host/simd/reduce_block-inl.h"
#include "host/simd/scan_block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

template <Op kOp, class T>
void combine(const std::byte* left, const std::byte* right, std::byte* result) {
    const T value = expr::apply<kOp>(load<T>(left), load<T>(right));
    std::memcpy(result, &value, sizeof value);
}

template <Op kOp>
struct Row {
    template <class T>
    static constexpr BuiltinKernels entry() {
        if constexpr (kIsExactBuiltin<kOp, T>) {
            using Word = KernelType<kOp, T>;
            return {&reduce_block<kOp, Word>, &scan_block<kOp, Word>, &combine<kOp, Word>,
                    &kNeutral<kOp, Word>};
        } else {
            return {};
        }
    }
};

constexpr auto kBuiltins = per_builtin<Row>();

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

const BuiltinKernels& exact_kernels(InstructionSet instruction_set, int32_t which, par_type type) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kBuiltins);
    return (*kTables[instruction_set])[which - PAR_OP_SUM][type];
}

}  // namespace libpar::host
#endif
