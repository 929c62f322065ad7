// A typed tree as vector code runs it, with the layout of that code's frame.
#pragma once

#include "expr/tree.h"

namespace libpar::host::jit {

// A slot of the frame holds the widest vector.
inline constexpr size_t kSlotBytes = 64;
// An iteration takes at most this many vectors of 32-bit lanes, and this many elements.
inline constexpr size_t kMostStrips = 8;
inline constexpr size_t kMostLanesAtOnce = kMostStrips * kSlotBytes / sizeof(uint32_t);

// The arithmetic is VectorRewriter's. Each uniform node has a slot, in which it is broadcast. These have one
// too:
// - kParameter(offset) is a stream, which reads array[i + offset]. With (offset, stride, extent), a
// coordinate
//   takes the place of i. Its slot points to the elements, packed.
// - kIndexedRead(index, mask) is a gather, and its slot points to the array.
// - kStore(mask, offset, x) stores to array[i + offset], after everything else. Its slot points there.
// - kIndex(period) is a counter, which has i % period for the iteration's first element, or i if the period
// is 0.
// - kCoordinate(counter) is a table of slots, with j % period for each lane j.
// A pointer to elements has the address that element 0 would have.
// At a kCheck(mask), the code returns if any lane is set. A loop runs until the mask of its kLoop is empty.
struct VectorTree {
    // The code may run only elements for which 0 <= i + offset < size.
    struct Limit {
        expr::NodeId offset;
        expr::NodeId size;
    };

    bool has_avx512;
    std::vector<expr::Node> nodes{};
    std::vector<expr::NodeId> results{};  // The slot of result k is k, and it points to the output.
    std::vector<bool> is_new_result{};
    expr::NodeId is_supported = 0;  // The code may not run at all if this uniform value is 0.
    std::vector<Limit> limits{};
    std::vector<uint32_t> slots{};  // of each node
    size_t slot_count = 0;          // Spilled values follow these.
    size_t frame_slots = 0;
    // These list the nodes that have slots.
    std::vector<expr::NodeId> uniforms{};
    std::vector<expr::NodeId> streams{};
    std::vector<expr::NodeId> accesses{};  // gathers and stores
    std::vector<expr::NodeId> tables{};

    size_t lanes() const { return (has_avx512 ? kSlotBytes : kSlotBytes / 2) / sizeof(uint32_t); }
};

// How the results reach their outputs.
enum class Delivery : uint8_t {
    kStored,
    kStreamed,  // with non-temporal stores, to outputs that start at a cache line
    kOnlyNew,   // A result need not be stored if it is an input, or the same as an earlier result.
    kFolded,    // Each output is a FoldStack, for that result's built-in.
};

// The unfinished part of a pairwise tree. An iteration folds its elements to one vector of nodes, and adds
// that as to a binary counter: levels[b] has the nodes of 2^b iterations, if that bit of the count is set.
struct FoldStack {
    // This is enough for a chunk, however few elements an iteration takes.
    static constexpr size_t kLevels = 16;

    alignas(kSlotBytes) uint64_t iterations;
    alignas(kSlotBytes) std::array<std::array<std::byte, kSlotBytes>, kLevels> levels;
};

// Each of these has code of its own.
struct VectorMode {
    static constexpr size_t kBitsPerFold = 3;
    static constexpr size_t kMostFolds = 64 / kBitsPerFold;

    int32_t fold_of(size_t k) const {
        return static_cast<int32_t>(folds >> kBitsPerFold * k & ((1U << kBitsPerFold) - 1));
    }
    friend bool operator==(const VectorMode&, const VectorMode&) = default;

    Delivery delivery;
    uint64_t folds = 0;  // This has each result's built-in.
    bool prefetches = false;
    // Without this the code has only the usual operands of rare selects, and returns when it needs another.
    bool has_rare_paths = false;
};

// This is how a tree runs best.
struct Vectorised {
    std::optional<VectorTree> tree;
    bool suits_elements;  // If there is no tree, this says whether scalar code beats the interpreter.
};

// A call takes its memory before it knows whether it will compile, so this is a guess from the typed tree.
size_t frame_slots_for(const expr::TypedTree& tree);

Vectorised vectorise(const expr::TypedTree& tree, bool has_avx512);

}  // namespace libpar::host::jit
