// The arrays of a request. Each operand is a Source or a Sink, and its role says how the call uses it.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "request/operation.h"

namespace libpar {

// Columns of elements, which point into the caller's memory. An operand that a call lacks has none.
struct Operand {
    Operand() = default;
    Operand(const par_array& column, const char* its_name = "")
        : columns(&column, 1), size(column.size), name(its_name) {}
    Operand(std::span<const par_array> list, size_t its_size, const char* its_name = "")
        : columns(list), size(its_size), name(its_name), is_list(true) {}

    explicit operator bool() const { return is_list || !columns.empty(); }
    // This is for an operand of one column.
    const par_array& array() const { return columns.front(); }

    std::span<const par_array> columns;
    size_t size = 0;        // A column that is only indexed may have another size.
    const char* name = "";  // This is the C parameter's name, for messages.
    bool is_list = false;   // The parameter is a list of arrays, which may be empty.
};

// What a call reads: map(columns), evaluated lazily like a thrust::transform_iterator. Without a map, it
// is the columns as they are. A family's fused_source() says where the engines expect a map.
struct Source : Operand {
    using Operand::Operand;

    par_type type() const {
        if (map.code != nullptr) return map.code->layout.type();
        return map.map_callback != nullptr ? map.map_callback->out_type : array().type;
    }

    // A map with several results gives tuples.
    size_t width() const { return map.code != nullptr ? map.code->layout.width() : columns.size(); }
    par_type column_type(size_t k) const {
        return map.code != nullptr ? map.code->tree.result(k) : columns[k].type;
    }

    Operation map;
    size_t first = 0;  // The host skips this many of the map's results, to give a part of them.
};

// What a call writes.
struct Sink : Operand {
    using Operand::Operand;

    // This is 0 if the call lacks the operand.
    par_type type() const { return columns.empty() ? 0 : array().type; }
};

enum class Role : uint8_t {
    kRead,
    kReadInStep,        // Element j is not read after result j is written, so the call can work in place.
    kWritten,           // Every element is overwritten.
    kWrittenUpToCount,  // Only the elements below the call's count are overwritten.
    kUpdated,           // Any element may be overwritten, and the rest keep their values.
    kPermuted,          // The elements are reordered in place, and no failure may lose one.
};

// One operand in its role. Overlap checks, staging, transfer costs and the log need nothing more.
struct Access {
    Access() = default;
    Access(const Source& source, Role its_role = Role::kRead)
        : operand(&source), map(&source.map), role(its_role) {}
    Access(const Sink& sink, Role its_role = Role::kWritten) : operand(&sink), map(nullptr), role(its_role) {}

    bool writes() const { return role >= Role::kWritten; }
    bool needs_old_values() const { return role != Role::kWritten && role != Role::kWrittenUpToCount; }

    const Operand* operand;
    const Operation* map;  // This is null for a sink.
    Role role;
};

// The operands that a request has, sources first.
class Accesses {
public:
    static constexpr size_t kMostOperands = 6;

    template <class... Each>
    explicit Accesses(const Each&... each) {
        static_assert(sizeof...(Each) <= kMostOperands);
        (add(each), ...);
    }

    const Access* begin() const { return list_.data(); }
    const Access* end() const { return list_.data() + count_; }

    // Calls body(column, access) for each column of each operand.
    template <class Body>
    void for_each_column(const Body& body) const {
        for (const Access& access : *this) {
            for (const par_array& column : access.operand->columns) body(column, access);
        }
    }

    template <class Test>
    bool any_column(const Test& test) const {
        bool found = false;
        for_each_column(
            [&](const par_array& column, const Access& access) { found |= test(column, access); });
        return found;
    }

private:
    void add(const Access& access) {
        if (*access.operand) list_[count_++] = access;
    }

    std::array<Access, kMostOperands> list_;
    size_t count_ = 0;
};

}  // namespace libpar
