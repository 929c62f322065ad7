// Binary search, merge and set operations.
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

void add_merge_path(Recipe& recipe, const par_request& request) {
    const par_merge_operands& merge = *request.operands.merge;
    recipe.keys(merge.a_keys->columns[0], request.order);
    recipe.source_of_bits("b", merge.b_keys->columns[0]);
    recipe.sink_of_bits("out", merge.keys_out->columns[0]);
    recipe.include(texts::kMergePath);
}

class Merge final : public Algorithm {
public:
    explicit Merge(const par_request& request) : request_(request), merge_(*request.operands.merge) {
        Recipe& recipe = add_recipe(rows_for(register_bytes(*merge_.a_keys)));
        add_merge_path(recipe, request);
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
        Scratch scratch(device.pool, kernels.queue, (tiles + 2) * sizeof(int64_t));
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

class SetOperation final : public Algorithm {
public:
    explicit SetOperation(const par_request& request) : request_(request), sets_(*request.operands.merge) {
        // The ranks, their origins and the tree share 32 KiB of local memory.
        Recipe& recipe = add_recipe(2);
        add_merge_path(recipe, request);
        recipe.define_type("PAR_COUNT", count_type(request.size));
        for (const char* text : {texts::kCounts, texts::kTree, texts::kLookBack, texts::kSets})
            recipe.include(text);
    }

    void run(Device& device) override {
        const Kernels kernels(device, request_, recipes()[0]);
        const size_t tiles = kernels.tiles_in(request_.size);
        const LookBack look_back(kernels, tiles, size_of(count_type(request_.size)));
        const size_t zeroed_bytes = sizeof(Verdicts) + look_back.board_bytes();
        Scratch scratch(device.pool, kernels.queue, zeroed_bytes + (3 * tiles + 1) * sizeof(int64_t));
        char* const splits = scratch.data() + zeroed_bytes;
        const Arguments shared{integer(sets_.a_keys->size), integer(sets_.b_keys->size), address(splits),
                               address(splits + (tiles + 1) * sizeof(int64_t))};
        kernels.launch_striding(
            "par_split_sets", tiles + 1, kernels.traits.group_size,
            {integer(tiles), address(scratch.data()), integer(zeroed_bytes / sizeof(uint64_t))}, shared);
        Arguments own{integer(sets_.keeps), integer(sets_.keys_out->size), address(scratch.data())};
        own.insert(own.end(), shared.begin(), shared.end());
        look_back.run("par_merge_sets", scratch.data() + sizeof(Verdicts), own);
        if (request_.has_bad_data == nullptr)
            return void(kernels.report_count(request_, *sets_.count, scratch));
        const auto verdicts = kernels.fetch<Verdicts>(scratch);
        *sets_.count = verdicts.count;
        *request_.has_bad_data = verdicts.has_bad_data != 0 ? 1 : 0;
    }

private:
    struct Verdicts {
        uint64_t count;
        uint64_t has_bad_data;
    };

    const par_request& request_;
    const par_merge_operands& sets_;
};

}  // namespace

std::unique_ptr<Algorithm> make_search(const par_request& request) {
    return std::make_unique<Search>(request);
}

std::unique_ptr<Algorithm> make_merge(const par_request& request) {
    const par_merge_operands* merge = request.operands.merge;
    if (PAR_HAS(par_merge_operands, merge, count) && merge->count != nullptr)
        return std::make_unique<SetOperation>(request);
    return std::make_unique<Merge>(request);
}

}  // namespace gpu
