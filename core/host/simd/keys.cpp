#include "host/simd/keys.h"

#include <algorithm>
#include <limits>

#include "host/simd/dispatch.h"
#include "support/arrays.h"
#include "support/key_order.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/keys.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

// These loops change width, which the compiler vectorises for every pair of types and Highway 1.0 does not.
template <class T>
class Ranking : Rank<T> {
public:
    using Bits = BitsOf<T>;
    using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

    static uint64_t rank(const std::byte* key, par_order order) {
        return rank_of(load<Bits>(key), flip_for(order));
    }

    static RankRange range(Keys keys) {
        const Bits* in = bits_of(keys);
        const Bits flip = flip_for(keys.order);
        // The lanes are signed, since x86 compares 64-bit lanes only as signed.
        using Signed = std::make_signed_t<Bits>;
        Signed low = std::numeric_limits<Signed>::max();
        Signed high = std::numeric_limits<Signed>::min();
        for (size_t j = 0; j < keys.count; ++j) {
            const auto rank = static_cast<Signed>(rank_of(in[j], flip) ^ kSign);
            low = rank < low ? rank : low;
            high = rank > high ? rank : high;
        }
        return {static_cast<Bits>(low ^ kSign), static_cast<Bits>(high ^ kSign)};
    }

    static void lowest_of_blocks(Keys keys, size_t length, uint64_t* lowest) {
        const Bits flip = flip_for(keys.order);
        using Signed = std::make_signed_t<Bits>;
        for (size_t first = 0; first < keys.count; first += length) {
            const Bits* in = bits_of(keys) + first;
            Signed low = std::numeric_limits<Signed>::max();
            for (size_t j = 0, count = std::min(length, keys.count - first); j < count; ++j) {
                const auto rank = static_cast<Signed>(rank_of(in[j], flip) ^ kSign);
                low = rank < low ? rank : low;
            }
            *lowest++ = static_cast<Bits>(low ^ kSign);
        }
    }

    static size_t count_descents(Keys keys) {
        const Bits* in = bits_of(keys);
        const Bits flip = flip_for(keys.order);
        Word descents = 0;
        for (size_t j = 1; j < keys.count; ++j)
            descents += rank_of(in[j - 1], flip) > rank_of(in[j], flip) ? 1 : 0;
        return descents;
    }

    static size_t count_copies(Keys keys, const std::byte* key) {
        const Bits* in = bits_of(keys);
        const auto wanted = load<Bits>(key);
        Word copies = 0;
#pragma GCC unroll 4
        for (size_t j = 0; j < keys.count; ++j) copies += in[j] == wanted ? 1 : 0;
        return copies;
    }

    static void fill(std::byte* keys, size_t count, const std::byte* key) {
        const auto bits = load<Bits>(key);
        for (size_t j = 0; j < count; ++j) reinterpret_cast<Bits*>(keys)[j] = bits;
    }

    static void bins(Keys keys, Binning binning, uint32_t* __restrict out) {
        const Bits* in = bits_of(keys);
        const Bits flip = flip_for(keys.order);
        const auto low = static_cast<Word>(binning.range.low);
        const auto high = static_cast<Word>(binning.range.high);
        for (size_t j = 0; j < keys.count; ++j) {
            const Word rank = rank_of(in[j], flip);
            const Word capped = rank > high ? high : rank;
            out[j] = static_cast<uint32_t>((rank < low ? 0 : capped - low) >> binning.shift);
        }
    }

    static void log_bins(Keys keys, LogBinning binning, uint32_t* __restrict out) {
        const Bits* in = bits_of(keys);
        const Bits flip = flip_for(keys.order);
        for (size_t j = 0; j < keys.count; ++j)
            out[j] = static_cast<uint32_t>(binning.bin_of(rank_of(in[j], flip)));
    }

    static void bins_by_value(Keys keys, ValueBinning binning, uint32_t* __restrict out) {
        const auto* in = reinterpret_cast<const T*>(keys.data);
        const auto origin = static_cast<T>(binning.origin);
        const auto scale = static_cast<T>(binning.scale);
        const auto last = static_cast<T>(binning.last);
        for (size_t j = 0; j < keys.count; ++j) {
            const T place = (in[j] - origin) * scale;
            const T capped = place < last ? place : last;
            out[j] = static_cast<int32_t>(capped > 0 ? capped : 0);
        }
    }

    static bool encode(Keys keys, uint64_t low, void* __restrict words) {
        const Bits* in = bits_of(keys);
        const Bits flip = flip_for(keys.order);
        Bits lossy = 0;
        for (size_t j = 0; j < keys.count; ++j) {
            static_cast<Word*>(words)[j] = rank_of(in[j], flip) - static_cast<Word>(low);
            if constexpr (kFloat) lossy |= (in[j] == kSign ? 1 : 0) | (is_nan(in[j]) ? 1 : 0);
        }
        return lossy != 0;
    }

    static void decode(const void* words, size_t count, uint64_t low, par_order order, std::byte* keys) {
        const auto* in = static_cast<const Word*>(words);
        auto* out = reinterpret_cast<Bits*>(keys);
        const Bits flip = flip_for(order);
#pragma omp simd
        for (size_t j = 0; j < count; ++j)
            out[j] = Rank<T>::bits_of_rank(static_cast<Bits>(in[j] + static_cast<Word>(low)), flip);
    }

    static void tag(Keys keys, Binning binning, unsigned index_bits, uint64_t* __restrict words) {
        const Bits* in = bits_of(keys);
        const Bits flip = flip_for(keys.order);
        for (size_t j = 0; j < keys.count; ++j) {
            words[j] = (rank_of(in[j], flip) - binning.range.low) >> binning.shift << index_bits | j;
        }
    }

    static void ranks(Keys keys, uint64_t* __restrict out) {
        const Bits* in = bits_of(keys);
        const Bits flip = flip_for(keys.order);
        for (size_t j = 0; j < keys.count; ++j) out[j] = rank_of(in[j], flip);
    }

    static void flag_changes(Keys keys, int32_t* __restrict flags) {
        const Bits* in = bits_of(keys);
        const Bits flip = flip_for(keys.order);
        for (size_t j = 1; j < keys.count; ++j)
            flags[j - 1] = rank_of(in[j - 1], flip) != rank_of(in[j], flip) ? 1 : 0;
    }

    static void flag_within(Keys keys, RankRange range, int32_t* __restrict flags) {
        const Bits* in = bits_of(keys);
        const Bits flip = flip_for(keys.order);
        const auto low = static_cast<Bits>(range.low);
        const auto width = static_cast<Bits>(range.high - range.low);
        for (size_t j = 0; j < keys.count; ++j)
            flags[j] = static_cast<Bits>(rank_of(in[j], flip) - low) <= width ? 1 : 0;
    }

private:
    using Rank<T>::kFloat, Rank<T>::kSign, Rank<T>::flip_for, Rank<T>::is_nan, Rank<T>::rank_of;

    static HWY_INLINE const Bits* bits_of(Keys keys) { return reinterpret_cast<const Bits*>(keys.data); }
};

struct Row {
    template <class T>
    static constexpr KeyKernels entry() {
        using R = Ranking<T>;
        decltype(KeyKernels::bins_by_value) by_value = nullptr;
        if constexpr (std::is_floating_point_v<T>) by_value = &R::bins_by_value;
        return {&R::rank,           &R::range,        &R::lowest_of_blocks,
                &R::count_descents, &R::count_copies, &R::fill,
                &R::bins,           &R::log_bins,     by_value,
                &R::encode,         &R::decode,       &R::tag,
                &R::ranks,          &R::flag_changes, &R::flag_within};
    }
};

constexpr auto kKeyKernels = per_type<Row>();

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

const KeyKernels& key_kernels(InstructionSet instruction_set, par_type type) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kKeyKernels);
    return (*kTables[instruction_set])[type];
}

}  // namespace libpar::host
#endif
