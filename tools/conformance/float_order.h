// The orders of docs/algorithms.md for folds of floats, written from that statement.
#pragma once

#include <bit>
#include <span>

#include "conformance/folds.h"

namespace conformance {

// A built-in's scan gives the total of the elements so far. An expression's has an order of its own.
enum class ScanOrder : uint8_t { kBuiltin, kExpression };

template <class T>
class FloatOrder {
public:
    using Function = T (*)(T, T);

    FloatOrder(Function combine, ScanOrder order) : combine_(combine), order_(order) {}

    // `init` has one element or none. Without one, a result of no elements is 0.
    Column fold(FoldCall call, const Column& in, const Column& init) const {
        std::vector<T> elements(in.size);
        for (size_t j = 0; j < in.size; ++j) elements[j] = in.get<T>(j);
        const auto after_init = [&](T value) {
            return init.size != 0 ? combine_(init.get<T>(0), value) : value;
        };
        // Result n is of the first n elements.
        std::vector<T> results{init.size != 0 ? init.get<T>(0) : 0};
        if (call == FoldCall::kReduce)
            return Column::of<T>({in.size != 0 ? after_init(total(elements)) : results[0]});
        if (order_ == ScanOrder::kBuiltin) {
            to_totals_so_far(elements);
            for (const T so_far : elements) results.push_back(after_init(so_far));
        }
        for (size_t n = 1; order_ == ScanOrder::kExpression && n <= in.size; ++n) {
            const size_t before = n & (n - 1);
            const T last = total(std::span(elements).subspan(before, n - before));
            results.push_back(before != 0 ? combine_(results[before], last) : after_init(last));
        }
        return slice(Column::of(results), call == FoldCall::kInclusiveScan ? 1 : 0, in.size);
    }

private:
    T total(std::span<const T> elements) const {
        if (elements.size() == 1) return elements[0];
        const size_t left = std::bit_floor(elements.size() - 1);
        return combine_(total(elements.first(left)), total(elements.subspan(left)));
    }

    // All the totals that reach past the first `left` elements split there.
    void to_totals_so_far(std::span<T> elements) const {
        if (elements.size() <= 1) return;
        const size_t left = std::bit_floor(elements.size() - 1);
        to_totals_so_far(elements.first(left));
        to_totals_so_far(elements.subspan(left));
        for (T& rest : elements.subspan(left)) rest = combine_(elements[left - 1], rest);
    }

    Function combine_;
    ScanOrder order_;
};

// This adds exactly as PAR_SUM does, but does not spell it.
inline constexpr const char* kSumAsExpression = "(a, b) => a - -b";

}  // namespace conformance
