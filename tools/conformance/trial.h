#pragma once

#include <functional>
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
    bool is_only_written = false;
};

inline Argument packed_input(std::string name, Column elements) {
    return {std::move(name), Layout::kPacked, std::move(elements)};
}

// An argument that is only written.
Argument output(std::string name, Layout layout, Column expected, Match match = {});

// A packed output of `size` elements, of which the call writes the first and leaves the rest.
Argument roomy_output(std::string name, const Column& expected, size_t size, Match match = {});

// Where a trial's arguments lie during its call, in their order.
using Arrays = std::vector<par_array>;

// One call, with its data and the result that is promised.
struct Trial {
    std::vector<Argument> arguments;
    // It may throw to say what went wrong.
    std::function<par_status(par_context* context, const Arrays& arrays)> call;
    bool uses_callback = false;
    bool is_copy = false;
    bool is_deterministic = false;
    par_status status = PAR_OK;
    // For a promise about all arguments' elements at once. It throws to say what is wrong.
    std::function<void(const std::vector<Column>& results)> inspect{};
};

// What it only writes may then hold anything. Its other arguments and all guards must still be intact.
Trial with_unspecified_outputs(Trial trial, par_status status);

// Makes a call that gives a count, and throws unless that is `expected`, or 0 after a failure other than a
// lack of room.
par_status call_counting(size_t expected, const std::function<par_status(size_t* count)>& call);

}  // namespace conformance
