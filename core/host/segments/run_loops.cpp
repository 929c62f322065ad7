#include "host/segments/run_loops.h"

#include "expr/semantics.h"
#include "host/simd/builtins.h"
#include "support/arrays.h"

namespace libpar::host {
namespace {

using expr::Op;

// Without this, compilers may turn a choice that cannot be predicted into a branch.
template <std::integral T>
[[gnu::always_inline]] inline T choose(bool condition, T if_true, T otherwise) {
    asm("" : "+r"(otherwise));
    T chosen = condition ? if_true : otherwise;
    asm("" : "+r"(chosen));
    return chosen;
}

template <Op kOp, class T>
class RunningTotal {
public:
    RunningTotal(T start, T total)
        : start_(std::bit_cast<BitsOf<T>>(start)), total_(std::bit_cast<BitsOf<T>>(total)) {}

    T value() const { return std::bit_cast<T>(total_); }
    void restart_if(uint64_t bit) { total_ = choose(bit != 0, start_, total_); }
    void add(T element) { total_ = std::bit_cast<BitsOf<T>>(expr::apply<kOp>(value(), element)); }

private:
    BitsOf<T> start_;
    BitsOf<T> total_;
};

constexpr size_t kUnrolled = 8;

enum class Results : uint8_t { kInclusive, kExclusive, kTotals };

template <Op kOp, class T, Results kResults>
void loop(const std::byte* in, uint64_t marks, size_t count, const std::byte* start_bytes,
          std::byte* total_bytes, std::byte* out_bytes) {
    RunningTotal<kOp, T> total(load<T>(start_bytes), load<T>(total_bytes));
    auto* out = reinterpret_cast<T*>(out_bytes);
    const auto step = [&](size_t j, uint64_t bit) {
        if constexpr (kResults == Results::kTotals) {
            *out = total.value();
            out += bit;
        }
        total.restart_if(bit);
        if constexpr (kResults == Results::kExclusive) out[j] = total.value();
        total.add(reinterpret_cast<const T*>(in)[j]);
        if constexpr (kResults == Results::kInclusive) out[j] = total.value();
    };
    size_t j = 0;
    for (; j + kUnrolled <= count; j += kUnrolled, marks >>= kUnrolled) {
#pragma GCC unroll 8
        for (size_t k = 0; k < kUnrolled; ++k) step(j + k, marks >> k & 1);
    }
    for (; j < count; ++j, marks >>= 1) step(j, marks & 1);
    store(total_bytes, total.value());
}

template <Op kOp>
struct Row {
    template <class T>
    static constexpr RunLoops entry() {
        if constexpr (!kIsExactBuiltin<kOp, T>) {
            return {};
        } else {
            using Word = expr::KernelType<kOp, T>;
            return {&loop<kOp, Word, Results::kInclusive>, &loop<kOp, Word, Results::kExclusive>,
                    &loop<kOp, Word, Results::kTotals>};
        }
    }
};

}  // namespace

const RunLoops& run_loops(int32_t builtin, par_type type) {
    static constexpr auto kLoops = per_builtin<Row>();
    return kLoops[builtin - PAR_OP_SUM][type];
}

}  // namespace libpar::host
