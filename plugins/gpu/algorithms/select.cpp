#include <algorithm>

#include "gpu/algorithms/algorithm.h"
#include "gpu/algorithms/marks.h"

namespace gpu {
namespace {

class Select final : public Algorithm {
public:
    explicit Select(const par_request& request) : request_(request), select_(*request.operands.select) {
        const par_operand& marks = select_.test != nullptr ? *select_.test : *select_.keys;
        Recipe& recipe = add_recipe(rows_for(std::max(register_bytes(marks), register_bytes(*select_.in))));
        add_marks(recipe, marks, select_.test != nullptr);
        recipe.move("in", *select_.in, *select_.out);
        recipe.define_type("PAR_COUNT", count_type(request.size));
        for (const char* text : {texts::kCounts, texts::kTree, texts::kLookBack, texts::kSelect})
            recipe.include(text);
    }

    void run(Device& device) override {
        const Kernels kernels(device, request_, recipes()[0]);
        const LookBack look_back(kernels, kernels.tiles_in(request_.size),
                                 size_of(count_type(request_.size)));
        Scratch scratch(device.pool, kernels.queue, sizeof(uint64_t) + look_back.board_bytes());
        char* const board = scratch.data() + sizeof(uint64_t);
        const Arguments own{integer(request_.size), integer(select_.out->size),
                            integer(select_.keeps_rejects), address(scratch.data())};
        look_back.clear_and_run("par_select", board, own);
        // A partition's pass with a look-back has only counted.
        if (select_.keeps_rejects != 0 && look_back.needs_zeros())
            look_back.run_on_built_board("par_select", board, own);
        kernels.report_count(request_, *select_.count, scratch);
    }

private:
    const par_request& request_;
    const par_select_operands& select_;
};

}  // namespace

std::unique_ptr<Algorithm> make_select(const par_request& request) {
    return std::make_unique<Select>(request);
}

}  // namespace gpu
