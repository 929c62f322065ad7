// Keys of equal rank have equal bits, so even an unstable sort gives the stable result. The exceptions, zeros
// and NaNs, are first set aside in their input order.
#include "host/simd/quicksort.h"
#include "host/sort/strategies.h"
#include "support/arrays.h"
#include "support/key_order.h"

namespace libpar::host {
namespace {

// A range this short is packed for vqsort, which takes only 4 KiB of the caller's stack.
constexpr size_t kWordsOnStack = 512;

template <class Bits>
class StridedWords {
public:
    explicit StridedWords(const par_array& array) : array_(array) {}

    Bits& operator[](size_t index) const { return *reinterpret_cast<Bits*>(element(array_, index)); }

    void rotate(size_t first, size_t middle, size_t end) const {
        if (first == middle || middle == end) return;
        reverse(first, middle);
        reverse(middle, end);
        reverse(first, end);
    }

    // Partitions the words for which `moves` is true to the end, in order, and returns where they start.
    template <class Moves>
    size_t move_to_end(size_t first, size_t end, const Moves& moves) const {
        for (size_t j = end; j-- > first;) {
            if (moves((*this)[j])) std::swap((*this)[j], (*this)[--end]);
        }
        return end;
    }

    // A stable partition by rotations: the other words keep their order too.
    template <class Moves>
    size_t move_to_end_stably(size_t first, size_t end, const Moves& moves) const {
        if (end - first <= 1) return move_to_end(first, end, moves);
        const size_t middle = first + (end - first) / 2;
        const size_t left = move_to_end_stably(first, middle, moves);
        const size_t right = move_to_end_stably(middle, end, moves);
        rotate(left, middle, right);
        return left + (right - middle);
    }

    // Strided or narrow words are split at the middle of their range, so the depth is at most a word's bits.
    void sort(InstructionSet instruction_set, size_t first, size_t end) const {
        if (first == end) return;
        if constexpr (sizeof(Bits) >= sizeof(uint32_t)) {
            if (is_packed(array_)) return quicksort(instruction_set, &(*this)[first], end - first);
        }
        if (end - first <= kWordsOnStack) return sort_on_stack(instruction_set, first, end);
        Bits low = (*this)[first];
        Bits high = low;
        for (size_t j = first; j < end; ++j) {
            low = std::min(low, (*this)[j]);
            high = std::max(high, (*this)[j]);
        }
        if (low == high) return;
        const size_t split =
            move_to_end(first, end, [middle = low + (high - low) / 2](Bits word) { return word > middle; });
        sort(instruction_set, first, split);
        sort(instruction_set, split, end);
    }

private:
    void reverse(size_t first, size_t end) const {
        for (; first + 1 < end; ++first, --end) std::swap((*this)[first], (*this)[end - 1]);
    }

    // It is out of line so that the recursion's stack frames stay small.
    [[gnu::noinline]] void sort_on_stack(InstructionSet instruction_set, size_t first, size_t end) const {
        std::array<uint64_t, kWordsOnStack> words{};
        for (size_t j = first; j < end; ++j) words[j - first] = (*this)[j];
        quicksort(instruction_set, words.data(), end - first);
        for (size_t j = first; j < end; ++j) (*this)[j] = static_cast<Bits>(words[j - first]);
    }

    par_array array_;
};

template <class T>
void sort_keys(InstructionSet instruction_set, const par_array& keys, par_order order) {
    using Ranks = Rank<T>;
    using Bits = BitsOf<T>;
    const StridedWords<Bits> words(keys);
    const Bits flip = Ranks::flip_for(order);

    size_t zeros = keys.size;
    size_t nans = keys.size;
    if constexpr (Ranks::kFloat) {
        const auto is_nan = [](Bits bits) { return Ranks::is_nan(bits); };
        zeros = words.move_to_end(0, keys.size, [&](Bits bits) { return bits << 1 == 0 || is_nan(bits); });
        nans = words.move_to_end_stably(zeros, keys.size, is_nan);
    }
    for (size_t j = 0; j < zeros; ++j) words[j] = Ranks::rank_of(words[j], flip);
    words.sort(instruction_set, 0, zeros);

    size_t before_zero = 0;
    for (size_t j = 0; j < zeros; ++j) {
        before_zero += words[j] < Ranks::rank_of(0, flip) ? 1 : 0;
        words[j] = Ranks::bits_of_rank(words[j], flip);
    }
    words.rotate(before_zero, zeros, nans);
}

struct Sorts {
    template <class T>
    static constexpr auto entry() {
        return &sort_keys<T>;
    }
};

}  // namespace

void sort_in_place(InstructionSet instruction_set, const par_array& keys, par_order order) noexcept {
    static constexpr auto kSorts = per_type<Sorts>();
    kSorts[keys.type](instruction_set, keys, order);
}

}  // namespace libpar::host
