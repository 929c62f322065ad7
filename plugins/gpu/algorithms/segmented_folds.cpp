// Folds by key and by segment. A fold by key whose grouping is free takes one pass. Any other first finds
// where its runs start, and then folds them as segments.
#include <algorithm>

#include "gpu/algorithms/algorithm.h"
#include "gpu/algorithms/folds.h"
#include "gpu/algorithms/marks.h"
#include "gpu/algorithms/segment_tiles.h"
#include "gpu/builtins.h"

namespace gpu {
namespace {

void add_runs(Recipe& recipe, const par_request& request) {
    const par_operand& keys = *request.operands.fold->keys;
    add_marks(recipe, keys, keys.map != nullptr);
    recipe.define_type("PAR_COUNT", count_type(request.size));
    for (const char* text : {texts::kRunNodes, texts::kTree, texts::kLookBack, texts::kRuns})
        recipe.include(text);
}

// `out` gets each run's length, or else its start.
void add_run_positions(Recipe& recipe, const par_request& request, const par_array& out, bool counts) {
    recipe.define_type("par_in", bits_type(out.type));
    recipe.parameter("counts", counts ? 1 : 0);
    recipe.include(texts::kRunPositions);
    recipe.sink_of_bits("out", out);
    add_runs(recipe, request);
}

// One use of kernels/runs.cl. A scan has no `room`.
class RunPass {
public:
    RunPass(Device& device, const par_request& request, const Recipe& recipe, size_t value_bytes)
        : request_(request),
          kernels_(device, request, recipe),
          look_back_(kernels_, kernels_.tiles_in(request.size),
                     2 * std::max(value_bytes, size_of(count_type(request.size)))),
          scratch_(device.pool, kernels_.queue, sizeof(uint64_t) + look_back_.board_bytes()) {}

    // It is on the device.
    const void* count() const { return scratch_.data(); }

    void run(std::optional<size_t> room) const {
        const par_fold_operands& fold = *request_.operands.fold;
        const par_array keys_out = fold.keys_out != nullptr ? fold.keys_out->columns[0] : par_array{};
        look_back_.clear_and_run("par_fold_runs", scratch_.data() + sizeof(uint64_t),
                                 {integer(request_.size), integer(fold.results == PAR_FOLD_INCLUSIVE),
                                  address(room ? count() : nullptr), integer(room.value_or(0)),
                                  address(keys_out.size != 0 ? keys_out.data : nullptr),
                                  integer(keys_out.stride), integer(keys_out.size)});
    }

    // Returns whether it has waited.
    bool report_count() {
        size_t* const wanted = request_.operands.fold->count;
        return wanted != nullptr && kernels_.report_count(request_, *wanted, scratch_);
    }

private:
    const par_request& request_;
    Kernels kernels_;
    LookBack look_back_;
    Scratch scratch_;
};

class FoldOfRuns final : public Algorithm {
public:
    explicit FoldOfRuns(const par_request& request)
        : request_(request), out_(request.operands.fold->out->columns[0]), identity_(identity_of(request)) {
        const par_fold_operands& fold = *request.operands.fold;
        Recipe& recipe = add_recipe(
            rows_for(register_bytes(*fold.keys) + (fold.in != nullptr ? register_bytes(*fold.in) : 0)));
        if (fold.in == nullptr) {
            add_run_positions(recipe, request, out_, true);
            return;
        }
        add_fold_operands(recipe, request, identity_);
        add_runs(recipe, request);
    }

    void run(Device& device) override {
        RunPass pass(device, request_, recipes()[0], size_of(out_.type));
        pass.run(is_scan(*request_.operands.fold) ? std::nullopt : std::optional(out_.size));
        pass.report_count();
    }

private:
    const par_request& request_;
    const par_array& out_;
    uint64_t identity_;
};

class FoldOfSegments final : public Algorithm {
public:
    explicit FoldOfSegments(const par_request& request)
        : request_(request),
          fold_(*request.operands.fold),
          node_bytes_(accumulator_bytes(fold_)),
          identity_(identity_of(request)),
          offsets_(fold_.offsets != nullptr ? fold_.offsets->columns[0]
                                            : packed_array(nullptr, request.size, count_type(request.size))) {
        if (offsets_.size == 1 && fold_.offsets != nullptr) decline("there are no segments");
        // Two chunks' nodes take 16 KiB of local memory, or for the largest nodes 24.
        Recipe& recipe = add_recipe(rows_for(node_bytes_ / 2));
        add_fold_operands(recipe, request, identity_);
        recipe.constant("PAR_EMPTY_TOTAL", fold_.empty_total, members_of(*fold_.in));
        recipe.define("PAR_ROUNDS", rounds(request) ? 1 : 0);
        for (const char* text :
             {texts::kFold, texts::kTree, texts::kLookBack, texts::kOffsets, texts::kSegments})
            recipe.include(text);
        if (fold_.keys != nullptr)
            add_run_positions(add_recipe(rows_for(register_bytes(*fold_.keys))), request, offsets_, false);
    }

    void run(Device& device) override {
        const Kernels kernels(device, request_, recipes()[0]);
        if (fold_.keys == nullptr) return fold_segments(kernels, nullptr);
        Scratch starts(device.pool, kernels.queue, bytes_in(offsets_));
        offsets_.data = starts.data();
        RunPass pass(device, request_, recipes()[1], size_of(offsets_.type));
        pass.run(request_.size);
        fold_segments(kernels, pass.count());
        if (pass.report_count()) starts.mark_idle();
    }

private:
    void fold_segments(const Kernels& kernels, const void* runs) const {
        const SegmentTiles tiles(kernels, request_.size, offsets_, runs);
        const LookBack look_back(kernels, tiles.count, node_bytes_);
        const size_t zeroed_bytes = sizeof(uint64_t) + look_back.board_bytes();
        const size_t place_bytes = look_back.takes_two_passes() ? tiles.count * sizeof(int32_t) : 0;
        Scratch scratch(kernels.device.pool, kernels.queue, zeroed_bytes + tiles.first_bytes + place_bytes);
        char* const is_bad = scratch.data();
        char* const firsts = scratch.data() + zeroed_bytes;
        char* const places = place_bytes != 0 ? firsts + tiles.first_bytes : nullptr;

        kernels.clear(is_bad, zeroed_bytes);
        kernels.launch_striding(
            "par_find_segments", tiles.items_to_find, kernels.traits.group_size,
            {integer(tiles.count), address(firsts), address(is_bad),
             integer(is_scan(fold_) || fold_.empty_total != nullptr), integer(is_scan(fold_))},
            tiles.arguments);
        Arguments own{address(places),          address(firsts),
                      integer(is_scan(fold_)),  integer(fold_.results == PAR_FOLD_INCLUSIVE),
                      integer(fold_.out->size), address(is_bad)};
        own.insert(own.end(), tiles.arguments.begin(), tiles.arguments.end());
        look_back.run("par_fold_segments", is_bad + sizeof(uint64_t), own, places);
        kernels.report_bad_data(request_, scratch);
    }

    const par_request& request_;
    const par_fold_operands& fold_;
    size_t node_bytes_;
    uint64_t identity_;
    par_array offsets_;
};

}  // namespace

std::unique_ptr<Algorithm> make_fold_by_key(const par_request& request) {
    const par_fold_operands& fold = *request.operands.fold;
    const bool is_exact =
        fold.in == nullptr || (request.combine->kind == PAR_OPERATION_BUILTIN && !rounds(request));
    // A tile reads the key before its first, which a scan over the keys may already have overwritten.
    const bool overwrites_keys =
        std::ranges::count(columns_of(*fold.keys), fold.out->columns[0].data, &par_array::data) != 0;
    if (is_exact && !(overwrites_keys && is_scan(fold))) return std::make_unique<FoldOfRuns>(request);
    return make_fold_by_segment(request);
}

std::unique_ptr<Algorithm> make_fold_by_segment(const par_request& request) {
    return std::make_unique<FoldOfSegments>(request);
}

}  // namespace gpu
