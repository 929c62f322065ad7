// Binary search and merge.
#include "gpu/algorithms/algorithm.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

class Search final : public Algorithm {
public:
    explicit Search(const par_request& request) : request_(request), search_(*request.operands.search) {
        Recipe& recipe = add_recipe(1);
        recipe.keys(search_.sorted->columns[0], request.order);
        recipe.source_of_bits("needles", search_.needles->columns[0]);
        recipe.include(texts::kSearch);
    }

    void run(Device& device) override {
        const Kernels kernels(device, request_, recipes()[0]);
        const par_array& out = search_.out->columns[0];
        kernels.launch_tiles(
            "par_search", kernels.tiles_in(request_.size),
            {integer(request_.size), integer(search_.sorted->size), integer(search_.bound == PAR_UPPER_BOUND),
             address(out.data), integer(out.stride), integer(size_of(out.type))});
    }

private:
    const par_request& request_;
    const par_search_operands& search_;
};

class Merge final : public Algorithm {
public:
    explicit Merge(const par_request& request) : request_(request), merge_(*request.operands.merge) {
        Recipe& recipe = add_recipe(rows_for(register_bytes(*merge_.a_keys)));
        recipe.keys(merge_.a_keys->columns[0], request.order);
        recipe.source_of_bits("b", merge_.b_keys->columns[0]);
        recipe.sink_of_bits("out", merge_.keys_out->columns[0]);
        recipe.define("PAR_HAS_VALUES", merge_.values_out != nullptr ? 1 : 0);
        if (merge_.values_out != nullptr) {
            recipe.move("a_values", *merge_.a_values, *merge_.values_out);
            recipe.move("b_values", *merge_.b_values, *merge_.values_out);
        }
        recipe.include(texts::kMerge);
    }

    void run(Device& device) override {
        const Kernels kernels(device, request_, recipes()[0]);
        const size_t tiles = kernels.tiles_in(request_.size);
        Scratch scratch(device.pool, kernels.stream, (tiles + 2) * sizeof(int64_t));
        char* const is_bad = scratch.data();
        const Arguments shared{integer(merge_.a_keys->size), integer(merge_.b_keys->size),
                               address(is_bad + sizeof(int64_t)), address(is_bad)};
        kernels.launch_striding("par_split_merge", tiles + 1, kernels.traits.group_size, {integer(tiles)},
                                shared);
        kernels.launch_tiles("par_merge_tiles", tiles, shared);
        kernels.report_bad_data(request_, scratch);
    }

private:
    const par_request& request_;
    const par_merge_operands& merge_;
};

}  // namespace

std::unique_ptr<Algorithm> make_search(const par_request& request) {
    return std::make_unique<Search>(request);
}
std::unique_ptr<Algorithm> make_merge(const par_request& request) { return std::make_unique<Merge>(request); }

}  // namespace gpu
