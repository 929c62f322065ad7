// Scans and reduces of types that are not trivially copyable, such as strings. The constructor reduces each
// chunk in parallel; a scan then makes a second pass. element(j) returns input j.
#pragma once

#include "par/cpp/detail/fold.hpp"

namespace par::detail {

template <class Total, class Op, class Element>
class ObjectFold {
public:
    ObjectFold(Call& call, size_t size, Op& op, const Element& element)
        : call_(call),
          size_(size),
          chunk_(par::max(kLeastChunk, size / kMostChunks + 1)),
          op_(op),
          element_(element),
          totals_((size + chunk_ - 1) / chunk_) {
        call_.for_ranges(size_, chunk_, [&](size_t first, size_t count) {
            std::optional<Total> total;
            for (size_t j = first; j < first + count; ++j) add(total, element_(j));
            totals_[first / chunk_] = std::move(total);
        });
    }

    Total reduce(std::optional<Total> total) {
        for (std::optional<Total>& next : totals_) add(total, std::move(*next));
        if (!total) call_.reject("there are no elements, so it needs an initial value");
        return std::move(*total);
    }

    // An exclusive scan needs an initial `carry`. `out` may alias the input.
    void scan(std::optional<Total> carry, Strided<Total> out, bool is_exclusive) {
        for (std::optional<Total>& slot : totals_) {
            Total own = std::move(*slot);
            slot = carry;
            add(carry, std::move(own));
        }
        call_.for_ranges(size_, chunk_, [&](size_t first, size_t count) {
            std::optional<Total> total = std::move(totals_[first / chunk_]);
            for (size_t j = first; j < first + count; ++j) {
                Total next = element_(j);
                if (is_exclusive) out[j] = *total;
                add(total, std::move(next));
                if (!is_exclusive) out[j] = *total;
            }
        });
    }

private:
    // Chunk boundaries depend only on the size, so results do not depend on the thread count.
    static constexpr size_t kLeastChunk = 256;
    static constexpr size_t kMostChunks = 512;

    void add(std::optional<Total>& total, Total&& next) const {
        if (total) {
            *total = detail::combine<Total, Op>(op_, *total, next);
        } else {
            total.emplace(std::move(next));
        }
    }

    Call& call_;
    size_t size_;
    size_t chunk_;
    Op& op_;
    const Element& element_;
    std::vector<std::optional<Total>> totals_;
};

}  // namespace par::detail
