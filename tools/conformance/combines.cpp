#include "conformance/combines.h"

namespace conformance {
namespace {

// Composes maps x -> (2 * high + 1) * x + low, so every operand and its place shows in the result.
Combine affine_maps() {
    const auto compose = [](uint64_t a, uint64_t b) {
        const uint64_t factor = 2 * (b >> 32) + 1;
        return (factor * (a >> 32) + (b >> 32)) << 32 | static_cast<uint32_t>(factor * a + b);
    };
    const std::string text =
        "(a, b) => f = 2 * (b >> 32) + 1; (f * (a >> 32) + (b >> 32)) << 32 | u32(f * a + b)";
    return {text, PAR_U64, parse(text), fold_of<uint64_t>(compose), Pattern::kRandomBits};
}

Combine sum_with_bound_toll(par_type type) {
    const Column toll = converted(Column::of<int32_t>({1}), type);
    const Fold add = builtin_fold(PAR_OP_SUM, type);
    const std::string text = "(a, b, toll) => a + b + toll";
    const auto fold = [=](std::byte* total, const std::byte* element) {
        add(total, element);
        add(total, toll.at(0));
    };
    return {text, type, parse(text, {toll}), fold, Pattern::kSmallIntegers};
}

Combine as_callback(const Combine& combine) {
    struct State {
        Fold fold;
        size_t size;
        Operator op;
    };
    const par_combine_fn callback = [](void* user, void* total, const void* in, void* out,
                                       size_t count) -> int32_t {
        const State& state = *static_cast<State*>(user);
        for (size_t j = 0; j < count; ++j) {
            state.fold(static_cast<std::byte*>(total), static_cast<const std::byte*>(in) + j * state.size);
            if (out != nullptr) std::memcpy(static_cast<std::byte*>(out) + j * state.size, total, state.size);
        }
        return count == 0 ? 1 : 0;
    };
    const auto state = std::make_shared<State>(State{combine.fold, par_type_size(combine.type), nullptr});
    par_op* op = nullptr;
    state->op = own(par_op_combine_callback(callback, state.get(), combine.type, &op), op);
    return {"a callback for " + combine.name,
            combine.type,
            Operator(state, op),
            combine.fold,
            combine.pattern,
            0,
            true};
}

Pattern exact_pattern(int32_t which, par_type type) {
    switch (which) {
        case PAR_OP_SUM: return is_float(type) ? Pattern::kSmallIntegers : Pattern::kRandomBits;
        case PAR_OP_PRODUCT: return Pattern::kMostlyUnits;
        case PAR_OP_BIT_AND: return Pattern::kMostlyOneBits;
        case PAR_OP_BIT_OR: return Pattern::kMostlyZeros;
        default: return is_float(type) ? Pattern::kNormal : Pattern::kRandomBits;
    }
}

}  // namespace

Combine builtin_combine(int32_t which, par_type type) {
    constexpr std::array kNames{"PAR_SUM",     "PAR_PRODUCT", "PAR_MIN",    "PAR_MAX",
                                "PAR_BIT_AND", "PAR_BIT_OR",  "PAR_BIT_XOR"};
    return {kNames.at(which - PAR_OP_SUM), type, builtin(which), builtin_fold(which, type),
            exact_pattern(which, type),    which};
}

Combine last_nonzero(par_type type) {
    const std::string text = "(a, b) => b != 0 ? b : a";
    const Fold fold =
        with_type(type, []<class T>(T) { return fold_of<T>([](T a, T b) { return b != 0 ? b : a; }); });
    return {text, type, parse(text), fold, Pattern::kMostlyZeros};
}

// The first two bytes compose as affine maps, and the others add.
Combine record_callback(size_t size) {
    const auto fold = [size](std::byte* total, const std::byte* element) {
        const auto value = [](std::byte byte) { return std::to_integer<unsigned>(byte); };
        const unsigned factor = 2 * value(element[0]) + 1;
        for (size_t k = 0; k < size; ++k)
            total[k] = static_cast<std::byte>((k < 2 ? factor : 1) * value(total[k]) + value(element[k]));
    };
    return as_callback({"affine maps", PAR_RECORD(size), nullptr, fold, Pattern::kRandomBits});
}

std::vector<Combine> all_combines() {
    std::vector<Combine> combines{affine_maps(), as_callback(affine_maps()), record_callback(3),
                                  record_callback(16), record_callback(5000)};
    for (const par_type type : kNumberTypes) {
        for (int32_t which = PAR_OP_SUM; which <= (is_float(type) ? PAR_OP_MAX : PAR_OP_BIT_XOR); ++which) {
            combines.push_back(builtin_combine(which, type));
        }
        combines.insert(combines.end(),
                        {last_nonzero(type), sum_with_bound_toll(type), as_callback(last_nonzero(type))});
    }
    for (const par_type type : {PAR_F32, PAR_F64}) {
        for (const int32_t which : {PAR_OP_MIN, PAR_OP_MAX}) {
            combines.push_back(builtin_combine(which, type));
            combines.back().pattern = Pattern::kRareEdgeValues;
        }
    }
    return combines;
}

std::vector<Combine> few_combines() {
    Combine min_with_nans = builtin_combine(PAR_OP_MIN, PAR_F32);
    min_with_nans.pattern = Pattern::kRareEdgeValues;
    return {builtin_combine(PAR_OP_SUM, PAR_I32),
            builtin_combine(PAR_OP_SUM, PAR_F32),
            builtin_combine(PAR_OP_SUM, PAR_F64),
            builtin_combine(PAR_OP_MAX, PAR_I16),
            builtin_combine(PAR_OP_BIT_AND, PAR_U8),
            min_with_nans,
            affine_maps(),
            last_nonzero(PAR_F64),
            sum_with_bound_toll(PAR_I32),
            as_callback(affine_maps()),
            record_callback(3),
            record_callback(40)};
}

}  // namespace conformance
