#include "request/request.h"

namespace libpar {

size_t* Request::count() const {
    if (const auto* select = std::get_if<Select>(&family)) return select->count;
    if (const auto* merge = std::get_if<Merge>(&family)) return merge->count;
    const auto* fold = std::get_if<Fold>(&family);
    return fold != nullptr ? fold->count : nullptr;
}

const Map* Request::as_copy() const {
    const auto* map = std::get_if<Map>(&family);
    return map != nullptr && map->is_copy() ? map : nullptr;
}

bool Request::is_empty() const {
    const std::optional<DataCheck> check = data_check();
    return size() == 0 || (check && check->limit == 0);
}

bool Request::has_no_effect() const {
    if (size() != 0) return false;
    if (const std::optional<DataCheck> check = data_check(); check && check->array.size != 0) return false;
    return std::ranges::none_of(accesses(), [](const Access& access) {
        return access.role == Role::kWritten && access.operand->size != 0;
    });
}

bool Request::suits_plugins() const {
    return visit([](const auto& own) {
        return !own.has_callback() && own.is_described() &&
               std::ranges::all_of(own.accesses(), [&](const Access& access) {
                   return own.has_views() || access.writes() || access.map->is_absent() ||
                          access.operand == own.fused_source();
               });
    });
}

uint64_t Request::needs() const {
    uint64_t needs =
        visit([](const auto& own) { return own.kCapability | (own.has_views() ? PAR_CAN_VIEWS : 0); });
    for (const Access& access : accesses()) {
        if (access.map != nullptr) needs |= access.map->needs();
        for (const par_array& column : access.operand->columns) needs |= capability_of(column.type);
    }
    if (const auto* fold = std::get_if<Fold>(&family)) needs |= fold->combine.needs();
    if (const auto* forall = std::get_if<Forall>(&family)) needs |= forall->combine.needs();
    if (is_set_operation()) needs |= PAR_CAN_SETS;
    const auto* scatter = std::get_if<Scatter>(&family);
    if (scatter != nullptr && scatter->indices && !scatter->is_unique) needs |= PAR_CAN_REPEATED_INDICES;
    // Even bins have f64 bounds, whatever the elements' type.
    return scatter != nullptr && !scatter->indices && !scatter->edges ? needs | PAR_CAN_F64 : needs;
}

bool Request::needs_composing() const {
    const auto* fold = std::get_if<Fold>(&family);
    return fold != nullptr && fold->converts_results;
}

bool Request::updates_an_operand() const {
    return std::ranges::any_of(
        accesses(), [](const Access& access) { return access.writes() && access.needs_old_values(); });
}

Request Request::with_checked_data(const par_array& data) const {
    Request changed = *this;
    if (auto* scatter = std::get_if<Scatter>(&changed.family)) scatter->indices = data;
    if (auto* fold = std::get_if<Fold>(&changed.family)) fold->offsets = data;
    if (auto* sort = std::get_if<Sort>(&changed.family)) sort->offsets = data;
    return changed;
}

void Request::use_columns(std::span<const par_array> arrays) {
    for (const Access& access : accesses()) {
        std::span<const par_array>& columns = const_cast<Operand*>(access.operand)->columns;
        columns = arrays.first(columns.size());
        arrays = arrays.subspan(columns.size());
    }
}

}  // namespace libpar
