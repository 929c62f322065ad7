#include "host/sort/job.h"

namespace libpar::host {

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
