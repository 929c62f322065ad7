#include "gpu/algorithms/kernels.h"

#include <algorithm>

namespace gpu {
namespace {

// This many fill the largest GPUs a few times over, and each pays once for its own tables.
constexpr size_t kMostStridingGroups = 2048;

// These are look_back.cl's.
enum class Pass : uint8_t { kOnly, kFirst, kSecond };

}  // namespace

void Kernels::add_operands(Operands operands) {
    operands_ = std::move(operands.arguments);
    if (operands.buffered.empty()) return;
    // A graph would keep the address of the host's copy, which is gone when the call returns.
    if (is_captured(queue))
        throw Failure(
            PAR_ERROR_UNSUPPORTED,
            "a graph cannot hold more bound values than a kernel has parameters; make some of them literals");
    const size_t bytes = operands.buffered.size() * sizeof(uint64_t);
    char* const buffer = buffered_.emplace(device.pool, queue, bytes).data();
    device.driver->copy(stream, PAR_TO_DEVICE, buffer, operands.buffered.data(), bytes);
    operands_.push_back(address(buffer));
}

Arguments Kernels::with_operands(const Arguments& first, const Arguments& own, const Arguments& more) const {
    Arguments arguments;
    arguments.reserve(kMostOwnParameters + operands_.size());
    for (const Arguments* list : {&first, &own, &more, &operands_})
        arguments.insert(arguments.end(), list->begin(), list->end());
    return arguments;
}

void Kernels::launch(const char* kernel, size_t groups, const Arguments& own, const Arguments& more) const {
    program_->launch(stream, kernel, groups, with_operands({}, own, more));
}

void Kernels::launch_striding(const char* kernel, size_t items, size_t each, const Arguments& own,
                              const Arguments& more) const {
    launch(kernel, std::min({divide_up(items, each), kMostStridingGroups, traits.most_groups}), own, more);
}

void Kernels::launch_tiles(const char* kernel, size_t tiles, const Arguments& own, const Arguments& more,
                           AfterFailure after) const {
    Arguments arguments = with_operands({integer(0)}, own, more);
    bool has_begun = false;
    run_overwriting(has_begun, [&] {
        for (size_t first = 0; first < tiles; first += traits.most_groups) {
            arguments[0] = integer(first);
            program_->launch(stream, kernel, std::min(tiles - first, traits.most_groups), arguments);
            has_begun = after == AfterFailure::kCannotRepeat;
        }
    });
}

bool Kernels::report_count(const par_request& request, size_t& count, Scratch& scratch) const {
    if (!PAR_HAS(par_request, &request, count_on_device) || request.count_on_device == nullptr) {
        count = fetch<uint64_t>(scratch);
        return true;
    }
    run_overwriting(true, [&] {
        device.driver->copy(stream, PAR_ON_DEVICE, request.count_on_device, scratch.data(), sizeof(uint64_t));
    });
    return false;
}

LookBack::LookBack(const Kernels& kernels, size_t tiles, size_t node_bytes)
    : kernels_(kernels),
      tiles_(tiles),
      board_bytes_((1 + tiles * divide_up(node_bytes, sizeof(uint32_t))) * sizeof(uint64_t)),
      takes_two_passes_(tiles > 1 && !kernels.traits.looks_back) {
    if (tiles > INT32_MAX)
        throw Failure(PAR_ERROR_UNSUPPORTED, "it has more tiles than a look-back can number");
}

void LookBack::run(const char* kernel, void* board, const Arguments& own, const void* places) const {
    const auto launch = [&](Pass pass) {
        kernels_.launch_tiles(kernel, tiles_, {integer(pass), address(board)}, own);
    };
    if (takes_two_passes_) {
        launch(Pass::kFirst);
        kernels_.launch("par_sweep", 1, {integer(tiles_), address(board), address(places)});
    }
    launch(needs_zeros() ? Pass::kOnly : Pass::kSecond);
}

void LookBack::run_on_built_board(const char* kernel, void* board, const Arguments& own) const {
    kernels_.launch_tiles(kernel, tiles_, {integer(Pass::kSecond), address(board)}, own);
}

void LookBack::clear_and_run(const char* kernel, void* board, const Arguments& own) const {
    if (needs_zeros()) kernels_.clear(board, board_bytes_);
    run(kernel, board, own);
}

}  // namespace gpu
