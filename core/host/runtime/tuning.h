// The tuning constants of the host algorithms. The tests take their boundary sizes from here.
#pragma once

#include <cstddef>

namespace libpar::host {

inline constexpr size_t kCacheLineBytes = 64;
// This limit lets a parallel loop keep one bit for each worker on the stack.
inline constexpr unsigned kMostThreads = 4096;

// A block stays in L1. A chunk is what a thread takes at a time, and stays in L2. These two also fix how a
// callback's operands are grouped.
inline constexpr size_t kBlockBytes = size_t{4} << 10;
inline constexpr size_t kChunkBytes = size_t{64} << 10;
// A reduce keeps this many bytes of accumulators, which hides the latency of an addition.
inline constexpr size_t kReduceLaneBytes = 128;
// A scan computes the prefix sums within this many bytes in registers, by shuffles.
inline constexpr size_t kScanGroupBytes = 32;
// A pairwise reduce's top levels are latency-bound, and longer blocks pay for them less often.
inline constexpr size_t kTreeReduceBlockBytes = size_t{16} << 10;

// One thread moves this many bytes in the time that another takes to wake.
inline constexpr size_t kBytesPerThread = size_t{256} << 10;
// A larger output would be evicted before it is read, so it is written with non-temporal stores.
inline constexpr size_t kStreamingBytes = size_t{16} << 20;
// Where one core's non-temporal stores are slow, they pay only once enough cores are working to saturate
// memory. Two cores lose by them, and this number is an estimate.
inline constexpr unsigned kFewestCoresForSlowStreams = 8;
// A transform with non-temporal stores works in short pieces and prefetches a few ahead, so that reads
// overlap writes. An expression of more steps is compute-bound, and keeps whole blocks.
inline constexpr size_t kStreamedPieceBytes = 1024;
inline constexpr size_t kPrefetchedPieces = 4;
inline constexpr size_t kMostStepsInShortPieces = 16;
// With a good hardware prefetcher both of those lose, so the pieces are as large as fits in L1.
inline constexpr size_t kUnaidedStreamedPieceBytes = size_t{16} << 10;
// A sequential pass prefetches this far ahead, which covers the latency of memory.
inline constexpr size_t kPrefetchedBytes = 2048;
// A float sum or product prefetches in bursts, and stalls on memory unless they are this far ahead.
inline constexpr size_t kPrefetchedTreeBytes = size_t{4} << 10;
// A shorter input is probably in L1, and prefetching past its end is slow if that page was never touched.
inline constexpr size_t kFewestPrefetchedElements = size_t{8} << 10;
// A good hardware prefetcher needs help only with an input that does not stay in L3.
inline constexpr size_t kFewestUncachedElements = size_t{2} << 20;
// Prefetching helps an expression only if its input is too large for L2.
inline constexpr size_t kFewestPrefetchedChainElements = size_t{256} << 10;
// A spin-wait for a running thread ends within this many pauses. After them, the waiter yields.
inline constexpr size_t kSpinsBeforeYield = 256;

// Expression kernels work on multiples of this many elements, so they have no remainder loops.
inline constexpr size_t kGroupElements = 32;
// The most elements in an expression's block, and the L1 that its intermediate values may fill.
inline constexpr size_t kLongestExpressionBlock = 2048;
inline constexpr size_t kExpressionCacheBytes = size_t{16} << 10;

// An expression is compiled once the interpreter has lost about as much time on it as that takes. Compiling
// has a fixed cost, which is worth this many operations on one element, and a cost for each operation, which
// is worth this many elements. A short run counts as the elements that would take as long as its own fixed
// cost.
inline constexpr size_t kOperationsBeforeCompiling = size_t{8} << 20;
inline constexpr size_t kElementsBeforeCompiling = size_t{128} << 10;
inline constexpr size_t kElementsInFixedCost = 256;

// A callback's cost is unknown, so even this few elements get a thread.
inline constexpr size_t kCallbackElementsPerThread = 4096;
// This many ranges balance the load of a parallel-for whose indices differ in cost.
inline constexpr size_t kRangesPerThread = 16;

// On fewer 32- or 64-bit words, vqsort is faster than the bin sort.
inline constexpr size_t kFewestBinnedWords32 = 512;
inline constexpr size_t kFewestBinnedWords64 = 160;
// A larger sort is first partitioned into buckets of about kBucketElements, which fit in L2.
inline constexpr size_t kLargestUnpartitionedSort = size_t{32} << 10;
inline constexpr size_t kBucketElements = size_t{12} << 10;
// More buckets would push their write-combining buffers out of L2.
inline constexpr size_t kMostBuckets = 2048;
// A larger bucket is partitioned again. This limit keeps each thread's workspace within 3 MiB.
inline constexpr size_t kLargestLeaf = size_t{128} << 10;
// The next bucket is prefetched while one is sorted, if both together are this small and so fit in L2.
inline constexpr size_t kLargestPrefetchedLeaves = size_t{128} << 10;
// Larger data outgrows the cache, so a sort prefetches it, and uses non-temporal stores where they pay.
inline constexpr size_t kUncachedSortBytes = size_t{4} << 20;
// Where those stores are slow, write-combining pays only above this many key and value buckets.
inline constexpr size_t kMostUnbufferedBuckets = 1024;
// A sort uses one thread for this many elements, so that each has enough work to repay waking it.
inline constexpr size_t kSortElementsPerThread = size_t{16} << 10;
// From this many elements for each possible key, counting the keys beats moving them.
inline constexpr size_t kCountingSortElementsPerKey = 1;

// Keys without values are counted if there are this many, with this few distinct: each of those costs a pass.
inline constexpr size_t kFewestKeysToCount = 1024;
inline constexpr size_t kMostDistinctKeys = 32;

// Indices, flags and ranks pass through buffers of this many elements, which stay in L1.
inline constexpr size_t kBatchElements = 1024;
// A thread takes this many elements at a time, where the work is not a plain pass over bytes.
inline constexpr size_t kItemElements = size_t{16} << 10;
// A gather or scatter prefetches this many indices ahead, about as many cache misses as a core overlaps.
inline constexpr size_t kPrefetchedIndices = 32;
// Up to this many threads each pick their own stores from all of a scatter's indices. That pays once the
// stores miss the TLB and the nearer caches.
inline constexpr size_t kMostPageOwners = 4;
inline constexpr size_t kLargestSerialScatterBytes = size_t{10} << 20;
// More threads partition the indices together, which pays once the output outgrows L2.
inline constexpr size_t kLargestUnsharedScatterBytes = size_t{1} << 20;
// This many binary searches are interleaved, so that their cache misses overlap too.
inline constexpr size_t kSearchesInStep = 32;
// Segments up to this length are sorted many at a time; a longer one is worth a call of its own.
inline constexpr size_t kLongestBatchedSort = 256;
// From this length, a segment repays setting up a built-in's vector loop.
inline constexpr size_t kShortestVectorFold = 32;
// Integer sums of segments that are shorter than this on average come from prefix sums.
inline constexpr size_t kShortestSummedAlone = 64;
// For up to this many keys, top-k looks only in the blocks that have the best. For more, it samples this many
// keys for a threshold. Either pays only if it leaves at most one key in kTopShare.
inline constexpr size_t kMostTopBlocks = 1024;
inline constexpr size_t kTopSamples = 4096;
inline constexpr size_t kTopShare = 4;

}  // namespace libpar::host
