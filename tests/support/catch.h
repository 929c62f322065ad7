// Catch2 2 and 3 behind one header.
#pragma once

#if PAR_CATCH_MAJOR >= 3
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string>

// Catch2 2 cannot skip, so CTest looks for this word.
#define SKIP_TEST(why)              \
    do {                            \
        WARN("SKIPPED: " << (why)); \
        return;                     \
    } while (false)

#define CHECK_CONTAINS(text, part)                                \
    do {                                                          \
        const std::string& whole_text = (text);                   \
        const std::string& wanted_part = (part);                  \
        CAPTURE(whole_text, wanted_part);                         \
        CHECK(whole_text.find(wanted_part) != std::string::npos); \
    } while (false)

#define REQUIRE_OK(call)                       \
    do {                                       \
        const par_status call_status = (call); \
        INFO(#call ": " << par_last_error());  \
        REQUIRE(call_status == PAR_OK);        \
    } while (false)

// The call fails with this status, and a message that contains `part`.
#define CHECK_FAILS(call, status, part)         \
    do {                                        \
        CHECK((call) == (status));              \
        CHECK_CONTAINS(par_last_error(), part); \
    } while (false)

#define CHECK_REJECTED(call, part) CHECK_FAILS(call, PAR_ERROR_ARGUMENT, part)
