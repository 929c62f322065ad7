#pragma once

#include <string_view>
#include <variant>

#include "request/families.h"

namespace libpar {

// A request's count is this if the real one has gone to its `device_count`.
inline constexpr size_t kCountIsOnDevice = SIZE_MAX;

// One call whose arguments have been checked. Routing and staging need no more than this interface.
struct Request {
    std::variant<Map, Fold, Sort, Select, Scatter, Group, Search, Merge, Forall, ComparisonSort, ParallelFor>
        family;
    std::string_view call{};  // This is the C function's name.
    // If the caller's count is on a device, this is that u64. A plugin may then write it there and not wait.
    const par_array* device_count = nullptr;
    bool is_never_queued = false;   // Other work depends on its success, even in an asynchronous context.
    bool is_awaited_later = false;  // It is a step of a blocking call, which waits for the device at its end.

    template <class Visitor>
    auto visit(const Visitor& visitor) const {
        return std::visit(visitor, family);
    }

    size_t size() const {
        return visit([](const auto& own) { return own.size(); });
    }
    Accesses accesses() const {
        return visit([](const auto& own) { return own.accesses(); });
    }
    bool has_callback() const {
        return visit([](const auto& own) { return own.has_callback(); });
    }
    bool has_views() const {
        return visit([](const auto& own) { return own.has_views(); });
    }
    bool has_room() const {
        return visit([](const auto& own) { return own.has_room(); });
    }
    std::optional<DataCheck> data_check() const {
        return visit([](const auto& own) { return own.data_check(); });
    }

    // Where a compacting call puts its number of results, or null.
    size_t* count() const;
    bool is_set_operation() const { return std::holds_alternative<Merge>(family) && count() != nullptr; }
    // The request as a plain copy from one array to another, or null if it is more than that.
    const Map* as_copy() const;
    // Whether it has no elements, or none for its indices to point at.
    bool is_empty() const;
    // Whether it has nothing to write or check. An empty reduce or histogram does write its output.
    bool has_no_effect() const;
    // Whether a plugin may be given it. That would ignore an unknown operand.
    bool suits_plugins() const;
    // Whether no plugin can run it whole, although it can be composed.
    bool needs_composing() const;
    // Whether it has a built-in sum or product of floats.
    bool rounds() const {
        return visit([](const auto& own) { return own.rounds(); });
    }
    // Whether it changes an operand in place, which a call that fails must leave as it was.
    bool updates_an_operand() const;
    // The PAR_CAN_* bits of its family, its element types and its operations.
    uint64_t needs() const;

    // The same request, with these in place of the indices or offsets that steer its updates.
    Request with_checked_data(const par_array& data) const;
    // Points the operands at other arrays, one for each column in the order of accesses().
    void use_columns(std::span<const par_array> arrays);
};

}  // namespace libpar
