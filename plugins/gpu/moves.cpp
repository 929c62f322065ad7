#include "gpu/moves.h"

#include <algorithm>
#include <array>

#include "gpu/arrays.h"

namespace gpu {
namespace {

// Each thread moves this many words, so that its loads saturate memory bandwidth.
constexpr size_t kItemsPerThread = 8;

size_t groups_for(const Driver& driver, size_t items) {
    return std::min(divide_up(items, driver.traits.group_size * kItemsPerThread), driver.traits.most_groups);
}

enum class Indexed : uint8_t { kSource, kTarget };

void launch_move(Driver& driver, Stream stream, const par_array& from, const par_array& indices,
                 const par_array& to, Indexed indexed) {
    const bool scatters = indexed == Indexed::kTarget;
    const size_t size = scatters ? from.size : to.size;
    // The kernel reads indices as unsigned, so the limit is capped to keep negative ones out of range.
    const size_t limit =
        std::min(scatters ? to.size : from.size, indices.type == PAR_I32 ? size_t{1} << 31 : SIZE_MAX);
    const size_t word = std::min(word_bytes(from), word_bytes(to));
    const size_t words = size_of(to.type) / word;
    driver.move_kernels().launch(
        stream, "par_move", groups_for(driver, size * words),
        std::array{integer(size), address(to.data), integer(to.stride), address(from.data),
                   integer(from.stride), integer(words), integer(word), address(indices.data),
                   integer(indices.stride), integer(size_of(indices.type)), integer(limit),
                   integer(scatters)});
}

}  // namespace

void copy_elements(Driver& driver, Stream stream, const par_array& from, const par_array& to) {
    if (is_packed(from) && is_packed(to))
        return driver.copy(stream, PAR_ON_DEVICE, to.data, from.data, bytes_in(to));
    gather(driver, stream, from, par_array{}, to);
}

void gather(Driver& driver, Stream stream, const par_array& from, const par_array& indices,
            const par_array& to) {
    launch_move(driver, stream, from, indices, to, Indexed::kSource);
}

void scatter(Driver& driver, Stream stream, const par_array& from, const par_array& indices,
             const par_array& to) {
    launch_move(driver, stream, from, indices, to, Indexed::kTarget);
}

void fill_iota(Driver& driver, Stream stream, const par_array& indices) {
    driver.move_kernels().launch(
        stream, "par_count_up", groups_for(driver, indices.size),
        std::array{integer(indices.size), address(indices.data), integer(indices.stride)});
}

}  // namespace gpu
