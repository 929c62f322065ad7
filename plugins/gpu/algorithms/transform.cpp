#include <algorithm>

#include "gpu/algorithms/algorithm.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

// A map may be long, and more rows than this would only make it compile slowly.
constexpr size_t kMostTransformRows = 2;

class Transform final : public Algorithm {
public:
    explicit Transform(const par_request& request) : request_(request) {
        const par_map_operands& map = *request.operands.map;
        const par_array& out = map.out->columns[0];
        if (map.in == nullptr && is_record(out.type)) decline("it has no fill of records");
        Recipe& recipe = add_recipe(
            std::min(rows_for(register_bytes(map.in != nullptr ? *map.in : *map.out)), kMostTransformRows));
        if (map.in != nullptr) {
            recipe.source("in", *map.in);
            recipe.sink("out", columns_of(*map.out), members_of(*map.in));
        } else {
            recipe.define_type("par_in", bits_type(out.type));
            recipe.constant("PAR_CONSTANT", map.constant, {bits_type(out.type)});
            recipe.sink_of_bits("out", out);
        }
        recipe.include(texts::kTransform);
    }

    void run(Device& device) override {
        const Kernels kernels(device, request_, recipes()[0]);
        kernels.launch_tiles("par_transform_tiles", kernels.tiles_in(request_.size),
                             {integer(request_.size)});
    }

private:
    const par_request& request_;
};

}  // namespace

std::unique_ptr<Algorithm> make_transform(const par_request& request) {
    return std::make_unique<Transform>(request);
}

}  // namespace gpu
