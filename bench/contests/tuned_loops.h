// Loops that are each tuned by hand for one type and one job, on OpenMP's threads. They check no argument,
// and add floats in any order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace bench::tuned {

template <class T>
T sum(std::span<const T> in);
template <class T>
void scan(std::span<const T> in, T* out);

size_t copy_negative(std::span<const int32_t> in, int32_t* out);
void merge(std::span<const int32_t> a, std::span<const int32_t> b, int32_t* out);
size_t sum_by_key(std::span<const int32_t> keys, const int32_t* values, int32_t* keys_out, int32_t* sums);
template <class T>
void sum_segments(const T* in, std::span<const int32_t> offsets, T* sums);

inline constexpr size_t kBins = 256;
// The bins divide the range from 0 to 1.
void histogram(std::span<const float> in, int32_t* counts);
void largest(std::span<const float> in, std::span<float> out);

// These call the C library's vector functions, where it has some.
enum class Function : uint8_t { kExp, kLog, kSin };
template <Function kFunction, class T>
void apply(std::span<const T> in, T* out);

}  // namespace bench::tuned
