#include "request/data_check.h"

namespace libpar {

std::optional<DataCheck> DataCheck::of_indices(const Source& indices, const Operand& indexed) {
    if (!indices) return std::nullopt;
    return DataCheck{Kind::kIndices, indices.array(), indexed.size, indexed.name};
}

std::optional<DataCheck> DataCheck::of_offsets(const Source& offsets, size_t size, bool allows_empty) {
    if (!offsets) return std::nullopt;
    return DataCheck{Kind::kOffsets, offsets.array(), size, "", allows_empty};
}

DataCheck DataCheck::of_order(const Source& a, const Source& b, par_order order) {
    return {.kind = Kind::kOrder,
            .array = a.array(),
            .name = a.name,
            .second = b.array(),
            .second_name = b.name,
            .order = order};
}

Error DataCheck::error(FaultCode code) const {
    const auto position = static_cast<size_t>(code / 2);
    if (code % 2 != 0)
        return {PAR_ERROR_ARGUMENT,
                concat("init is NULL, but segment ", position - 1,
                       " is empty and needs one: only a built-in operator has an identity")};
    if (kind == Kind::kOffsets)
        return {PAR_ERROR_INDEX,
                concat("offsets[", position, "] is below the offset before it, or outside 0 to ", limit)};
    if (kind == Kind::kEdges)
        return {PAR_ERROR_INDEX, concat("edges[", position, "] is below the edge before it, or a NaN")};
    if (kind == Kind::kOrder) {
        const bool is_first = position < array.size;
        return {PAR_ERROR_INDEX,
                concat(is_first ? name : second_name, '[', is_first ? position : position - array.size,
                       "] goes before the key before it, but the call needs keys in ",
                       order == PAR_ASCENDING ? "ascending" : "descending", " order")};
    }
    return {PAR_ERROR_INDEX,
            concat("indices[", position, "] is out of range: ", name, " has ", counted(limit, "element"))};
}

}  // namespace libpar
