#include "gpu/lsd_sort.h"

#include <array>
#include <utility>

#include "gpu/arrays.h"
#include "gpu/scratch_pool.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

constexpr size_t kRows = 2;
constexpr size_t kDigits = 256;
// Each work-group handles a run of tiles. This many fill a GPU, yet one work-group can scan their counts.
constexpr size_t kMostRuns = 512;

struct Plan {
    Plan(const Driver& driver, const PackedSort& job, void* scratch) : layout(scratch) {
        const size_t tile = driver.traits.group_size * kRows * kQuad;
        run_size = divide_up(job.keys.size, tile * kMostRuns) * tile;
        runs = divide_up(job.keys.size, run_size);
        spare_keys = layout.place(bytes_in(job.keys));
        spare_values = layout.place(bytes_in(job.values));
        counts = layout.place(runs * kDigits * sizeof(int64_t));
    }

    Layout layout;
    size_t run_size;
    size_t runs;
    void* spare_keys;
    void* spare_values;
    void* counts;
};

}  // namespace

Recipe lsd_sort_recipe(par_type keys) {
    Recipe recipe(kRows);
    recipe.define_type("par_keys", bits_type(keys));
    recipe.include(texts::kRank);
    recipe.include(texts::kRadixSort);
    return recipe;
}

size_t lsd_sort_scratch_bytes(const Driver& driver, const PackedSort& job) {
    return Plan(driver, job, nullptr).layout.bytes();
}

// Each pass scatters in a single launch, so whichever launch fails, the caller's arrays hold every element.
void lsd_sort(Driver& driver, const Program& program, Stream stream, const PackedSort& job, void* scratch) {
    const Plan plan(driver, job, scratch);
    std::array keys{job.keys.data, plan.spare_keys};
    std::array values{job.values.data, plan.spare_values};
    for (size_t shift = 0; shift < 8 * size_of(job.keys.type); shift += 8) {
        std::vector arguments{integer(job.keys.size),
                              integer(plan.run_size),
                              integer(infinity_of(job.keys.type)),
                              integer(flip_for(job.keys.type, job.order)),
                              integer(shift),
                              address(keys[0]),
                              address(plan.counts)};
        program.launch(stream, "par_count_digits", plan.runs, arguments);
        program.launch(stream, "par_place_digits", 1, std::array{integer(plan.runs), address(plan.counts)});
        arguments.insert(arguments.end(), {address(keys[1]), address(values[0]), address(values[1]),
                                           integer(job.values.stride)});
        program.launch(stream, "par_scatter_digits", plan.runs, arguments);
        std::swap(keys[0], keys[1]);
        std::swap(values[0], values[1]);
    }
    if (keys[0] == job.keys.data) return;
    driver.copy(stream, PAR_ON_DEVICE, job.keys.data, keys[0], bytes_in(job.keys));
    if (job.values.type != 0)
        run_with_retries(
            [&] { driver.copy(stream, PAR_ON_DEVICE, job.values.data, values[0], bytes_in(job.values)); });
}

}  // namespace gpu
