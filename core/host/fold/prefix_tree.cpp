#include "host/fold/prefix_tree.h"

#include <bit>

namespace libpar::host {

PrefixTree::PrefixTree(Arena& arena, size_t most_blocks, size_t element_size, const std::byte* init)
    : element_size_(element_size),
      totals_(arena.take((std::bit_width(most_blocks) + 2) * element_size)),
      prefixes_(arena.take((std::bit_width(most_blocks) + 1) * element_size)) {
    if (init != nullptr && !arena.measuring()) std::memcpy(total(depth_++), init, element_size);
}

void PrefixTree::append(size_t blocks, Combiner& combiner) {
    for (size_t bit = blocks; (blocks_ & bit) != 0; bit *= 2, --depth_)
        combiner.combine(total(depth_ - 1), total(depth_), total(depth_ - 1));
    known_prefixes_ = std::min(known_prefixes_, depth_++);
    blocks_ += blocks;
}

const std::byte* PrefixTree::prefix(Combiner& combiner) {
    if (depth_ == 0) return nullptr;
    if (known_prefixes_ == 0) std::memcpy(prefix_at(known_prefixes_++), total(0), element_size_);
    for (; known_prefixes_ < depth_; ++known_prefixes_)
        combiner.combine(prefix_at(known_prefixes_ - 1), total(known_prefixes_), prefix_at(known_prefixes_));
    return prefix_at(depth_ - 1);
}

}  // namespace libpar::host
