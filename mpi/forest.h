#pragma once

#include "monoid.h"

namespace libpar::mpi {

// The totals of the elements from `first` up to `end` of a longer fold. That range is cut into the largest
// blocks whose size is a power of two that divides their start. Those are nodes of the whole fold's pairwise
// tree, so two forests join into the same bits wherever they were split. An operator that keeps no order
// needs only one total.
//
// A callback's leaves have many elements. Where the range has only part of a leaf, that block has no total
// yet, and its rows are its elements.
class Forest {
public:
    // Reduces the caller's elements, which start at `first`.
    Forest(const Monoid& monoid, const Table& elements, uint64_t first);
    // This one is empty.
    explicit Forest(const Monoid& monoid);

    uint64_t end() const { return header().end; }
    size_t depth() const { return header().depth; }
    const std::byte* total(size_t level) const { return total_of(state_, level); }
    size_t rows_in_block(uint64_t size) const { return size < monoid_.leaf_size() ? size : 1; }
    // A forest that starts at 0 ends with this many elements of an unfinished leaf.
    size_t loose_elements() const { return end() % monoid_.leaf_size(); }

    // Adds a block at the end, and merges it with its siblings.
    void append(const std::byte* rows, uint64_t size) { append_to(state_, rows, size); }
    // `next` starts at this one's end.
    void append(const Forest& next) { append_all(state_, next.state_); }

    // These steps join the ranks' forests. One that starts at 0 replaces those before it.
    void scan_lower_ranks();
    void fold_all_ranks();

    // Gives init OP the total. The forest starts at 0, and is not empty.
    Bytes reduced() const;

private:
    // A zeroed one is an empty forest. The totals follow it.
    struct alignas(64) Header {
        uint64_t first;
        uint64_t end;
        uint64_t depth;
    };

    static Header& header_of(const Bytes& state) { return *reinterpret_cast<Header*>(state.data()); }
    Header& header() const { return header_of(state_); }
    std::byte* total_of(const Bytes& state, size_t level) const;
    uint64_t block_size(uint64_t first, uint64_t end) const;
    // Writes the rows of these elements' blocks from `level` on, and gives their number.
    size_t reduce_blocks(const Table& in, uint64_t first, size_t level) const;
    void append_to(const Bytes& state, const std::byte* rows, uint64_t size) const;
    void append_all(const Bytes& state, const Bytes& next) const;
    void prepend(const Bytes& left);

    const Monoid& monoid_;
    Bytes state_;
};

}  // namespace libpar::mpi
