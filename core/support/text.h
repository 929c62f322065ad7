// String helpers for messages and settings.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace libpar {

inline void append(std::string& text, std::string_view part) { text += part; }
inline void append(std::string& text, char part) { text += part; }
inline void append(std::string& text, std::integral auto part) { text += std::to_string(part); }

template <class... Parts>
std::string concat(const Parts&... parts) {
    std::string text;
    (append(text, parts), ...);
    return text;
}

// "1 input", "2 inputs"
std::string counted(size_t count, std::string_view noun);

// Quotes and truncates the text and escapes its control characters, so that it is safe on one line of a log.
std::string in_quotes(std::string_view text);

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace libpar
