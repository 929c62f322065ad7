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

Error DataCheck::error(FaultCode code) const {
    const FaultCode position = code / 2;
    if (code % 2 != 0)
        return {PAR_ERROR_ARGUMENT,
                concat("init is NULL, but segment ", position - 1,
                       " is empty and needs one: only a built-in operator has an identity")};
    if (kind == Kind::kOffsets)
        return {PAR_ERROR_INDEX,
                concat("offsets[", position, "] is below the offset before it, or outside 0 to ", limit)};
    if (kind == Kind::kEdges)
        return {PAR_ERROR_INDEX, concat("edges[", position, "] is below the edge before it, or a NaN")};
    return {PAR_ERROR_INDEX, concat("indices[", position, "] is out of range: ", indexed_name, " has ",
                                    counted(limit, "element"))};
}

}  // namespace libpar
