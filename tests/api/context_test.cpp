#include <algorithm>
#include <thread>

#include "conformance/patterns.h"
#include "support/catch.h"
#include "support/contexts.h"

using tests::view;

TEST_CASE("options are checked") {
    par_context* context = nullptr;
    const auto create = [&](const par_options& options) { return par_context_create(&options, &context); };
    CHECK_REJECTED(par_context_create(nullptr, nullptr), "context is NULL");
    CHECK_REJECTED(create({}), "options->struct_size is 0");
    CHECK_REJECTED(create({.struct_size = sizeof(par_options), .strict = 2}), "options->strict is 2");
    CHECK_REJECTED(create({.struct_size = sizeof(par_options), .deterministic = -2}),
                   "options->deterministic is -2");
    CHECK_REJECTED(create({.struct_size = sizeof(par_options), .threads = UINT32_MAX}),
                   "options->threads is 4294967295");
    CHECK_REJECTED(create({.struct_size = sizeof(par_options), .backend = "tbb:x", .strict = PAR_ON}),
                   "options.backend=\"tbb:x\" makes no sense");
    CHECK(context == nullptr);

    CHECK_REJECTED(create({.struct_size = sizeof(par_options), .backend = "cpp", .stream = &context}),
                   "options.stream needs");
    par_context_destroy(nullptr);
}

TEST_CASE("an allocator must be whole, and be for a device backend") {
    par_allocator allocator{.struct_size = sizeof allocator, .flags = 2};
    const par_options options{.struct_size = sizeof options, .backend = "cpp", .allocator = &allocator};
    par_context* context = nullptr;
    CHECK_REJECTED(par_context_create(&options, &context), "options->allocator lacks allocate");
    allocator.allocate = [](void*, size_t, uint32_t, void*) -> void* { return nullptr; };
    CHECK_REJECTED(par_context_create(&options, &context), "options->allocator lacks release");
    allocator.release = [](void*, void*, size_t, uint32_t, void*) {};
    CHECK_REJECTED(par_context_create(&options, &context), "has the flags 2");
    allocator.flags = 0;
    CHECK_REJECTED(par_context_create(&options, &context), "options.allocator needs options.backend");
}

TEST_CASE("structs of an older or newer size are understood") {
    struct {
        par_options options{
            .struct_size = sizeof(par_options) + 8, .backend = "cpp", .deterministic = PAR_ON};
        uint64_t later = 1;
    } newer;
    par_context* context = nullptr;
    CHECK_REJECTED(par_context_create(&newer.options, &context), "does not know");
    newer.later = 0;
    REQUIRE_OK(par_context_create(&newer.options, &context));
    CHECK(tests::describe(context).deterministic == PAR_ON);
    par_context_destroy(context);

    newer.options.struct_size = offsetof(par_options, threads);
    REQUIRE_OK(par_context_create(&newer.options, &context));
    CHECK(tests::describe(context).deterministic == PAR_OFF);
    par_context_info shorter{.struct_size = offsetof(par_context_info, host_backend),
                             .host_backend = "untouched"};
    REQUIRE_OK(par_context_describe(context, &shorter));
    CHECK(std::string(shorter.backend) == "cpp");
    CHECK(std::string(shorter.host_backend) == "untouched");
    CHECK(par_wait(context) == PAR_OK);
    par_context_destroy(context);
}

TEST_CASE("the last error and backend belong to their thread") {
    CHECK_REJECTED(par_sort(nullptr, par_host_array(nullptr, 0, PAR_I32), 9), "order is 9");
    std::string error = "unset";
    std::string backend = "unset";
    std::thread([&] {
        error = par_last_error();
        backend = par_last_backend();
    }).join();
    CHECK(error.empty());
    CHECK(backend.empty());
    CHECK(std::string(par_status_name(PAR_ERROR_INTERNAL)) == "PAR_ERROR_INTERNAL");
    CHECK(std::string(par_status_name(PAR_ERROR_CAPACITY)) == "PAR_ERROR_CAPACITY");
    CHECK(std::string(par_status_name(11)) == "an unknown status");
    CHECK(std::string(par_status_name(-1)) == "an unknown status");
    CHECK(std::string(par_version()) == LIBPAR_VERSION);
}

TEST_CASE("the program can replace the log sink") {
    using Lines = std::vector<std::pair<par_log_level, std::string>>;
    const tests::TestContext context({"cpp", 1});
    const std::vector<float> keys{2, 1};
    Lines lines;
    par_set_log_sink([](void* user, par_log_level level,
                        const char* message) { static_cast<Lines*>(user)->emplace_back(level, message); },
                     &lines);
    CHECK(par_sort(context.get(), view(keys), PAR_ASCENDING) == PAR_OK);
    CHECK(lines.empty());

    CHECK(par_set_log_level(PAR_LOG_DEBUG) == PAR_OK);
    CHECK(par_sort(context.get(), view(keys), PAR_ASCENDING) == PAR_OK);
    par_op* op = nullptr;
    CHECK(par_op_parse("{} %s %n", &op) == PAR_ERROR_EXPRESSION);
    CHECK(par_set_log_level(PAR_LOG_WARN) == PAR_OK);
    par_set_log_sink(nullptr, nullptr);

    REQUIRE(lines.size() == 2);
    CHECK(lines[0] == Lines::value_type(
                          PAR_LOG_DEBUG,
                          "par_sort of 2 f32 on cpp with up to 1 thread: named by options.backend=\"cpp\""));
    CHECK_CONTAINS(lines[1].second, "\"{} %s %n\"");
    CHECK_REJECTED(par_set_log_level(5), "level is 5");
}

TEST_CASE("eight threads can call on one context at once") {
    for (const tests::TestContext& context : tests::contexts_with(3)) {
        const auto square = conformance::parse("(x) => x * x");
        std::array<bool, 8> right{};
        const auto work = [&](size_t index) {
            auto keys = tests::values_of<uint64_t>(
                generate(PAR_U64, 200'000, conformance::Pattern::kRandomBits, index));
            std::vector<uint64_t> expected = keys;
            std::ranges::sort(expected);
            uint64_t total = 0;
            for (uint64_t& key : expected) key = total += key * key;
            const par_array array = view(keys);
            right.at(index) = par_sort(context.get(), array, PAR_ASCENDING) == PAR_OK &&
                              par_transform(context.get(), &array, 1, array, square.get()) == PAR_OK &&
                              par_inclusive_scan(context.get(), array, array, PAR_SUM, nullptr) == PAR_OK &&
                              keys == expected && par_last_backend() == context.backend;
        };
        for (int round = 0; round < 5; ++round) {
            std::vector<std::thread> threads;
            threads.reserve(right.size());
            for (size_t index = 0; index < right.size(); ++index) threads.emplace_back(work, index);
            for (std::thread& thread : threads) thread.join();
            CHECK(std::ranges::count(right, true) == 8);
        }
    }
}

TEST_CASE("far more threads than elements change nothing") {
    for (const auto& [size, threads] : {std::pair<size_t, uint32_t>{3, 8}, {10'000, 128}, {3'000'000, 128}}) {
        for (const tests::TestContext& context : tests::contexts_with(threads)) {
            auto keys =
                tests::values_of<uint32_t>(generate(PAR_U32, size, conformance::Pattern::kRandomBits, 1));
            std::vector<uint32_t> expected = keys;
            std::ranges::sort(expected);
            uint32_t total = 0;
            for (uint32_t& key : expected) key = total += key;
            REQUIRE_OK(par_sort(context.get(), view(keys), PAR_ASCENDING));
            REQUIRE_OK(par_inclusive_scan(context.get(), view(keys), view(keys), PAR_SUM, nullptr));
            CHECK((keys == expected));
        }
    }
}
