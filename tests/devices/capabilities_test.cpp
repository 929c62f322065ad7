// `run` and the capability mask. The test plugins abort if `run` gets anything that they did not ask for.
#include "support/log_lines.h"
#include "support/on_device.h"

using namespace conformance;
using namespace tests;

namespace {

Context strictly_on(const char* backend) {
    return create_context({.backend = backend, .host_backend = "builtin", .strict = PAR_ON});
}

// Gives the last word of each line that the log has for the call, such as "[native]".
template <class Call>
std::string methods_of(const Call& call) {
    const LogLines log(PAR_LOG_DEBUG);
    REQUIRE_OK(call());
    std::string methods;
    for (const std::string& line : log.lines) {
        if (line.starts_with("par_") && line.ends_with(']')) methods += line.substr(line.rfind('['));
    }
    return methods;
}

// This gives how copy_if ran with the test `text`, which keeps the last two of 1, 2 and 3.
template <class T>
std::string copy_if_methods(const Context& context, const char* text) {
    const std::vector<T> in{1, 2, 3};
    std::vector<T> out(in.size());
    const par_array tested = view(in);
    size_t count = 0;
    const std::string methods = methods_of(
        [&] { return par_copy_if(context.get(), tested, &tested, 1, view(out), parse(text).get(), &count); });
    CHECK(count == 2);
    CHECK(out == std::vector<T>{2, 3, 0});
    return methods;
}

}  // namespace

// narrowdev has the eight functions, and `run` for selections of integers and f32 by plain expressions.
TEST_CASE("run gets what the plugin asked for, and the rest is composed") {
    const Context context = strictly_on("narrowdev");
    const DeviceControl& control = control_of("narrowdev", "families") = {};
    CHECK(copy_if_methods<int32_t>(context, "(x) => x > 1") == "[native]");
    CHECK(copy_if_methods<float>(context, "(x) => x > 1") == "[native]");
    CHECK((control.runs == 2 && control.launches == 0));

    CHECK(copy_if_methods<double>(context, "(x) => x > 1") == "[composed]");
    CHECK(copy_if_methods<int32_t>(context, "(x) => x > 1.5") == "[composed]");
    CHECK(copy_if_methods<int32_t>(context, "(x) => x[i] > 1") == "[composed]");
    CHECK(copy_if_methods<int32_t>(context, "(x) => unused = x[0]; x > 1") == "[composed]");
    CHECK(copy_if_methods<float>(context, "(x) => log(x) > 0") == "[composed]");

    const Numbers keys{1, 2, 3};
    Numbers out(keys.size());
    const par_array tested = view(keys);
    const par_array records = par_host_array(keys.data(), keys.size(), PAR_RECORD(4));
    const par_array kept = par_host_array(out.data(), out.size(), PAR_RECORD(4));
    size_t count = 0;
    CHECK(methods_of([&] {
              return par_copy_if(context.get(), records, &tested, 1, kept, parse("(x) => x > 1").get(),
                                 &count);
          }) == "[composed]");
    CHECK(out == Numbers{2, 3, 0});
    CHECK(methods_of([&] {
              return par_upper_bound(context.get(), tested, tested, view(out), PAR_ASCENDING);
          }) == "[composed]");
    CHECK(out == Numbers{1, 2, 3});
    CHECK(methods_of([&] { return par_sort(context.get(), view(out), PAR_DESCENDING); }) == "[native]");
    CHECK(control.runs == 2);
}

TEST_CASE("what run declines is composed, even in strict mode") {
    const Context context = strictly_on("narrowdev");
    const DeviceControl& control = control_of("narrowdev", "families") = {.run_declines = true};
    CHECK(copy_if_methods<int32_t>(context, "(x) => x > 1") == "[composed]");
    CHECK((control.runs == 0 && control.launches != 0));
}

TEST_CASE("a device with only run takes a call in one launch, and one more for its data check") {
    const Context context = strictly_on("rundev");
    const DeviceControl& control = control_of("rundev", "families") = {};
    const Numbers in{1, 2, 3};
    Numbers out(2);
    const auto reduce = [&](const Numbers& offsets) {
        return par_segmented_reduce(context.get(), view(in), view(offsets), view(out), PAR_SUM, nullptr);
    };
    CHECK(methods_of([&] { return reduce({0, 1, 3}); }) == "[native]");
    CHECK((out == Numbers{1, 5} && control.runs == 2));
    CHECK_FAILS(reduce({0, 4, 3}), PAR_ERROR_INDEX, "offsets[1] is");
    CHECK(control.runs == 3);
}

// narrowhost has only `run`, for maps and folds of integers without expressions.
TEST_CASE("a host plugin is not offered what it did not ask for") {
    const Context context = strictly_on("narrowhost");
    const Numbers in{1, 2, 3};
    Numbers out(in.size());
    const auto scan = [&](const par_array& to, const par_op* op) {
        return par_inclusive_scan_by_key(context.get(), view(Numbers{7, 7, 8}), view(in), to, op, nullptr);
    };
    CHECK(methods_of([&] { return scan(view(out), PAR_SUM); }) == "[native]");
    CHECK(out == Numbers{1, 3, 3});
    CHECK(std::string(par_last_backend()) == "narrowhost");

    const std::string lacks = "narrowhost does not offer it: its capabilities lack PAR_CAN_";
    CHECK_FAILS(scan(view(out), parse("(a, b) => a + b + 1").get()), PAR_ERROR_UNSUPPORTED,
                lacks + "EXPRESSIONS");
    CHECK_FAILS(scan(view(std::vector<float>(3)), PAR_SUM), PAR_ERROR_UNSUPPORTED, lacks + "F32");
    CHECK_FAILS(par_sort(context.get(), view(out), PAR_ASCENDING), PAR_ERROR_UNSUPPORTED, lacks + "SORT");
    CHECK_FAILS(par_gather(context.get(), view(in), view(Numbers{0, 3, 1}), view(out)), PAR_ERROR_INDEX,
                "indices[1] is out of range: in has 3 elements");
}

TEST_CASE("a device that lacks a capability for the data check is told which") {
    const Context context = strictly_on("movedev");
    const Numbers in{1, 0};
    const Numbers out(in.size());
    CHECK_FAILS(par_gather(context.get(), view(in), view(in), view(out)), PAR_ERROR_UNSUPPORTED,
                "its capabilities lack PAR_CAN_FOLD, PAR_CAN_EXPRESSIONS");
}

TEST_CASE("a scatter that may repeat its indices goes only to a plugin that keeps their order") {
    const Numbers in{1, 2, 3};
    const Numbers out(2);
    const auto methods_on = [&](const char* backend, auto scatter, const Numbers& indices) {
        const Context context = strictly_on(backend);
        return methods_of([&] {
            return scatter(context.get(), par_slice(view(in), 0, indices.size()), view(indices), view(out));
        });
    };
    CHECK(methods_on("scatterdev", par_scatter_unique, {1, 0}) == "[native]");
    CHECK(methods_on("scatterdev", par_scatter, {0, 1, 0}) == "[composed]");
    CHECK(out == Numbers{3, 2});
    CHECK(methods_on("rundev", par_scatter, {1, 0, 1}) == "[native]");
    CHECK(out == Numbers{2, 3});
}

TEST_CASE("deterministic mode gives float sums only to a plugin that says it keeps their order") {
    const std::vector<float> in{1e8F, 1, -1e8F, 1};
    const std::vector<float> out(in.size());
    const auto scan = [&](const char* backend, par_switch deterministic, const par_op* op) {
        const Context context = create_context({.backend = backend,
                                                .host_backend = "builtin",
                                                .strict = PAR_ON,
                                                .deterministic = deterministic});
        return par_inclusive_scan(context.get(), view(in), view(out), op, nullptr);
    };
    CHECK(methods_of([&] { return scan("narrowdev", PAR_OFF, PAR_SUM); }) == "[native]");
    CHECK_FAILS(scan("narrowdev", PAR_ON, PAR_SUM), PAR_ERROR_UNSUPPORTED,
                "narrowdev lacks PAR_ALGORITHMS_KEEP_FLOAT_ORDER");
    CHECK(methods_of([&] { return scan("narrowdev", PAR_ON, PAR_MAX); }) == "[native]");
    CHECK(methods_of([&] { return scan("rundev", PAR_ON, PAR_SUM); }) == "[native]");
    CHECK(out == std::vector<float>{1e8F, 1e8F, 0, 0});
}
