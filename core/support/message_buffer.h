// Holds a thread's last error message, truncated if it is too long. It needs no allocation and no destructor,
// so it works when memory has run out and while the process exits.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>

namespace libpar {

class MessageBuffer {
public:
    void assign(std::initializer_list<std::string_view> parts) noexcept {
        size_t length = 0;
        for (const std::string_view part : parts)
            length += part.copy(&text_[length], text_.size() - 1 - length);
        text_[length] = '\0';
    }

    const char* c_str() const { return text_.data(); }

private:
    std::array<char, 2048> text_{};
};

}  // namespace libpar
