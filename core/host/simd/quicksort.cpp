#include "host/simd/quicksort.h"

#include <hwy/base.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "host/simd/dispatch.h"

// Keeps newer versions from calling into Highway's shared library.
#define VQSORT_ONLY_STATIC 1

// An unoptimised build keeps vqsort's assertions, which would report through that library too.
#undef HWY_ABORT
#define HWY_ABORT(...) __builtin_trap()

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/quicksort.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/sort/traits-inl.h>
#include <hwy/contrib/sort/vqsort-inl.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

template <class Word>
void sort_words(Word* words, size_t count) {
#if HWY_TARGET == HWY_SCALAR
    std::sort(words, words + count);  // vqsort is a heapsort here
#else
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::detail::SharedTraits<hn::detail::TraitsLane<hn::detail::OrderAscending<Word> > > ascending;
    constexpr size_t kBufferBytes = 4096;  // twice what any version asks for with 512-bit vectors
    HWY_ALIGN_MAX std::array<Word, kBufferBytes / sizeof(Word)> buffer;
    hn::Sort(hn::SortTag<Word>(), ascending, words, count, buffer.data());
#endif
}

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

#if HWY_MAJOR == 1 && HWY_MINOR == 0 && HWY_PATCH < 5
// The seed for choosing pivots, which these versions take from their shared library.
void hwy::Sorter::Fill24Bytes(const void* seed_heap, size_t seed_num, void* bytes) {
    const std::array<uint64_t, 3> seed{reinterpret_cast<uintptr_t>(seed_heap), seed_num * 0x9e3779b97f4a7c15,
                                       reinterpret_cast<uintptr_t>(bytes)};
    std::memcpy(bytes, seed.data(), sizeof seed);
}
#endif

namespace libpar::host {

void quicksort(InstructionSet instruction_set, uint32_t* words, size_t count) {
    static constexpr auto kSorts = LIBPAR_PER_INSTRUCTION_SET(sort_words<uint32_t>);
    kSorts[instruction_set](words, count);
}

void quicksort(InstructionSet instruction_set, uint64_t* words, size_t count) {
    static constexpr auto kSorts = LIBPAR_PER_INSTRUCTION_SET(sort_words<uint64_t>);
    kSorts[instruction_set](words, count);
}

}  // namespace libpar::host
#endif
