#include "conformance/tables.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "conformance/halves.h"

namespace conformance {
namespace {

size_t rounded_up(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

Column key_choices(par_type type, size_t count, Random& random) {
    const par_type wide = arithmetic_type(type);
    Column choices = joined(generate(wide, count, Pattern::kEdgeValues, random.next()),
                            generate(wide, count, Pattern::kNormal, random.next()));
    if (is_float(wide))
        choices = joined(choices, converted(Column::of<float>({NAN, -NAN, 0.0F, -0.0F}), wide));
    return converted(choices, type);
}

}  // namespace

Types types_of(const Table& table) {
    Types types(table.size());
    std::ranges::transform(table, types.begin(), &Column::type);
    return types;
}

std::string type_names(const Types& types) {
    std::string text;
    for (const par_type type : types) text += (text.empty() ? "" : ", ") + type_name(type);
    return types.size() == 1 ? text : "(" + text + ")";
}

Positions positions_below(size_t size) {
    Positions positions(size);
    std::iota(positions.begin(), positions.end(), size_t{0});
    return positions;
}

Positions shuffled(Positions positions, Random& random) {
    for (size_t left = positions.size(); left > 1; --left)
        std::swap(positions[left - 1], positions[random.below(left)]);
    return positions;
}

Table converted(const Table& table, const Types& types) {
    Table result;
    for (size_t k = 0; k < table.size(); ++k) result.push_back(converted(table[k], types[k]));
    return result;
}

Table permuted(const Table& table, const Positions& order) {
    Table result;
    for (const Column& column : table) result.push_back(permuted(column, order));
    return result;
}

Table joined(const Table& front, const Table& back) {
    Table result;
    for (size_t k = 0; k < front.size(); ++k) result.push_back(joined(front[k], back[k]));
    return result;
}

Table scattered(Table table, const Table& rows, const Positions& places) {
    for (size_t k = 0; k < table.size(); ++k) {
        for (size_t j = 0; j < places.size(); ++j)
            std::memcpy(table[k].at(places[j]), rows[k].at(j), rows[k].element_size);
    }
    return table;
}

Table generate(const Types& types, size_t size, Pattern pattern, uint64_t seed) {
    Table table;
    for (const par_type type : types)
        table.push_back(converted(generate(arithmetic_type(type), size, pattern, ++seed), type));
    return table;
}

Table tied_keys(const Types& types, size_t size, uint64_t seed) {
    Random random(seed);
    Table table;
    for (const par_type type : types) {
        const bool is_last = table.size() + 1 == types.size();
        const Column choices = key_choices(type, is_last ? 2 + size / 200 : 2, random);
        Positions picks(size);
        for (size_t& pick : picks) pick = random.below(choices.size);
        table.push_back(permuted(choices, picks));
    }
    return table;
}

StructLayout::StructLayout(Types member_types) : types(std::move(member_types)) {
    size_t end = 0;
    size_t alignment = 1;
    for (const par_type member : types) {
        const size_t size = par_type_size(member);
        offsets.push_back(rounded_up(end, size));
        end = offsets.back() + size;
        alignment = std::max(alignment, size);
    }
    type = types.size() == 1 ? types[0] : PAR_RECORD(rounded_up(end, alignment));
}

Column StructLayout::packed(const Table& table) const {
    Column structs(type, table[0].size);
    for (size_t k = 0; k < types.size(); ++k) {
        for (size_t j = 0; j < structs.size; ++j)
            std::memcpy(structs.at(j) + offsets[k], table[k].at(j), table[k].element_size);
    }
    return structs;
}

Table StructLayout::unpacked(const Column& structs) const {
    Table table;
    for (size_t k = 0; k < types.size(); ++k) {
        Column& column = table.emplace_back(types[k], structs.size);
        for (size_t j = 0; j < structs.size; ++j)
            std::memcpy(column.at(j), structs.at(j) + offsets[k], column.element_size);
    }
    return table;
}

KeyOrder::KeyOrder(const Table& keys, par_order order, uint64_t descending) : size_(keys[0].size) {
    for (size_t k = 0; k < keys.size(); ++k) {
        const Column column = widened(keys[k]);
        const long double sign = ((descending >> k & 1) != 0) == (order == PAR_DESCENDING) ? 1 : -1;
        std::vector<long double>& values = columns_.emplace_back(size_);
        with_type(column.type, [&]<class T>(T) {
            for (size_t j = 0; j < size_; ++j) values[j] = sign * static_cast<long double>(column.get<T>(j));
        });
    }
}

bool KeyOrder::goes_before(size_t a, size_t b) const {
    for (const std::vector<long double>& column : columns_) {
        if (std::isnan(column[a]) != std::isnan(column[b])) return std::isnan(column[b]);
        if (std::islessgreater(column[a], column[b])) return column[a] < column[b];
    }
    return false;
}

Positions KeyOrder::sorted(const Positions& offsets) const {
    Positions order = positions_below(size_);
    for (size_t s = 0; s + 1 < offsets.size(); ++s)
        std::stable_sort(order.data() + offsets[s], order.data() + offsets[s + 1], less());
    return order;
}

Positions KeyOrder::run_offsets() const {
    Positions offsets;
    for (size_t j = 0; j < size_; ++j) {
        if (j == 0 || goes_before(j - 1, j) || goes_before(j, j - 1)) offsets.push_back(j);
    }
    offsets.push_back(size_);
    return offsets;
}

}  // namespace conformance
