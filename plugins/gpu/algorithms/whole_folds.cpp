// Reduces and scans of a whole input, and its extremes.
#include <algorithm>
#include <bit>

#include "gpu/algorithms/algorithm.h"
#include "gpu/algorithms/folds.h"
#include "gpu/builtins.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

// A tile of segments has two of these for each thread, in 32 KiB of local memory.
constexpr size_t kLargestAccumulator = 48;
// These keep a GPU busy to the end, and one work-group reduces their totals in a few tiles.
constexpr size_t kMostReducingGroups = 8192;

void reduce(const Kernels& kernels, size_t size, size_t node_bytes) {
    const auto share_for = [&](size_t count, size_t groups) {
        return std::bit_ceil(divide_up(kernels.tiles_in(count), groups));
    };
    const size_t share = share_for(size, std::min(kMostReducingGroups, kernels.traits.most_groups));
    const size_t groups = divide_up(kernels.tiles_in(size), share);
    const Scratch totals(kernels.device.pool, kernels.queue, groups > 1 ? groups * node_bytes : 0);
    kernels.launch("par_reduce_tiles", groups,
                   {integer(size), integer(share), address(nullptr), address(totals.data())});
    if (groups > 1) {
        kernels.launch(
            "par_reduce_tiles", 1,
            {integer(groups), integer(share_for(groups, 1)), address(totals.data()), address(nullptr)});
    }
}

class WholeFold final : public Algorithm {
public:
    explicit WholeFold(const par_request& request)
        : request_(request),
          node_bytes_(accumulator_bytes(*request.operands.fold)),
          identity_(identity_of(request)) {
        const par_fold_operands& fold = *request.operands.fold;
        Recipe& recipe = add_recipe(rows_for(std::max(register_bytes(*fold.in), node_bytes_)));
        add_fold_operands(recipe, request, identity_);
        recipe.include(texts::kFold);
        recipe.include(texts::kTree);
        if (!is_scan(fold)) {
            recipe.include(texts::kReduce);
            return;
        }
        if (rounds(request)) recipe.constant("PAR_IDENTITY", &identity_, members_of(*fold.in));
        recipe.define("PAR_ROUNDS", rounds(request) ? 1 : 0);
        recipe.include(texts::kLookBack);
        recipe.include(texts::kScan);
    }

    void run(Device& device) override {
        run_whole_fold({device, request_, recipes()[0]}, request_, node_bytes_);
    }

private:
    const par_request& request_;
    size_t node_bytes_;
    uint64_t identity_;
};

class Extremes final : public Algorithm {
public:
    explicit Extremes(const par_request& request) : request_(request) {
        const par_fold_operands& fold = *request.operands.fold;
        const bool finds_both = fold.results == PAR_FOLD_MIN_AND_MAX;
        Recipe& recipe = add_recipe(rows_for(register_bytes(*fold.in)));
        recipe.keys(fold.in->columns[0],
                    finds_both || request.combine->builtin == PAR_OP_MIN ? PAR_ASCENDING : PAR_DESCENDING);
        recipe.sink_of_bits("out", fold.out->columns[0]);
        recipe.define("PAR_FINDS_BOTH", finds_both ? 1 : 0);
        for (const char* text : {texts::kExtremes, texts::kTree, texts::kReduce}) recipe.include(text);
    }

    void run(Device& device) override {
        reduce({device, request_, recipes()[0]}, request_.size, 2 * sizeof(uint64_t));
    }

private:
    const par_request& request_;
};

}  // namespace

size_t accumulator_bytes(const par_fold_operands& fold) {
    const size_t bytes = tuple_bytes(members_of(*fold.in));
    if (bytes > kLargestAccumulator) decline("its tuples are too large for a tile");
    return bytes;
}

uint64_t identity_of(const par_request& request) {
    const bool is_builtin = request.combine != nullptr && request.combine->kind == PAR_OPERATION_BUILTIN;
    return is_builtin ? identity(request.combine->builtin, request.outputs[0].type) : 0;
}

void add_fold_operands(Recipe& recipe, const par_request& request, const uint64_t& identity_bits) {
    const par_fold_operands& fold = *request.operands.fold;
    const std::vector<par_type> members = members_of(*fold.in);
    recipe.source("in", *fold.in);
    recipe.combine(request.combine, {fold.builtins, fold.builtins != nullptr ? members.size() : 0}, members);
    recipe.sink("out", columns_of(*fold.out), members);
    recipe.parameter("has_init", request.init != nullptr ? 1 : 0);
    recipe.constant("PAR_INIT", request.init != nullptr || members.size() > 1 ? request.init : &identity_bits,
                    members);
}

void run_whole_fold(const Kernels& kernels, const par_request& request, size_t node_bytes) {
    const par_fold_operands& fold = *request.operands.fold;
    if (!is_scan(fold)) return reduce(kernels, request.size, node_bytes);
    const LookBack look_back(kernels, kernels.tiles_in(request.size), node_bytes);
    const Scratch board(kernels.device.pool, kernels.queue,
                        request.size > kernels.tile ? look_back.board_bytes() : 0);
    look_back.clear_and_run("par_scan_tiles", board.data(),
                            {integer(request.size), integer(fold.results == PAR_FOLD_INCLUSIVE)});
}

std::unique_ptr<Algorithm> make_whole_fold(const par_request& request) {
    return std::make_unique<WholeFold>(request);
}
std::unique_ptr<Algorithm> make_extremes(const par_request& request) {
    return std::make_unique<Extremes>(request);
}

}  // namespace gpu
