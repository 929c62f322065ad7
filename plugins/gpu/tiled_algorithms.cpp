// Reduce and scan are hierarchical. Each work-group reduces one tile, and the tiles' totals form the next
// level (the up-sweep). A scan then passes prefixes back down the levels (the down-sweep), unless it rounds:
// then each tile reads the nodes before it from all the levels.
#include "gpu/tiled_algorithms.h"

#include <algorithm>

#include "gpu/builtins.h"

namespace gpu {
namespace {

// No kernel has more parameters than this, besides its operands.
constexpr size_t kOwnParameters = 9;

// Level 0 is the mapped input, with null `totals`. Each higher level holds the tile totals of the one below.
struct Level {
    size_t size;
    void* totals;
};

class TiledAlgorithm {
public:
    TiledAlgorithm(const DeviceTraits& traits, ScratchPool& pool, const par_request& request,
                   const Program& program, std::span<const Argument> operands)
        : request_(request),
          out_(request.outputs[0]),
          traits_(traits),
          program_(program),
          operands_(operands),
          scratch_(pool, request.queue->stream, lay_out_levels(nullptr)) {
        lay_out_levels(scratch_.data());
    }

    void transform() const {
        launch("par_transform_tiles", request_.size, {address(out_.data), integer(out_.stride)});
    }

    void reduce() const {
        up_sweep();
        reduce_tiles(levels_.back(), out_.data, request_.init != nullptr);
    }

    // The down-sweep scans each level in place, starting each tile from its prefix in the level above.
    void scan() const {
        up_sweep();
        const void* tile_prefixes = nullptr;
        for (auto level = levels_.rbegin(); level != levels_.rend(); tile_prefixes = level++->totals) {
            const bool is_last = level->totals == nullptr;
            const par_array out = is_last ? out_ : packed_array(level->totals, level->size, out_.type);
            launch("par_scan_tiles", level->size,
                   {address(level->totals), address(tile_prefixes), address(out.data), integer(out.stride),
                    integer(!is_last || request_.algorithm == PAR_ALGORITHM_INCLUSIVE_SCAN),
                    integer(request_.init != nullptr), init()});
        }
    }

    void scan_totals() const {
        void* const sweeps = levels_.size() > 1 ? levels_[1].totals : nullptr;
        if (sweeps != nullptr) reduce_tiles(levels_[0], sweeps, false);
        for (size_t k = 1; k < levels_.size(); ++k) {
            launch("par_sweep_tiles", levels_[k].size,
                   {address(levels_[k].totals),
                    address(k + 1 < levels_.size() ? levels_[k + 1].totals : nullptr)});
        }
        launch("par_scan_totals", request_.size,
               {address(sweeps), address(out_.data), integer(out_.stride),
                integer(request_.algorithm == PAR_ALGORITHM_INCLUSIVE_SCAN),
                result(identity(request_.combine->builtin, out_.type)), init()});
    }

private:
    size_t tiles_in(size_t size) const { return divide_up(size, traits_.group_size * kItemsPerThread); }

    // Adds levels until one fits in a single tile, each right after the last, and returns their bytes.
    size_t lay_out_levels(void* block) {
        size_t bytes = 0;
        levels_ = {{request_.size, nullptr}};
        while (request_.combine != nullptr && tiles_in(levels_.back().size) > 1) {
            const size_t size = tiles_in(levels_.back().size);
            levels_.push_back({size, block != nullptr ? static_cast<char*>(block) + bytes : nullptr});
            bytes += size * size_of(out_.type);
        }
        return bytes;
    }

    void up_sweep() const {
        for (size_t k = 1; k < levels_.size(); ++k) reduce_tiles(levels_[k - 1], levels_[k].totals, false);
    }

    void reduce_tiles(const Level& level, void* out, bool uses_init) const {
        launch("par_reduce_tiles", level.size,
               {address(level.totals), address(out), integer(uses_init), init()});
    }

    Argument result(uint64_t bits) const { return {bits, size_of(out_.type), false}; }
    Argument init() const { return result(init_or_identity(request_)); }

    // Launches one work-group per tile. The kernel's first two parameters are its first tile and `size`.
    void launch(const char* kernel, size_t size, std::initializer_list<Argument> own) const {
        std::vector<Argument> arguments{integer(0), integer(size)};
        arguments.insert(arguments.end(), own);
        arguments.insert(arguments.end(), operands_.begin(), operands_.end());
        const size_t tiles = tiles_in(size);
        bool has_begun = false;
        run_overwriting(has_begun, [&] {
            for (size_t first = 0; first < tiles; first += traits_.most_groups, has_begun = true) {
                arguments[0] = integer(first);
                program_.launch(request_.queue->stream, kernel, std::min(tiles - first, traits_.most_groups),
                                arguments);
            }
        });
    }

    const par_request& request_;
    const par_array& out_;
    const DeviceTraits& traits_;
    const Program& program_;
    std::span<const Argument> operands_;
    std::vector<Level> levels_;
    Scratch scratch_;
};

}  // namespace

void require_jit_support(Driver& driver, const par_request& request) {
    driver.compiler();
    if (kOwnParameters + operand_arguments(request).size() > driver.traits.most_arguments) {
        throw Failure(PAR_ERROR_UNSUPPORTED,
                      "the expression has more inputs and bound values than a kernel has parameters");
    }
}

void run_tiled(const DeviceTraits& traits, ScratchPool& pool, const par_request& request,
               const Program& program, std::span<const Argument> operands) {
    const TiledAlgorithm algorithm(traits, pool, request, program, operands);
    switch (request.algorithm) {
        case PAR_ALGORITHM_TRANSFORM: return algorithm.transform();
        case PAR_ALGORITHM_REDUCE: return algorithm.reduce();
        default: return rounds(request) ? algorithm.scan_totals() : algorithm.scan();
    }
}

void run_jit(Device& device, const par_request& request) {
    run_tiled(device.driver->traits, device.pool, request, *device.kernels.program_for(request),
              operand_arguments(request));
}

}  // namespace gpu
