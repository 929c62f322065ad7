#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "conformance/column.h"

namespace conformance {

enum class Layout : uint8_t {
    kPacked,
    kOffset,  // packed, but off every alignment beyond the type's own
    kStrided,
    kBackwards,
};

inline constexpr std::array kLayouts{Layout::kPacked, Layout::kOffset, Layout::kStrided, Layout::kBackwards};

std::string name_of(Layout layout);

// Whether an element of a result will do.
using Match = std::function<bool(par_type type, const std::byte* actual, const std::byte* expected)>;

// Equal bits, except that any NaN matches any other.
bool same_number(par_type type, const std::byte* actual, const std::byte* expected);

struct Argument {
    std::string name;
    Layout layout;
    Column before;
    std::optional<Column> after{};  // none if it must not change; of another type if that is written in place
    Match match{};                  // if the bits need not be the same
};

// An argument that is only written.
Argument output(std::string name, Layout layout, Column expected, Match match = {});

// One call, with its data and the result that is promised.
struct Trial {
    std::vector<Argument> arguments;
    // It may throw to say what went wrong.
    std::function<par_status(par_context* context, const std::vector<par_array>& arrays)> call;
    bool uses_callback = false;
    bool is_copy = false;
    bool is_deterministic = false;
};

using Operator = std::shared_ptr<const par_op>;

// These throw if libpar refuses.
Operator parse(const std::string& text, const std::vector<Column>& bound_values = {});
Operator builtin(int32_t which);
Operator own(par_status status, par_op* const& op);

}  // namespace conformance
