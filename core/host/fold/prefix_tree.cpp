#include "host/fold/prefix_tree.h"

#include <bit>

namespace libpar::host {

PrefixTree::PrefixTree(Arena& arena, size_t most_blocks, size_t element_size, const std::byte* init)
    : element_size_(element_size),
      init_(init),
      totals_(arena.take(std::bit_width(2 * most_blocks) * element_size)),
      prefixes_(arena.take(std::bit_width(most_blocks) * element_size)) {}

void PrefixTree::append(size_t blocks, Combiner& combiner) {
    for (size_t bit = blocks; (blocks_ & bit) != 0; bit *= 2, --depth_)
        combiner.combine(total(depth_ - 1), total(depth_), total(depth_ - 1));
    known_prefixes_ = std::min(known_prefixes_, depth_++);
    blocks_ += blocks;
}

const std::byte* PrefixTree::prefix(Combiner& combiner) {
    for (; known_prefixes_ < depth_; ++known_prefixes_) {
        const size_t level = known_prefixes_;
        if (level == 0 && init_ == nullptr) {
            std::memcpy(prefix_at(0), total(0), element_size_);
        } else {
            combiner.combine(level == 0 ? init_ : prefix_at(level - 1), total(level), prefix_at(level));
        }
    }
    return depth_ == 0 ? init_ : prefix_at(depth_ - 1);
}

}  // namespace libpar::host
