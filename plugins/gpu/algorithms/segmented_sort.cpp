#include "gpu/algorithms/algorithm.h"
#include "gpu/algorithms/segment_tiles.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

// The work for each element grows with its segment's length. By an estimate, it passes that of two radix
// sorts here.
constexpr size_t kLongestCountedSegment = 512;
// This is segmented_sort.cl's verdict.
constexpr int32_t kLongSegment = 2;

class SegmentedSort final : public Algorithm {
public:
    explicit SegmentedSort(const par_request& request)
        : request_(request),
          sort_(*request.operands.sort),
          values_(sort_.values != nullptr ? sort_.values->columns[0] : par_array{}) {
        if (sort_.offsets->size == 1) decline("there are no segments");
        if (values_.type != 0 && word_bytes(values_) != size_of(values_.type))
            decline("its values are not single words");
        Recipe& recipe = add_recipe(2);
        recipe.keys(sort_.keys->columns[0], request.order);
        recipe.sink_of_bits("out", sort_.keys->columns[0]);
        recipe.include(texts::kOffsets);
        recipe.include(texts::kSegmentedSort);
    }

    void run(Device& device) override {
        if (request_.has_bad_data == nullptr)
            decline("a queued call cannot wait to learn whether its segments are short");
        const Kernels kernels(device, request_, recipes()[0]);
        const SegmentTiles tiles(kernels, request_.size, sort_.offsets->columns[0]);
        Scratch scratch(device.pool, kernels.queue, sizeof(int64_t) + tiles.first_bytes);
        char* const verdict = scratch.data();
        char* const firsts = verdict + sizeof(int64_t);
        kernels.clear(verdict, sizeof(int32_t));
        kernels.launch_striding("par_find_short_segments", tiles.items_to_find, kernels.traits.group_size,
                                {integer(tiles.count), address(firsts), address(verdict),
                                 integer(std::min(tiles.chunk, kLongestCountedSegment))},
                                tiles.arguments);
        // A stable sort of segments that are sorted already changes nothing.
        kernels.launch_tiles("par_sort_segments", tiles.count,
                             {address(firsts), address(verdict), address(values_.data),
                              integer(values_.stride), integer(size_of(values_.type))},
                             tiles.arguments, AfterFailure::kCanRepeat);
        *request_.has_bad_data = kernels.fetch<int32_t>(scratch);
        if (*request_.has_bad_data == kLongSegment) decline("a segment is too long for one work-group");
    }

private:
    const par_request& request_;
    const par_sort_operands& sort_;
    par_array values_;
};

}  // namespace

std::unique_ptr<Algorithm> make_segmented_sort(const par_request& request) {
    return std::make_unique<SegmentedSort>(request);
}

}  // namespace gpu
