#include "gpu/moves.h"

#include <algorithm>
#include <array>

#include "gpu/arrays.h"
#include "gpu/kernel_source.h"

namespace gpu {
namespace {

size_t groups_for(const Driver& driver, size_t items) {
    return std::min(divide_up(items, driver.traits.group_size * kItemsPerThread), driver.traits.most_groups);
}

}  // namespace

void move_elements(Driver& driver, Stream stream, const par_array& from, const par_array& to) {
    if (is_packed(from) && is_packed(to))
        return driver.copy(stream, PAR_ON_DEVICE, to.data, from.data, bytes_in(to));
    gather(driver, stream, from, par_array{}, to);
}

void gather(Driver& driver, Stream stream, const par_array& from, const par_array& indices,
            const par_array& to) {
    const size_t word = std::min(word_bytes(from), word_bytes(to));
    const size_t words = size_of(to.type) / word;
    driver.movers().launch(stream, "par_move", groups_for(driver, to.size * words),
                           std::array{integer(to.size), address(to.data), integer(to.stride),
                                      address(from.data), integer(from.stride), integer(words), integer(word),
                                      address(indices.data), integer(indices.stride)});
}

void count_up(Driver& driver, Stream stream, const par_array& indices) {
    driver.movers().launch(stream, "par_count_up", groups_for(driver, indices.size),
                           std::array{integer(indices.size), address(indices.data), integer(indices.stride)});
}

}  // namespace gpu
