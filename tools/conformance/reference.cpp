#include "conformance/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "conformance/halves.h"

namespace conformance {
namespace {

template <class To, class From>
To convert(From value) {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        using Limits = std::numeric_limits<To>;
        if (std::isnan(value)) return 0;
        if (value >= std::ldexp(1.0, Limits::digits)) return Limits::max();
        if (value <= static_cast<From>(Limits::min())) return Limits::min();
    }
    return static_cast<To>(+value);
}

template <class T>
T apply_builtin(int32_t which, T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        if (which == PAR_OP_SUM) return a + b;
        if (which == PAR_OP_PRODUCT) return a * b;
        if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<T>::quiet_NaN();
        const bool a_is_lower = a == b ? std::signbit(a) : a < b;
        return a_is_lower == (which == PAR_OP_MIN) ? a : b;
    } else {
        const auto x = static_cast<uint64_t>(+a);
        const auto y = static_cast<uint64_t>(+b);
        switch (which) {
            case PAR_OP_SUM: return static_cast<T>(x + y);
            case PAR_OP_PRODUCT: return static_cast<T>(x * y);
            case PAR_OP_MIN: return std::min(a, b);
            case PAR_OP_MAX: return std::max(a, b);
            case PAR_OP_BIT_AND: return static_cast<T>(x & y);
            case PAR_OP_BIT_OR: return static_cast<T>(x | y);
            default: return static_cast<T>(x ^ y);
        }
    }
}

}  // namespace

Column converted(const Column& column, par_type type) {
    if (column.type == type) return column;
    if (is_half(column.type) || column.type == PAR_BOOL) return converted(widened(column), type);
    if (is_half(type)) return rounded_to_halves(converted(column, PAR_F32), type);
    if (type == PAR_BOOL) return truth_values(converted(column, PAR_F64));
    Column result(type, column.size);
    with_type(column.type, [&]<class From>(From) {
        with_type(type, [&]<class To>(To) {
            for (size_t j = 0; j < column.size; ++j) result.set(j, convert<To>(column.get<From>(j)));
        });
    });
    return result;
}

std::vector<size_t> stable_order(const Column& keys, par_order order) {
    // Widening keeps the order, and leaves three sorts to compile.
    const bool is_unsigned = with_type(keys.type, []<class T>(T) { return std::is_unsigned_v<T>; });
    const auto sort_as = [&]<class T>(T) {
        const Column wide = converted(keys, type_of<T>());
        std::vector<std::pair<T, size_t>> pairs(keys.size);
        for (size_t j = 0; j < keys.size; ++j) pairs[j] = {wide.get<T>(j), j};
        std::stable_sort(pairs.begin(), pairs.end(), [&](const auto& a, const auto& b) {
            if (std::isnan(a.first) || std::isnan(b.first)) return !std::isnan(a.first);
            return order == PAR_ASCENDING ? a.first < b.first : b.first < a.first;
        });
        std::vector<size_t> positions(keys.size);
        for (size_t j = 0; j < keys.size; ++j) positions[j] = pairs[j].second;
        return positions;
    };
    if (is_float(keys.type)) return sort_as(double{});
    return is_unsigned ? sort_as(uint64_t{}) : sort_as(int64_t{});
}

Column permuted(const Column& column, const std::vector<size_t>& order) {
    Column result(column.type, order.size());
    for (size_t j = 0; j < order.size(); ++j)
        std::memcpy(result.at(j), column.at(order[j]), column.element_size);
    return result;
}

Column sorted(const Column& keys, par_order order) { return permuted(keys, stable_order(keys, order)); }

std::vector<std::string> sorted_rows(const std::vector<Column>& columns) {
    std::vector<std::string> rows(columns.empty() ? 0 : columns[0].size);
    for (const Column& column : columns) {
        for (size_t j = 0; j < rows.size(); ++j)
            rows[j].append(reinterpret_cast<const char*>(column.at(j)), column.element_size);
    }
    std::ranges::sort(rows);
    return rows;
}

std::vector<size_t> run_offsets(const Column& keys) {
    std::vector<size_t> offsets;
    with_type(keys.type, [&]<class T>(T) {
        const auto equal = [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); };
        for (size_t j = 0; j < keys.size; ++j) {
            if (j == 0 || !equal(keys.get<T>(j - 1), keys.get<T>(j))) offsets.push_back(j);
        }
    });
    offsets.push_back(keys.size);
    return offsets;
}

Column first_of_each_run(const Column& keys) {
    std::vector<size_t> starts = run_offsets(keys);
    starts.pop_back();
    return permuted(keys, starts);
}

Fold builtin_fold(int32_t which, par_type type) {
    return with_type(
        type, [=]<class T>(T) { return fold_of<T>([=](T a, T b) { return apply_builtin(which, a, b); }); });
}

Column builtin_identity(int32_t which, par_type type) {
    const double infinity = std::numeric_limits<double>::infinity();
    switch (which) {
        case PAR_OP_PRODUCT: return converted(Column::of<int32_t>({1}), type);
        case PAR_OP_MIN: return converted(Column::of<double>({infinity}), type);
        case PAR_OP_MAX: return converted(Column::of<double>({-infinity}), type);
        case PAR_OP_BIT_AND: return converted(Column::of<int32_t>({-1}), type);
        default: return {type, 1};
    }
}

Column running_totals(const Column& init, const Column& elements, const Fold& fold) {
    Column totals(elements.type, init.size + elements.size);
    std::ranges::copy(elements.bytes, std::ranges::copy(init.bytes, totals.bytes.begin()).out);
    for (size_t j = 1; j < totals.size; ++j) {
        std::memcpy(totals.at(j), totals.at(j - 1), totals.element_size);
        fold(totals.at(j), elements.at(j - init.size));
    }
    return totals;
}

Column slice(const Column& column, size_t first, size_t count) {
    Column result(column.type, count);
    std::copy(column.at(first), column.at(first + count), result.bytes.begin());
    return result;
}

Column joined(Column front, const Column& back) {
    front.bytes.insert(front.bytes.end(), back.bytes.begin(), back.bytes.end());
    front.size += back.size;
    return front;
}

void overwrite(Column& column, size_t first, const Column& part) {
    std::ranges::copy(part.bytes, column.at(first));
}

}  // namespace conformance
