#include "host/segments/segment_folds.h"

#include "host/eval/source_reader.h"
#include "host/fold/combiner.h"
#include "host/move/copy.h"
#include "host/runtime/catalogue.h"
#include "host/runtime/scratch_array.h"
#include "host/segments/batch_trees.h"
#include "host/segments/builtin_batches.h"
#include "request/builtins.h"

namespace libpar::host {
namespace {

// Its request is a plain reduce or scan of the whole input. A segment's result depends on its elements
// alone, and not on the batch that it is in.
class Folder {
public:
    Folder(Arena& arena, const Host& host, const Request& request)
        : capacity(batch_capacity(request.outputs[0].type)),
          longest_batched(std::min(capacity, kLongestBatchedFold)),
          request_(request),
          out_(request.outputs[0]),
          size_(size_of(out_.type)),
          init_(static_cast<const std::byte*>(request.init)),
          source_(arena, request, host.instruction_set),
          combiner_(arena, host, request),
          // An exclusive scan's results are the inclusive ones, read from one element earlier.
          results_(arena.take((capacity + 1) * size_)),
          elements_(arena.take(capacity * size_)) {
        if (combiner_.has_tree_order()) {
            trees_.emplace(arena, as_map(request.combine, out_.type), capacity, host.instruction_set);
        } else if (request.combine.builtin != 0) {
            builtin_.emplace(host.instruction_set, request.combine.builtin, out_.type);
        }
    }

    void handle(const SegmentBatch& batch) {
        const Span elements = batch.elements();
        const std::byte* in = elements.count != 0 ? source_.read(elements, elements_) : nullptr;
        if (request_.algorithm == Algorithm::kReduce) {
            reduce(batch, in);
            return copy_elements(packed_array(results_, batch.count(), out_.type),
                                 subarray(out_, batch.first_segment, batch.count()));
        }
        if (elements.count == 0) return;
        const bool is_exclusive = request_.algorithm == Algorithm::kExclusiveScan;
        scan(batch, in, is_exclusive ? results_ + size_ : results_);
        if (is_exclusive) put_init_first(batch);
        copy_elements(packed_array(results_, elements.count, out_.type), subarray(out_, elements));
    }

    static void handle_whole(const Host& host, const Request& request, size_t segment, Span elements) {
        const par_array in = subarray(request.inputs[0], elements);
        const par_array out = subarray(request.outputs[0],
                                       request.algorithm == Algorithm::kReduce ? Span{segment, 1} : elements);
        Request own = request;
        own.size = elements.count;
        own.inputs = {&in, 1};
        own.outputs = {&out, 1};
        run(host, own);
    }

    const size_t capacity;
    const size_t longest_batched;

private:
    void reduce(const SegmentBatch& batch, const std::byte* in) {
        const auto* empty =
            static_cast<const std::byte*>(empty_total(init_, request_.combine.builtin, out_.type));
        if (builtin_) return builtin_->reduce(batch, in, init_, empty, results_);
        if (trees_) return trees_->reduce(batch, in, init_, empty, results_);
        for (size_t index = 0; index < batch.count(); ++index) {
            const Span segment = batch.segment(index);
            std::byte* total = results_ + index * size_;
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
        const size_t unused = request_.algorithm == Algorithm::kExclusiveScan ? 1 : 0;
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

    const Request& request_;
    const par_array& out_;
    size_t size_;
    const std::byte* init_;
    Source source_;
    Combiner combiner_;
    std::byte* results_;
    std::byte* elements_;
    // With neither, the operator is a callback.
    std::optional<BatchTrees> trees_;
    std::optional<BuiltinBatches> builtin_;
};

Algorithm plain_form(Algorithm algorithm) {
    if (algorithm == Algorithm::kReduceByKey || algorithm == Algorithm::kSegmentedReduce)
        return Algorithm::kReduce;
    return is_exclusive_scan(algorithm) ? Algorithm::kExclusiveScan : Algorithm::kInclusiveScan;
}

}  // namespace

void fold_segments(const Host& host, const Request& request, const par_array& offsets) {
    const par_type type = request.outputs[0].type;
    // It may point into the output.
    const ScratchArray init(host, request.init != nullptr ? 1 : 0, type);
    if (request.init != nullptr) std::memcpy(init.data(), request.init, size_of(type));
    const Request plain{.algorithm = plain_form(request.algorithm),
                        .size = request.size,
                        .inputs = request.inputs.first(1),
                        .outputs = request.outputs.first(1),
                        .map = request.map,
                        .combine = request.combine,
                        .init = request.init != nullptr ? init.data() : nullptr};
    for_each_segment<Folder>(host, plain, Segments(host, offsets, element_cost(plain, 2 * size_of(type))));
}

void segmented_fold(const Host& host, const Request& request) {
    check_offsets(host, request, request.inputs[1]);
    fold_segments(host, request, request.inputs[1]);
}

}  // namespace libpar::host
