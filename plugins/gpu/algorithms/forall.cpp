#include <algorithm>
#include <bit>

#include "gpu/algorithms/algorithm.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

// A row of these for each thread, and the pending totals, fit in 32 KiB of local memory.
constexpr size_t kLargestTotals = 96;
// These keep a GPU busy to the end, and the last of them has few totals to read.
constexpr size_t kMostGroupsWithTotals = 4096;

class Forall final : public Algorithm {
public:
    explicit Forall(const par_request& request) : request_(request), forall_(*request.operands.forall) {
        const std::vector<par_type> members =
            forall_.totals != nullptr ? members_of(*forall_.totals) : std::vector<par_type>{PAR_I32};
        node_bytes_ = tuple_bytes(members);
        if (node_bytes_ > kLargestTotals) decline("its totals and positions have more than 96 bytes");
        Recipe& recipe = add_recipe(std::min(std::bit_floor(kLargestTotals / node_bytes_), kQuad));
        recipe.body("in", *forall_.arrays, members);
        recipe.include(texts::kBody);
        if (forall_.totals == nullptr) {
            recipe.include(texts::kForall);
            return;
        }
        recipe.combine(request.combine, {}, members);
        recipe.sink("out", columns_of(*forall_.totals), members);
        recipe.add_line(
            "typedef par_in par_node;\n#define PAR_JOIN(a, b) par_combine_in(a, b PAR_OPERAND_NAMES)");
        recipe.include(texts::kTree);
        recipe.include(texts::kForallTotals);
    }

    void run(Device& device) override {
        const Kernels kernels(device, request_, recipes()[0]);
        if (forall_.fault != nullptr) kernels.clear(forall_.fault, sizeof *forall_.fault);
        if (forall_.totals != nullptr) return run_with_totals(kernels);
        kernels.launch(
            "par_forall_elements",
            std::min(divide_up(request_.size, kernels.traits.group_size), kernels.traits.most_groups),
            {integer(request_.size), address(forall_.fault)});
    }

private:
    void run_with_totals(const Kernels& kernels) const {
        const size_t tiles = divide_up(request_.size, kernels.traits.group_size * recipes()[0].rows);
        const size_t share =
            std::bit_ceil(divide_up(tiles, std::min(kMostGroupsWithTotals, kernels.traits.most_groups)));
        const size_t groups = divide_up(tiles, share);
        const size_t words = groups > 1 ? 1 + groups * divide_up(node_bytes_, sizeof(uint32_t)) : 0;
        const Scratch board(kernels.device.pool, kernels.queue, words * sizeof(uint32_t));
        if (words != 0) kernels.clear(board.data(), words * sizeof(uint32_t));
        kernels.launch(
            "par_forall_totals", groups,
            {integer(request_.size), integer(share), address(board.data()), address(forall_.fault)});
    }

    const par_request& request_;
    const par_forall_operands& forall_;
    size_t node_bytes_;
};

}  // namespace

std::unique_ptr<Algorithm> make_forall(const par_request& request) {
    return std::make_unique<Forall>(request);
}

}  // namespace gpu
