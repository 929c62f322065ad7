// The host algorithms' constants. The tests take the sizes of their boundary cases from here.
#pragma once

#include <cstddef>

namespace libpar::host {

inline constexpr size_t kCacheLineBytes = 64;
inline constexpr unsigned kMostThreads = 4096;

// Outside the tree order, these four fix how floats are added, so changing one changes results' last bits.
// A block stays in L1. A chunk is what a thread takes at a time, and stays in L2.
inline constexpr size_t kBlockBytes = size_t{4} << 10;
inline constexpr size_t kChunkBytes = size_t{64} << 10;
// A reduce keeps this many bytes of partial results, which hides the latency of an addition.
inline constexpr size_t kReduceLaneBytes = 128;
// A scan finds the prefixes within this many bytes by shuffles.
inline constexpr size_t kScanGroupBytes = 32;

// The top of a tree is a chain of latencies, which longer blocks pay less often. A scan of more than one
// chunk would lose more, since its reads, arithmetic and writes would overlap less.
inline constexpr size_t kTreeReduceBlockBytes = size_t{16} << 10;
inline constexpr size_t kShortTreeScanBlockBytes = size_t{8} << 10;

// Less memory traffic than this is done before another thread has woken.
inline constexpr size_t kBytesPerThread = size_t{192} << 10;
// A larger output would leave the cache before it is read, so it is written past the cache.
inline constexpr size_t kStreamingBytes = size_t{16} << 20;
// Where a core streams slowly, a scan, transform or sort gains only once enough cores are at work to be bound
// by memory. Two lose by it; this many is an estimate.
inline constexpr unsigned kFewestCoresForSlowStreams = 8;
// A streamed transform works in short pieces and prefetches a few ahead, so that its reads overlap its
// writes.
inline constexpr size_t kStreamedPieceBytes = 1024;
inline constexpr size_t kPrefetchedPieces = 4;
inline constexpr size_t kMostStepsInShortPieces = 16;
// A processor that prefetches unaided loses by both, and takes pieces that just stay in L1.
inline constexpr size_t kUnaidedStreamedPieceBytes = size_t{16} << 10;
// A pass asks for its input this far ahead, which covers memory's latency.
inline constexpr size_t kPrefetchedBytes = 2048;
// Fewer are probably in L1. Asking for memory past their end is slow where it has never been touched.
inline constexpr size_t kFewestPrefetchedElements = size_t{8} << 10;
// A chain of operations gains only on elements that are beyond L2.
inline constexpr size_t kFewestPrefetchedChainElements = size_t{256} << 10;
// A wait for a running thread is over within this many pauses; after them, the thread is not running.
inline constexpr size_t kSpinsBeforeYield = 256;

// Expression kernels take whole groups, so they have no tail loops.
inline constexpr size_t kGroupElements = 32;
// The most elements in an expression's block, and the L1 that its intermediate values may fill.
inline constexpr size_t kLongestExpressionBlock = 4096;
inline constexpr size_t kExpressionCacheBytes = size_t{16} << 10;

// Callbacks cost an unknown amount, so they get a thread for few elements.
inline constexpr size_t kCallbackElementsPerThread = 4096;
// Enough ranges to even out a parallel-for whose indices differ in cost.
inline constexpr size_t kRangesPerThread = 16;

// Fewer words are sorted sooner by vqsort's networks than by bins.
inline constexpr size_t kFewestBinnedWords32 = 512;
inline constexpr size_t kFewestBinnedWords64 = 160;
// A larger sort is first partitioned into buckets of about kBucketElements, which fit in L2.
inline constexpr size_t kLargestUnpartitionedSort = size_t{32} << 10;
inline constexpr size_t kBucketElements = size_t{12} << 10;
// More buckets would push their write buffers out of L2.
inline constexpr size_t kMostBuckets = 2048;
// A larger bucket is partitioned again. It bounds each thread's workspace to 3 MiB.
inline constexpr size_t kLargestLeaf = size_t{128} << 10;
// The next bucket is fetched while one is sorted, if L2 has room for both.
inline constexpr size_t kLargestPrefetchedLeaves = size_t{128} << 10;
// Larger data outgrows the cache, so a sort prefetches it, and streams it where that pays.
inline constexpr size_t kUncachedSortBytes = size_t{4} << 20;
// Where streaming is slow, buffers pay only beyond this many buckets, of keys and values together.
inline constexpr size_t kMostUnbufferedBuckets = 1024;
inline constexpr size_t kSortElementsPerThread = size_t{16} << 10;
// From this many elements for each possible key, counting the keys beats moving them.
inline constexpr size_t kCountingSortElementsPerKey = 1;

// Keys without values are counted by comparison if they are at least this many, and at most so many differ.
inline constexpr size_t kFewestCensusKeys = 1024;
inline constexpr size_t kMostCensusValues = 32;

// The catalogue takes indices, flags and ranks through buffers of this many, which stay in L1.
inline constexpr size_t kBatchElements = 1024;
// What a thread takes at a time, where the work is not a plain pass over bytes.
inline constexpr size_t kItemElements = size_t{16} << 10;
// A gather or scatter asks for the element this many ahead, which is about as many misses as a core overlaps.
inline constexpr size_t kPrefetchedIndices = 32;
// Searches that go in step, for the same reason.
inline constexpr size_t kSearchesInStep = 32;
// Segments up to these lengths are handled many at a time; a longer one is worth a call of its own.
inline constexpr size_t kLongestBatchedFold = 1024;
inline constexpr size_t kLongestBatchedSort = 12;
// From this length, a segment repays setting up a built-in's vector loop.
inline constexpr size_t kShortestVectorFold = 32;
// Top-k samples this many keys for a threshold, if it wants at most one key in kTopShare.
inline constexpr size_t kTopSamples = 4096;
inline constexpr size_t kTopShare = 4;

}  // namespace libpar::host
