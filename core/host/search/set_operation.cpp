// The inputs are cut at the same keys, so that no run of equal ones is split. One pass compares the keys,
// counts each piece's results and notes its steps. Another writes the results from those notes, and so waits
// for no comparison.
#include <numeric>

#include "host/move/move.h"
#include "host/runtime/scratch_array.h"
#include "host/runtime/team.h"
#include "host/search/search.h"
#include "support/key_order.h"

namespace libpar::host {
namespace {

template <class T>
class SetOperation {
    using Bits = BitsOf<T>;

public:
    explicit SetOperation(const Merge& sets)
        : sets_(sets),
          a_(with_explicit_stride(sets.keys[0].array())),
          b_(with_explicit_stride(sets.keys[1].array())),
          out_(with_explicit_stride(sets.keys_out.array())),
          flip_(Rank<T>::flip_for(sets.order)),
          pieces_(divide_up(std::max(a_.size, b_.size), kItemElements)) {}

    void run(const Host& host) const {
        const Team team(host, sets_.size() / kSortElementsPerThread);
        const ScratchArray places(host, pieces_ + 1, PAR_U64);
        const ScratchArray steps(host, a_.size + b_.size, PAR_U8);
        auto* const firsts = places.data<size_t>();
        firsts[0] = 0;
        team.for_each(pieces_, [&](size_t piece, uint32_t /*worker*/) {
            firsts[piece + 1] = walk<false>(cut(piece), cut(piece + 1), {0, SIZE_MAX}, steps.data<uint8_t>());
        });
        std::partial_sum(firsts, firsts + pieces_ + 1, firsts);
        *sets_.count = firsts[pieces_];
        if (*sets_.count > out_.size) return;
        team.for_each(pieces_, [&](size_t piece, uint32_t /*worker*/) {
            walk<true>(cut(piece), cut(piece + 1), {firsts[piece], firsts[piece + 1] - firsts[piece]},
                       steps.data<uint8_t>());
        });
    }

private:
    struct Cut {
        size_t a;
        size_t b;
    };

    static std::byte* at(const par_array& array, size_t j) {
        return static_cast<std::byte*>(array.data) + static_cast<ptrdiff_t>(j) * array.stride;
    }

    Cut cut(size_t piece) const {
        if (piece == 0 || piece == pieces_) return piece == 0 ? Cut{0, 0} : Cut{a_.size, b_.size};
        const Bits key = load<Bits>(at(a_.size >= b_.size ? a_ : b_, piece * kItemElements));
        uint64_t in_a = Rank<T>::rank_of(key, flip_);
        uint64_t in_b = in_a;
        find_bounds(a_, sets_.order, PAR_LOWER_BOUND, &in_a, 1);
        find_bounds(b_, sets_.order, PAR_LOWER_BOUND, &in_b, 1);
        return {in_a, in_b};
    }

    // Gives the number of results. To avoid a branch, every key is stored in the next place of `results`,
    // where a later one replaces it unless it is kept.
    template <bool kWrites>
    size_t walk(Cut from, Cut to, Span results, uint8_t* steps) const {
        const par_array a = a_;
        const par_array b = b_;
        const par_array out = out_;
        const Bits flip = flip_;
        const uint64_t keeps = sets_.keeps;
        size_t count = 0;
        for (uint8_t* step = steps + from.a + from.b; from.a < to.a && from.b < to.b && count < results.count;
             ++step) {
            const Bits a_key = load<Bits>(at(a, from.a));
            const Bits b_key = load<Bits>(at(b, from.b));
            const Bits a_rank = Rank<T>::rank_of(a_key, flip);
            const Bits b_rank = Rank<T>::rank_of(b_key, flip);
            const size_t only_a = kWrites ? *step & 1 : a_rank < b_rank;
            const size_t only_b = kWrites ? *step >> 1 : b_rank < a_rank;
            if (kWrites)
                store(at(out, results.first + count),
                      static_cast<Bits>(a_key ^ ((a_key ^ b_key) & (0 - only_b))));
            if (!kWrites) *step = static_cast<uint8_t>(only_a + 2 * only_b);
            static_assert(PAR_KEEP_REST_OF_A == 2 * PAR_KEEP_PAIRED &&
                          PAR_KEEP_REST_OF_B == 4 * PAR_KEEP_PAIRED);
            count += keeps >> (only_a + 2 * only_b) & 1;
            from.a += 1 - only_b;
            from.b += 1 - only_a;
        }
        const auto finish = [&](const par_array& side, size_t first, size_t end) {
            for (size_t j = first; kWrites && j < end; ++j)
                store(at(out, results.first + count + j - first), load<Bits>(at(side, j)));
            count += end - first;
        };
        if (count < results.count && (keeps & PAR_KEEP_REST_OF_A) != 0) finish(a, from.a, to.a);
        if (count < results.count && (keeps & PAR_KEEP_REST_OF_B) != 0) finish(b, from.b, to.b);
        return count;
    }

    const Merge& sets_;
    par_array a_;
    par_array b_;
    par_array out_;
    Bits flip_;
    size_t pieces_;
};

template <class T>
void run_set_operation(const Host& host, const Merge& sets) {
    SetOperation<T>(sets).run(host);
}

}  // namespace

void set_operation(const Host& host, const Merge& sets) {
    static constexpr auto kByType = per_type([]<class T>(T /*zero*/) { return &run_set_operation<T>; });
    check_data(host, *sets.data_check());
    kByType[sets.keys_out.type()](host, sets);
}

}  // namespace libpar::host
