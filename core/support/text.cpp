#include "support/text.h"

namespace libpar {

std::string counted(size_t count, std::string_view noun) {
    return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string in_quotes(std::string_view text) {
    constexpr size_t kLongest = 80;
    constexpr std::string_view kHexDigits = "0123456789abcdef";
    std::string result = "\"";
    for (const char c : text.substr(0, kLongest)) {
        const auto code = static_cast<unsigned char>(c);
        if (code < 0x20 || code == 0x7f) {
            result += concat("\\x", kHexDigits[code / 16], kHexDigits[code % 16]);
        } else {
            result += c;
        }
    }
    return result + (text.size() > kLongest ? "...\"" : "\"");
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        // This avoids tolower, which depends on the program's locale.
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return result;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view kSpace = " \t\r\n";
    const size_t first = text.find_first_not_of(kSpace);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        if (&part != parts.data()) text += separator;
        text += part;
    }
    return text;
}

}  // namespace libpar
