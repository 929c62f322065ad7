#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>

#include "par/status.h"

// Marks code that is outside every loop over elements. Inlining it would double the compile time of a call.
#define PAR_DETAIL_OUT_OF_LINE [[gnu::noinline, gnu::cold]]

namespace par {

// Every failed call throws this. An exception from the caller's own code passes through unchanged.
// Default visibility lets one shared library catch what another throws.
class PAR_API error : public std::runtime_error {
public:
    error(par_status status, const std::string& message) : std::runtime_error(message), status_(status) {}

    par_status status() const noexcept { return status_; }
    const char* status_name() const noexcept { return par_status_name(status_); }

private:
    par_status status_;
};

// A compacting call's results do not fit in its output.
class PAR_API capacity_error : public error {
public:
    capacity_error(const std::string& message, size_t count)
        : error(PAR_ERROR_CAPACITY, message), count_(count) {}

    size_t count() const noexcept { return count_; }

private:
    size_t count_;
};

namespace detail {

PAR_DETAIL_OUT_OF_LINE inline void append_number(std::string& text, size_t number) {
    if (number >= 10) append_number(text, number / 10);
    text.push_back(static_cast<char>('0' + number % 10));
}

// A piece of a message: text, or else a number.
struct Part {
    Part(const char* its_text) : text(its_text) {}
    Part(size_t its_number) : number(its_number) {}

    const char* text = nullptr;
    size_t number = 0;
};

[[noreturn]] PAR_DETAIL_OUT_OF_LINE inline void fail_with(par_status status,
                                                          std::initializer_list<Part> parts) {
    std::string message;
    for (const Part& part : parts)
        part.text != nullptr ? void(message.append(part.text)) : append_number(message, part.number);
    throw error(status, message);
}

template <class... Parts>
[[noreturn]] void fail(par_status status, Parts... parts) {
    fail_with(status, {Part(parts)...});
}

template <class... Parts>
[[noreturn]] void reject(Parts... parts) {
    fail(PAR_ERROR_ARGUMENT, parts...);
}

inline void check(par_status status) {
    if (status != PAR_OK) fail(status, par_last_error());
}

// The message names the call that the user made, in place of the C function that served it.
[[noreturn]] PAR_DETAIL_OUT_OF_LINE inline void fail_as(const char* call, par_status status, size_t count) {
    std::string message = par_last_error();
    message.replace(0, message.find(':'), call);
    if (status == PAR_ERROR_CAPACITY) throw capacity_error(message, count);
    throw error(status, message);
}

}  // namespace detail
}  // namespace par
