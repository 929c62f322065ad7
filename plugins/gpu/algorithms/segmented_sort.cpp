// Short segments are sorted in local memory, and long ones by the vendor's segmented sort. The kernels choose
// for each segment, so that a queued call need not know the lengths.
//
// Each launch that writes the operands sorts whole segments, and a stable sort of sorted ones changes
// nothing. So no failure loses an element, and the call can be repeated.
#include "gpu/algorithms/algorithm.h"
#include "gpu/algorithms/segment_tiles.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

// These make a chunk, and so a short segment, up to 512 keys. The work for each key grows with that length.
constexpr size_t kRows = 2;

// The vendors give a segment one work-group, so a segment that is much of the array is cut into pieces that
// fill a GPU. That takes up to log2(kMostPieces) rounds of merges. The shortest piece is about two of their
// tiles.
constexpr size_t kMostPieces = 256;
constexpr size_t kShortestPiece = 4096;

// This is `verdict` in segmented_sort.cl and long_segments.cl.
struct Verdict {
    int32_t has_bad_offsets;
    uint32_t longest;  // 0 if all are short
    uint32_t listed_pieces;
};

// These are the launches of long_segments.cl around the vendor's sort.
class LongSegments {
public:
    LongSegments(const Kernels& kernels, const SegmentTiles& tiles, const par_sort_operands& sort,
                 const par_array& values)
        : kernels_(kernels),
          tiles_(tiles),
          key_bytes_(size_of(sort.keys->columns[0].type)),
          values_(values),
          segments_(sort.offsets->size - 1),
          piece_(std::max(kShortestPiece, std::bit_ceil(divide_up(tiles.size, kMostPieces)))),
          // A float's rank lacks a zero's sign and a NaN's bits.
          needs_copies_(is_float(sort.keys->columns[0].type) || size_of(values.type) > sizeof(uint32_t)) {}

    // No segment is longer than `longest`.
    void sort(void* firsts, void* verdict, size_t longest) const {
        Driver& driver = *kernels_.device.driver;
        const size_t most_pieces = std::min(segments_, tiles_.size / (tiles_.chunk + 1)) +
                                   (longest > piece_ ? tiles_.size / piece_ : 0);
        Layout measured(nullptr);
        place(measured, most_pieces);
        const Scratch scratch(kernels_.device.pool, kernels_.queue, measured.bytes());
        Layout layout(scratch.data());
        Buffers buffers = place(layout, most_pieces);
        SegmentedRanks job = job_for(buffers, most_pieces);
        const size_t workspace_bytes = driver.segmented_sort_scratch_bytes(job);
        const Scratch workspace(kernels_.device.pool, kernels_.queue, workspace_bytes);

        const auto launch = [&](const char* kernel, Arguments own) {
            own.insert(own.begin(), {address(firsts), address(verdict), integer(buffers.payloads_at)});
            kernels_.launch_striding(kernel, tiles_.size, kernels_.traits.group_size, own, tiles_.arguments);
        };
        const Argument values = address(values_.data);
        const Argument stride = integer(values_.stride);
        const Argument value_bytes = integer(size_of(values_.type));
        kernels_.clear(buffers.bounds, 2 * most_pieces * sizeof(int32_t));
        kernels_.launch_striding("par_list_pieces", segments_, kernels_.traits.group_size,
                                 {address(verdict), integer(piece_), address(buffers.bounds),
                                  address(buffers.bounds + most_pieces)},
                                 tiles_.arguments);
        launch("par_rank_segments",
               {address(buffers.current), address(buffers.copies), values, stride, value_bytes});
        driver.segmented_sort(kernels_.stream, job, {workspace.data(), workspace_bytes});
        if (job.ranks != buffers.current) std::swap(buffers.current, buffers.spare);
        char* from = buffers.current;
        char* to = buffers.spare;
        for (size_t run = piece_; run < longest; run *= 2) {
            launch("par_merge_pieces", {address(from), address(to), integer(run)});
            std::swap(from, to);
        }
        launch("par_unrank_segments", {address(buffers.current), address(buffers.spare), integer(piece_),
                                       address(buffers.copies), values, stride, value_bytes});
    }

private:
    struct Buffers {
        int32_t* bounds;  // The pieces' begins are followed by their ends.
        char* current;
        char* spare;
        char* copies;
        size_t payloads_at;
    };

    Buffers place(Layout& layout, size_t pieces) const {
        const bool has_payloads = needs_copies_ || values_.type != 0;
        const auto place_buffer = [&](Layout& in) {
            void* const ranks = in.place(tiles_.size * std::max(key_bytes_, sizeof(uint32_t)));
            const size_t ranks_end = in.bytes();
            in.place(has_payloads ? tiles_.size * sizeof(uint32_t) : 0);
            return std::pair(static_cast<char*>(ranks), ranks_end);
        };
        // This buffer starts the block, so its ranks end where each buffer's payloads start.
        const auto [current, payloads_at] = place_buffer(layout);
        const size_t copy_bytes = tiles_.size * (key_bytes_ + size_of(values_.type)) + sizeof(uint64_t);
        return {static_cast<int32_t*>(layout.place(2 * pieces * sizeof(int32_t))), current,
                place_buffer(layout).first, static_cast<char*>(layout.place(needs_copies_ ? copy_bytes : 0)),
                has_payloads ? payloads_at : 0};
    }

    SegmentedRanks job_for(const Buffers& buffers, size_t pieces) const {
        const auto payloads_of = [&](char* buffer) {
            return buffers.payloads_at != 0 ? reinterpret_cast<uint32_t*>(buffer + buffers.payloads_at)
                                            : nullptr;
        };
        return {.ranks = buffers.current,
                .spare_ranks = buffers.spare,
                .payloads = payloads_of(buffers.current),
                .spare_payloads = payloads_of(buffers.spare),
                .begins = buffers.bounds,
                .ends = buffers.bounds + pieces,
                .size = static_cast<int32_t>(tiles_.size),
                .segments = static_cast<int32_t>(pieces),
                .rank_bits = static_cast<int>(8 * key_bytes_)};
    }

    const Kernels& kernels_;
    const SegmentTiles& tiles_;
    size_t key_bytes_;
    par_array values_;
    size_t segments_;
    size_t piece_;
    bool needs_copies_;
};

class SegmentedSort final : public Algorithm {
public:
    explicit SegmentedSort(const par_request& request)
        : request_(request),
          sort_(*request.operands.sort),
          values_(sort_.values != nullptr ? sort_.values->columns[0] : par_array{}) {
        if (sort_.offsets->size == 1) decline("there are no segments");
        if (values_.type != 0 && word_bytes(values_) != size_of(values_.type))
            decline("its values are not single words");
        Recipe& recipe = add_recipe(kRows);
        recipe.keys(sort_.keys->columns[0], request.order);
        recipe.sink_of_bits("out", sort_.keys->columns[0]);
        recipe.include(texts::kOffsets);
        recipe.include(texts::kSegmentedSort);
        recipe.include(texts::kLongSegments);
    }

    void run(Device& device) override {
        // The vendors count in 32 bits, and add a tile to a position before they compare it.
        constexpr size_t kMostVendorKeys = INT32_MAX - (1 << 16);
        const bool allows_long = device.driver->has_segmented_sort() && request_.size <= kMostVendorKeys;
        const bool may_wait = request_.has_bad_data != nullptr;
        if (!allows_long && !may_wait)
            decline("a queued call cannot wait to learn whether its segments are short");
        const Kernels kernels(device, request_, recipes()[0]);
        const SegmentTiles tiles(kernels, request_.size, sort_.offsets->columns[0]);
        constexpr size_t kVerdictBytes = divide_up(sizeof(Verdict), sizeof(int64_t)) * sizeof(int64_t);
        Scratch scratch(device.pool, kernels.queue, kVerdictBytes + tiles.first_bytes);
        char* const verdict = scratch.data();
        char* const firsts = verdict + kVerdictBytes;
        kernels.clear(verdict, sizeof(Verdict));
        kernels.launch_striding("par_measure_segments", tiles.items_to_find, kernels.traits.group_size,
                                {integer(tiles.count), address(firsts), address(verdict)}, tiles.arguments);
        kernels.launch_tiles("par_sort_segments", tiles.count,
                             {address(firsts), address(verdict), integer(allows_long ? 1 : 0),
                              address(values_.data), integer(values_.stride), integer(size_of(values_.type))},
                             tiles.arguments, AfterFailure::kCanRepeat);
        size_t longest = tiles.size;
        if (may_wait) {
            const auto found = kernels.fetch<Verdict>(scratch);
            *request_.has_bad_data = found.has_bad_offsets;
            longest = found.has_bad_offsets != 0 ? 0 : found.longest;
        }
        if (longest <= tiles.chunk) return;
        if (!allows_long) decline("a segment is too long for one work-group");
        scratch.mark_busy();
        LongSegments(kernels, tiles, sort_, values_).sort(firsts, verdict, longest);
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
