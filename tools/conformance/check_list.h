// Checks whose sizes are swept, and whose other properties are drawn at random.
#pragma once

#include "conformance/checks.h"
#include "conformance/patterns.h"

namespace conformance {

inline constexpr auto kIndexTypes = std::to_array<par_type>({PAR_I32, PAR_U32, PAR_I64, PAR_U64});
inline constexpr auto kOrders = std::to_array<par_order>({PAR_ASCENDING, PAR_DESCENDING});

// For elements that are only moved: each width of number, and records that are and are not such a width.
inline constexpr auto kMovedTypes = std::to_array<par_type>(
    {PAR_U8, PAR_I16, PAR_F32, PAR_F64, PAR_RECORD(3), PAR_RECORD(8), PAR_RECORD(16), PAR_RECORD(40)});

inline std::string order_name(par_order order) { return order == PAR_ASCENDING ? "ascending" : "descending"; }

// From 0 to enough for several threads. The small ones come `rounds` times.
std::vector<size_t> swept_sizes(size_t rounds);

// For a fault in the data: alone, in one thread's share, and in one of many.
inline constexpr auto kFaultSizes = std::to_array<size_t>({1, 70, 3000, 100'003});

// Enough elements for an output that is written past the cache.
size_t streamed_size(par_type type);

// Deals every card, in a random order, before any comes again.
template <class Card>
class Deck {
public:
    template <class Cards>
    Deck(Random& random, const Cards& cards) : random_(random.next()), cards_(cards.begin(), cards.end()) {}
    Deck(Random& random, std::initializer_list<Card> cards) : random_(random.next()), cards_(cards) {}

    Card draw() {
        if (left_ == 0) left_ = cards_.size();
        std::swap(cards_[random_.below(left_)], cards_[left_ - 1]);
        return cards_[--left_];
    }

private:
    Random random_;
    std::vector<Card> cards_;
    size_t left_ = 0;
};

class CheckList {
public:
    using Make = std::function<Trial(size_t size, uint64_t seed)>;
    // A trial's arguments get these in turn.
    using Layouts = std::array<Layout, 3>;

    static constexpr Layouts kPacked{Layout::kPacked, Layout::kPacked, Layout::kPacked};
    static constexpr Layouts kOffset{Layout::kOffset, Layout::kOffset, Layout::kOffset};

    void add(const std::string& description, size_t size, const Make& make);
    void add(const std::string& description, size_t size, Layouts layouts, const Make& make);

    Random random{1};
    std::vector<Check> checks;
};

}  // namespace conformance
