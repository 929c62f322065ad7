#pragma once

#include <pthread.h>

#include <functional>

#include "support/catch.h"
#include "support/sanitizer.h"

namespace tests {

// AddressSanitizer pads each local variable.
inline constexpr size_t kSmallStackBytes = (size_t{128} << 10) * (kHasAddressSanitizer ? 16 : 1);

inline void run_on_small_stack(std::function<void()> work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, kSmallStackBytes) == 0);
    // So wide that no frame can step over it.
    REQUIRE(pthread_attr_setguardsize(&attributes, size_t{1} << 20) == 0);
    const auto start = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    pthread_t thread{};
    REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

}  // namespace tests
