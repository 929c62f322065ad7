#include "conformance/pieces.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "conformance/patterns.h"

namespace conformance {
namespace {

size_t next_length(Cut cut, size_t done, size_t size, Random& random) {
    const size_t bits = std::bit_width(size);
    switch (cut) {
        case Cut::kWhole: break;
        case Cut::kSingles: return 1;
        case Cut::kTiny: return random.below(4);
        case Cut::kShort: return random.below(70);
        case Cut::kMixed: return random.below(size_t{1} << random.below(std::max<size_t>(bits, 3)));
        case Cut::kMostlyEmpty: return random.one_in(50) ? random.below(100) : 0;
        case Cut::kPowersOfTwo: {
            const size_t length = size_t{1} << random.below(bits);
            return length - done % length;
        }
        case Cut::kHugeAmongTiny:
            return done > size / 8 && done < size / 2 ? size * 3 / 4 + 1 : random.below(4);
    }
    return size;
}

}  // namespace

std::string name_of(Cut cut) {
    return std::array{
        "one piece",     "single elements", "tiny pieces",          "short pieces",
        "mixed lengths", "mostly empty",    "cut at powers of two", "one huge piece among tiny ones"}
        .at(static_cast<size_t>(cut));
}

std::vector<size_t> cut_offsets(size_t size, Cut cut, uint64_t seed) {
    Random random(seed);
    std::vector<size_t> offsets{0};
    while (offsets.back() < size)
        offsets.push_back(std::min(size, offsets.back() + next_length(cut, offsets.back(), size, random)));
    const bool has_empty_pieces = cut == Cut::kTiny || cut == Cut::kMixed || cut == Cut::kMostlyEmpty;
    if (has_empty_pieces) offsets.insert(offsets.end(), 1 + random.below(3), size);
    return offsets;
}

Column keys_in_runs(par_type type, size_t size, Cut cut, uint64_t seed) {
    const std::vector<size_t> offsets = cut_offsets(size, cut, seed);
    const Column choices = generate(type, offsets.size(), Pattern::kEdgeValues, seed);
    Column keys(type, size);
    Random random(seed);
    with_type(type, [&]<class T>(T) {
        for (size_t piece = 0; piece + 1 < offsets.size(); ++piece) {
            T key = choices.get<T>(piece);
            for (size_t j = offsets[piece]; j < offsets[piece + 1]; ++j) {
                if constexpr (std::is_floating_point_v<T>) {
                    if ((key == 0 || std::isnan(key)) && random.one_in(2)) key = -key;
                }
                keys.set(j, key);
            }
        }
    });
    return keys;
}

}  // namespace conformance
