// Other threads may use the same elements, so a single access is a relaxed atomic, which costs nothing more.
#include "host/eval/accesses.h"

#include <atomic>
#include <bit>

#include "expr/semantics.h"
#include "host/runtime/tuning.h"

namespace libpar::host {
namespace {

using expr::Op;

constexpr auto kRelaxed = std::memory_order_relaxed;

template <class T>
class LaneValues {
public:
    explicit LaneValues(Operand operand)
        : data_(reinterpret_cast<const T*>(operand.data)), mask_(operand.group_bytes != 0 ? SIZE_MAX : 0) {}

    T operator[](size_t lane) const { return data_[lane & mask_]; }
    bool is_uniform() const { return mask_ == 0; }

private:
    const T* data_;
    size_t mask_;
};

template <class T>
std::atomic_ref<T> element_at(std::byte* data, ptrdiff_t stride, uint64_t index) {
    return std::atomic_ref(*reinterpret_cast<T*>(data + static_cast<ptrdiff_t>(index) * stride));
}

template <class Bits>
bool gather_bits(const par_array& array, Operand operand, size_t count, std::byte* out_bytes) {
    auto* const out = reinterpret_cast<Bits*>(out_bytes);
    auto* const data = static_cast<std::byte*>(array.data);
    const size_t size = array.size;
    const ptrdiff_t stride = stride_of(array);
    const auto* indices = reinterpret_cast<const uint64_t*>(operand.data);
    if (operand.group_bytes == 0) {
        std::fill_n(out, count,
                    indices[0] < size ? element_at<Bits>(data, stride, indices[0]).load(kRelaxed) : Bits{0});
        return indices[0] < size;
    }
    // Most blocks have no index out of range, and for those a branch is cheaper than a conditional move.
    size_t lane = 0;
    if (stride == sizeof(Bits)) {
#pragma GCC unroll 4
        for (; lane < count; ++lane) {
            if (indices[lane] >= size) break;
            out[lane] = element_at<Bits>(data, sizeof(Bits), indices[lane]).load(kRelaxed);
        }
    }
    bool is_all_inside = true;
    for (Bits zero = 0; lane < count; ++lane) {
        const bool is_inside = indices[lane] < size;
        std::byte* const from = is_inside ? data : reinterpret_cast<std::byte*>(&zero);
        out[lane] = element_at<Bits>(from, stride, is_inside ? indices[lane] : 0).load(kRelaxed);
        is_all_inside &= is_inside;
    }
    return is_all_inside;
}

struct Effect {
    // Calls body(lane, index) for each lane that has the effect, and stops those whose index is out of range.
    template <class Body>
    void for_each_lane(size_t size, const Body& body) const {
        const LaneValues<int32_t> guards(operands[0]);
        if (guards.is_uniform() && guards[0] == 0) return;
        const LaneValues<uint64_t> indices(
            {operands[1].data, step.is_contiguous ? 0 : operands[1].group_bytes});
        const size_t offset_mask = step.is_contiguous ? SIZE_MAX : 0;
        const bool has_stopped_any = lanes.has_stopped_any();
        for (size_t lane = 0, count = lanes.count(); lane < count; ++lane) {
            if (guards[lane] == 0 || (has_stopped_any && lanes.has_stopped(lane))) continue;
            const uint64_t index = indices[lane] + (lane & offset_mask);
            if (index < size) [[likely]] {
                body(lane, index);
            } else {
                lanes.stop(lane, step.value, expr::writes(step.op));
            }
        }
    }

    bool is_one_run_inside(size_t size) const {
        const auto first = load<uint64_t>(operands[1].data);
        return step.is_contiguous && first <= size && lanes.count() <= size - first;
    }

    const Step& step;
    Operands operands;
    Lanes& lanes;
    InstructionSet instruction_set;
    std::byte* out;
};

void check(const Effect& effect) {
    const auto size = load<uint64_t>(effect.operands[2].data);
    if (!effect.is_one_run_inside(size))
        effect.for_each_lane(size, [](size_t /*lane*/, uint64_t /*index*/) {});
}

template <class Bits>
void store_bits(const Effect& effect, const par_array& array) {
    const LaneValues<int32_t> guards(effect.operands[0]);
    const LaneValues<Bits> values(effect.operands[2]);
    auto* const data = static_cast<std::byte*>(array.data);
    const ptrdiff_t stride = stride_of(array);
    if (!guards.is_uniform() || guards[0] == 0 || effect.lanes.has_stopped_any() || !is_packed(array) ||
        !effect.is_one_run_inside(array.size)) {
        return effect.for_each_lane(array.size, [=](size_t lane, uint64_t index) {
            element_at<Bits>(data, stride, index).store(values[lane], kRelaxed);
        });
    }
    // Unlike memcpy, a copy in vectors tears no element.
    const auto first = load<uint64_t>(effect.operands[1].data);
    const size_t groups = effect.lanes.count() / kGroupElements;
    (*effect.step.copy)[effect.instruction_set]({effect.operands.values, &effect.step.operands[2]},
                                                element(array, first), groups);
    for (size_t lane = groups * kGroupElements; lane < effect.lanes.count(); ++lane)
        element_at<Bits>(data, stride, first + lane).store(values[lane], kRelaxed);
}

// An extreme that changes nothing is only a read, which leaves the cache line shared.
template <Op kOp, class T>
T update(std::atomic_ref<T> place, T value) {
    for (T old = place.load(kRelaxed);;) {
        const T wanted = expr::apply<kOp>(old, value);
        const bool is_same = std::bit_cast<BitsOf<T>>(wanted) == std::bit_cast<BitsOf<T>>(old);
        if ((kOp != Op::kAdd && is_same) || place.compare_exchange_weak(old, wanted, kRelaxed)) return old;
    }
}

template <class T>
void run_atomic(const Effect& effect, const par_array& array) {
    const LaneValues<T> values(effect.operands[2]);
    const LaneValues<T> last_values(effect.operands[effect.step.operand_count - 1]);
    auto* const old = reinterpret_cast<T*>(effect.out);
    std::fill_n(old, effect.lanes.count(), T{0});
    const auto each = [&](auto atomic) {
        effect.for_each_lane(array.size, [=, data = static_cast<std::byte*>(array.data),
                                          stride = stride_of(array)](size_t lane, uint64_t index) {
            old[lane] = atomic(element_at<T>(data, stride, index), values[lane], last_values[lane]);
        });
    };
    using Place = std::atomic_ref<T>;
    const Op op = effect.step.op;
    if (op == Op::kAtomicMin) each([](Place place, T x, T) { return update<Op::kMin>(place, x); });
    if (op == Op::kAtomicMax) each([](Place place, T x, T) { return update<Op::kMax>(place, x); });
    if (op == Op::kExchange) each([](Place place, T x, T) { return place.exchange(x, kRelaxed); });
    if (op == Op::kCompareExchange) {
        each([](Place place, T expected, T x) {
            place.compare_exchange_strong(expected, x, kRelaxed);
            return expected;
        });
    }
    if constexpr (std::is_integral_v<T>) {
        if (op == Op::kAtomicAdd) each([](Place place, T x, T) { return place.fetch_add(x, kRelaxed); });
        if (op == Op::kAtomicAnd) each([](Place place, T x, T) { return place.fetch_and(x, kRelaxed); });
        if (op == Op::kAtomicOr) each([](Place place, T x, T) { return place.fetch_or(x, kRelaxed); });
    } else {
        if (op == Op::kAtomicAdd) each([](Place place, T x, T) { return update<Op::kAdd>(place, x); });
    }
}

constexpr auto kGathers = per_type([]<class T>(T /*zero*/) { return &gather_bits<BitsOf<T>>; });
constexpr auto kStores = per_type([]<class T>(T /*zero*/) { return &store_bits<BitsOf<T>>; });
constexpr auto kAtomics = per_type([]<class T>(T /*zero*/) -> void (*)(const Effect&, const par_array&) {
    if constexpr (sizeof(T) >= 4) return &run_atomic<T>;
    return nullptr;
});

}  // namespace

bool gather(const par_array& array, Operand indices, size_t count, std::byte* out) {
    return kGathers[array.type](array, indices, count, out);
}

void run_effect(const Step& step, const Operand* values, std::span<const par_array> arrays, Lanes& lanes,
                InstructionSet instruction_set, std::byte* out) {
    const Effect effect{step, {values, step.operands.data()}, lanes, instruction_set, out};
    if (step.op == Op::kCheck) return check(effect);
    (step.op == Op::kStore ? kStores : kAtomics)[step.type](effect, arrays[step.value]);
}

}  // namespace libpar::host
