#include "host/eval/source_reader.h"
#include "host/fold/combiner.h"
#include "host/fold/fold.h"
#include "host/move/copy.h"
#include "host/move/move.h"
#include "host/runtime/scratch_array.h"
#include "host/segments/batch_trees.h"
#include "host/segments/builtin_batches.h"
#include "host/segments/runs.h"
#include "host/segments/segmented.h"
#include "request/builtins.h"

namespace libpar::host {
namespace {

// A batch's buffers stay in L1, but a float sum that reads in place fills none. Its last segment is slower
// than the others, since it may not read ahead.
size_t batch_capacity_of(const Fold& fold) {
    const size_t size = size_of(fold.out.type());
    return fold.rounds() && !fold.is_scan() && SourceReader::is_direct(fold.in) ? kChunkBytes / size
                                                                                : batch_capacity(size);
}

// A longer segment would not give the results that it gives alone, where a callback gets it a block at a
// time.
size_t longest_batched_fold(const Fold& fold) {
    const size_t capacity = batch_capacity_of(fold);
    return fold.combine.is_callback() ? std::min(capacity, Tiling(fold).block) : capacity;
}

// Reduces or scans segments. A segment's result depends on its elements alone, not on the batch that it is
// in.
class SegmentFolder {
public:
    SegmentFolder(Arena& arena, const Host& host, const Fold& fold)
        : capacity(batch_capacity_of(fold)),
          longest_batched(longest_batched_fold(fold)),
          fold_(fold),
          out_(fold.out.array()),
          size_(size_of(out_.type)),
          init_(static_cast<const std::byte*>(fold.init)),
          source_(arena, fold.in, host.instruction_set),
          combiner_(arena, host, fold, Tiling(fold)),
          // An exclusive scan's results are the inclusive ones, read from one element earlier.
          results_(arena.take((capacity + 1) * size_)),
          elements_(arena.take(capacity * size_)) {
        if (fold.combine.code != nullptr) {
            trees_.emplace(arena, fold.combine, capacity, host.instruction_set);
        } else if (fold.combine.builtin != 0) {
            builtin_.emplace(host.instruction_set, fold.combine.builtin, out_.type);
        }
    }

    void handle(const SegmentBatch& batch) {
        const Span elements = batch.elements();
        const std::byte* in = elements.count != 0 ? source_.read(elements, elements_) : nullptr;
        const par_array out =
            subarray(out_, fold_.is_scan() ? elements : Span{batch.first_segment, batch.count()});
        if (out.size == 0) return;
        const bool is_exclusive = fold_.is_exclusive();
        const bool writes_directly = is_packed(out_) && !is_exclusive && out.data != in;
        std::byte* const results = writes_directly ? element(out, 0) : results_;
        fold_.is_scan() ? scan(batch, in, is_exclusive ? results + size_ : results)
                        : reduce(batch, in, results);
        if (is_exclusive) put_init_first(batch);
        if (!writes_directly) copy_elements(packed_array(results_, out.size, out_.type), out);
    }

    static void handle_whole(const Host& host, const Fold& fold, size_t segment, Span elements) {
        const bool is_mapped = !fold.in.map.is_absent();
        const par_array column = is_mapped ? par_array{} : subarray(fold.in.array(), elements);
        const par_array out = subarray(fold.out.array(), fold.is_scan() ? elements : Span{segment, 1});
        Fold own{.results = fold.results,
                 .in = is_mapped ? fold.in : column,
                 .out = out,
                 .combine = fold.combine,
                 .init = fold.init};
        own.in.size = elements.count;
        if (is_mapped) own.in.first = elements.first;
        fold.is_scan() ? host::scan(host, own) : host::reduce(host, own);
    }

    const size_t capacity;
    const size_t longest_batched;

private:
    void reduce(const SegmentBatch& batch, const std::byte* in, std::byte* totals) {
        const auto* empty =
            static_cast<const std::byte*>(empty_total(init_, fold_.combine.builtin, out_.type));
        if (builtin_) return builtin_->reduce(batch, in, init_, empty, totals);
        if (trees_) return trees_->reduce(batch, in, init_, empty, totals);
        for (size_t index = 0; index < batch.count(); ++index) {
            const Span segment = batch.segment(index);
            std::byte* total = totals + index * size_;
            if (segment.count == 0) {
                // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): without one, none is empty
                std::memcpy(total, empty, size_);
                continue;
            }
            combiner_.reduce_block(in + segment.first * size_, segment.count, total);
            if (init_ != nullptr) combiner_.combine(init_, total, total);
        }
    }

    void scan(const SegmentBatch& batch, const std::byte* in, std::byte* out) {
        if (builtin_) return builtin_->scan(batch, in, init_, out);
        if (trees_) return trees_->scan(batch, in, init_, out);
        // No result of an exclusive scan has a segment's last element in it, and a callback might fail on it.
        const size_t unused = fold_.is_exclusive() ? 1 : 0;
        for (size_t index = 0; index < batch.count(); ++index) {
            const Span segment = batch.segment(index);
            if (segment.count > unused)
                combiner_.scan_block(in + segment.first * size_, out + segment.first * size_,
                                     segment.count - unused, init_);
        }
    }

    void put_init_first(const SegmentBatch& batch) const {
        with_element_size(size_, [&](auto size) {
            std::byte* const results = results_;
            const std::byte* const init = init_;
            const uint64_t start = batch.bounds.front();
            for (const uint64_t bound : batch.bounds)
                std::memcpy(results + (bound - start) * size, init, size);
        });
    }

    const Fold& fold_;
    const par_array& out_;
    size_t size_;
    const std::byte* init_;
    SourceReader source_;
    Combiner combiner_;
    std::byte* results_;
    std::byte* elements_;
    // Both are absent if the operator is a callback.
    std::optional<BatchTrees> trees_;
    std::optional<BuiltinBatches> builtin_;
};

template <class Cuts>
void fold_segments(const Host& host, const Fold& fold, const Cuts& segments) {
    const par_type type = fold.out.type();
    // The init may lie in the output.
    const ScratchArray init(host, fold.init != nullptr ? 1 : 0, type);
    if (fold.init != nullptr) std::memcpy(init.data(), fold.init, size_of(type));
    Fold own = fold;
    if (fold.init != nullptr) own.init = init.data();
    own.keys = {};  // The runs of equal keys have been found.
    // A reduce only writes its output, so it may fail half way. Batches take no more scratch.
    const bool needs_reserve = own.is_scan() && own.size() > longest_batched_fold(own);
    for_each_segment<SegmentFolder>(host, own, segments, needs_reserve ? most_scan_scratch(host, own) : 0);
}

}  // namespace

void segmented_fold(const Host& host, const Fold& fold) {
    check_data(host, *fold.data_check());
    fold_segments(host, fold,
                  Segments(host, fold.offsets.array(), element_cost(fold, 2 * size_of(fold.out.type()))));
}

void fold_runs_as_segments(const Host& host, const Fold& fold, const Runs& runs) {
    fold_segments(host, fold, runs);
}

}  // namespace libpar::host
