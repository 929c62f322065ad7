#pragma once

#include <array>
#include <limits>
#include <span>

#include "contests.h"
#include "inputs.h"

namespace bench {

// The arrays of an algorithm that passes over its data once. Each run reads from a different offset.
template <class T>
class PassArrays {
public:
    using Number = T (*)(uint64_t random_bits);

    PassArrays(size_t size, size_t input_count, size_t out_size, Number number)
        : size_(size),
          inputs_(input_count, std::vector<T>(size + kOffsets * kLine)),
          out_(out_size),
          number_(number) {}

    void make_input(uint64_t seed) {
        uint64_t index = scrambled(seed);
        for (std::vector<T>& input : inputs_) {
            for (T& value : input) value = number_(scrambled(index++));
        }
    }

    void reset() {
        offset_ = (offset_ + kLine) % (kOffsets * kLine);
        std::ranges::fill(out_, std::numeric_limits<T>::max());
    }

    size_t size() const { return size_; }
    const T* in(size_t which = 0) const { return inputs_[which].data() + offset_; }
    const T* end() const { return in() + size_; }
    T* out() { return out_.data(); }
    par_array in_array(size_t which = 0) const { return view(std::span(in(which), size_)); }
    par_array out_array() const { return view(out_); }

private:
    static constexpr size_t kLine = 64 / sizeof(T);
    static constexpr size_t kOffsets = 7;

    size_t size_;
    std::vector<std::vector<T>> inputs_;
    std::vector<T> out_;
    Number number_;
    size_t offset_ = 0;
};

// -1, 0 and 1, so every order of adding them gives the same, exact result.
template <class T>
T small_number(uint64_t bits) {
    return static_cast<T>(static_cast<int>((bits >> 32) * 3 >> 32) - 1);
}

template <class T>
Contest contest_on(const std::shared_ptr<PassArrays<T>>& d) {
    return {.make_input = [d](uint64_t seed) { d->make_input(seed); }, .reset = [d] { d->reset(); }};
}

}  // namespace bench
