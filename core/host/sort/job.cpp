#include "host/sort/job.h"

namespace libpar::host {

void SortJob::refetch_keys(const Team& team, Span range) const {
    team.for_each_piece(range.count, kSortElementsPerThread, [&](Span part, uint32_t /*worker*/) {
        const size_t first = range.first + part.first;
        const std::byte* positions = values.at(SortBuffer::kOutput, first);
        std::memcpy(values.at(SortBuffer::kScratch, first), positions, part.count * values.element_size);
        with_element_size(keys.element_size, [&, from = keys.at(SortBuffer::kInput, 0),
                                              to = keys.at(SortBuffer::kScratch, first)](auto key_size) {
            const bool are_narrow = values.element_size == sizeof(uint32_t);
            for (size_t j = 0; j < part.count; ++j) {
                const size_t position = are_narrow ? load<uint32_t>(positions + j * sizeof(uint32_t))
                                                   : load<uint64_t>(positions + j * sizeof(uint64_t));
                std::memcpy(to + j * key_size, from + position * key_size, key_size);
            }
        });
    });
}

void SortJob::move_to_output(SortBuffer buffer, Span range) const {
    if (makes_values(buffer)) {
        return write_positions(values.at(SortBuffer::kOutput, range.first), range.count,
                               [&](size_t j) { return range.first + j; });
    }
    if (buffer != SortBuffer::kScratch) return;
    const auto move = [&](const Column& column) {
        std::memcpy(column.at(SortBuffer::kOutput, range.first), column.at(buffer, range.first),
                    range.count * column.element_size);
    };
    if (!is_argsort) move(keys);
    if (has_values()) move(values);
}

void SortJob::move_to_output(const Team& team, SortBuffer buffer, Span range) const {
    if (buffer != SortBuffer::kScratch && !makes_values(buffer)) return;
    team.for_each_piece(range.count, kSortElementsPerThread, [&](Span part, uint32_t /*worker*/) {
        move_to_output(buffer, {range.first + part.first, part.count});
    });
}

}  // namespace libpar::host
