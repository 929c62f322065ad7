// Launches a program's kernels for one request.
#pragma once

#include "gpu/arrays.h"
#include "gpu/device.h"

namespace gpu {

using Arguments = std::vector<Argument>;

// Whether a call may be repeated if a launch fails after an earlier one, which may have worked in place.
enum class AfterFailure : uint8_t { kCannotRepeat, kCanRepeat };

class Kernels {
public:
    // This compiles the program unless it is cached, and reads the addresses of the recipe's arrays.
    Kernels(Device& its_device, const par_request& request, const Recipe& recipe)
        : Kernels(its_device, request, its_device.kernels.program_for(recipe, *request.queue), recipe.rows,
                  {}) {
        add_operands(recipe.operands(traits.most_arguments));
    }
    Kernels(Device& its_device, const par_request& request, std::shared_ptr<const Program> program,
            size_t rows, Arguments operands)
        : device(its_device),
          traits(its_device.driver->traits),
          queue(*request.queue),
          stream(queue.stream),
          tile(traits.group_size * rows * kQuad),
          program_(std::move(program)),
          operands_(std::move(operands)) {}

    size_t tiles_in(size_t size) const { return divide_up(size, tile); }

    void launch(const char* kernel, size_t groups, const Arguments& own, const Arguments& more = {}) const;
    // The kernel has a grid-stride loop over that many items, of which a work-group takes `each` at a time.
    void launch_striding(const char* kernel, size_t items, size_t each, const Arguments& own,
                         const Arguments& more = {}) const;
    // Gives each tile a work-group. The kernel's first parameter is the first tile of the launch.
    void launch_tiles(const char* kernel, size_t tiles, const Arguments& own, const Arguments& more = {},
                      AfterFailure after = AfterFailure::kCannotRepeat) const;

    void clear(void* data, size_t bytes) const { device.driver->clear(stream, data, bytes); }

    // Waits for the stream, and reads the start of the block. The kernels may have worked in place, so no
    // failure of it allows a repeat.
    template <class T>
    T fetch(Scratch& scratch) const {
        T value{};
        run_overwriting(true, [&] {
            device.driver->copy(stream, PAR_TO_HOST, &value, scratch.data(), sizeof value);
            // A copy may succeed after earlier work has failed.
            device.driver->wait(stream);
        });
        scratch.mark_idle();
        return value;
    }

    // Passes on the u64 at the start of the block. Returns whether it has waited.
    bool report_count(const par_request& request, size_t& count, Scratch& scratch) const;

    // Passes on the verdict at the start of the block, if the core has asked for it.
    void report_bad_data(const par_request& request, Scratch& flag) const {
        if (request.has_bad_data != nullptr) *request.has_bad_data = fetch<int32_t>(flag);
    }

    Device& device;
    const DeviceTraits& traits;
    const par_queue& queue;
    Stream stream;
    const size_t tile;

private:
    void add_operands(Operands operands);
    Arguments with_operands(const Arguments& first, const Arguments& own, const Arguments& more) const;

    std::shared_ptr<const Program> program_;
    Arguments operands_;
    std::optional<Scratch> buffered_;
};

// The board of kernels/look_back.cl, and the passes of a kernel that uses it.
class LookBack {
public:
    LookBack(const Kernels& kernels, size_t tiles, size_t node_bytes);

    bool takes_two_passes() const { return takes_two_passes_; }
    size_t board_bytes() const { return board_bytes_; }
    // Whether `run` needs a board of zeros.
    bool needs_zeros() const { return tiles_ > 1 && !takes_two_passes_; }

    // The kernel's first parameters are its first tile, the pass and the board. `places` is par_sweep's.
    void run(const char* kernel, void* board, const Arguments& own, const void* places = nullptr) const;
    void run_on_built_board(const char* kernel, void* board, const Arguments& own) const;
    void clear_and_run(const char* kernel, void* board, const Arguments& own) const;

private:
    const Kernels& kernels_;
    size_t tiles_;
    size_t board_bytes_;
    bool takes_two_passes_;
};

}  // namespace gpu
