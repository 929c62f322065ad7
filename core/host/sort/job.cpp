#include "host/sort/job.h"

namespace libpar::host {

void SortJob::refetch_keys(const Team& team, Span range) const {
    team.for_each_piece(range.count, kSortElementsPerThread, [&](Span part, uint32_t /*worker*/) {
        const size_t first = range.first + part.first;
        const std::byte* positions = values.at(Side::kHome, first);
        std::memcpy(values.at(Side::kSpare, first), positions, part.count * values.element_size);
        with_element_size(keys.element_size, [&, from = keys.at(Side::kInput, 0),
                                              to = keys.at(Side::kSpare, first)](auto key_size) {
            const bool are_narrow = values.element_size == sizeof(uint32_t);
            for (size_t j = 0; j < part.count; ++j) {
                const size_t position = are_narrow ? load<uint32_t>(positions + j * sizeof(uint32_t))
                                                   : load<uint64_t>(positions + j * sizeof(uint64_t));
                std::memcpy(to + j * key_size, from + position * key_size, key_size);
            }
        });
    });
}

void SortJob::move_home(Side side, Span range) const {
    if (makes_values(side)) {
        return write_positions(values.at(Side::kHome, range.first), range.count,
                               [&](size_t j) { return range.first + j; });
    }
    if (side != Side::kSpare) return;
    const auto move = [&](const Column& column) {
        std::memcpy(column.at(Side::kHome, range.first), column.at(side, range.first),
                    range.count * column.element_size);
    };
    if (!is_argsort) move(keys);
    if (has_values()) move(values);
}

void SortJob::move_home(const Team& team, Side side, Span range) const {
    if (side != Side::kSpare && !makes_values(side)) return;
    team.for_each_piece(range.count, kSortElementsPerThread, [&](Span part, uint32_t /*worker*/) {
        move_home(side, {range.first + part.first, part.count});
    });
}

}  // namespace libpar::host
