// Each allocation of a call fails in turn: alone, and with all that follow it.
#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>

#include "conformance/guarded_array.h"
#include "conformance/patterns.h"
#include "conformance/sorts.h"
#include "host/runtime/tuning.h"
#include "safety/allocations.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/log_lines.h"
#include "support/process.h"
#include "support/sampled_checks.h"
#include "support/views.h"

using namespace conformance;
using tests::Shortage;

namespace {

struct Outcome {
    bool was_short = false;
    par_status status = PAR_OK;
    std::string fault;
};

std::string fault_after_failure(const Trial& trial, const std::vector<GuardedArray>& arrays) {
    for (size_t k = 0; k < arrays.size(); ++k) {
        const Argument& argument = trial.arguments[k];
        if (!argument.is_only_written && !arrays[k].is_unchanged()) return argument.name + " was changed";
    }
    return "";
}

// Strict mode reports an executor's failure once the calling thread has done the work.
bool is_done_without_threads(par_status status) {
    return status == PAR_ERROR_UNAVAILABLE &&
           std::string(par_last_error()).find("did not run its tasks") != std::string::npos;
}

// On a new context, which has no scratch yet.
Outcome attempt(const Trial& trial, const std::string& backend, Shortage shortage) {
    const Context context = create_context({.backend = backend.c_str(),
                                            .threads = 3,
                                            .strict = backend == "failing_run" ? PAR_OFF : PAR_ON,
                                            .deterministic = trial.is_deterministic ? PAR_ON : PAR_OFF});
    describe(context.get());
    std::vector<GuardedArray> arrays(trial.arguments.begin(), trial.arguments.end());
    std::vector<par_array> views(arrays.size());
    std::ranges::transform(arrays, views.begin(), &GuardedArray::view);

    Outcome outcome;
    outcome.was_short =
        run_short_of_memory(shortage, [&] { outcome.status = trial.call(context.get(), views); });
    if (outcome.status == PAR_ERROR_MEMORY) {
        outcome.fault = fault_after_failure(trial, arrays);
    } else if (outcome.status != trial.status && !is_done_without_threads(outcome.status)) {
        outcome.fault = std::string(par_status_name(outcome.status)) + ": " + par_last_error();
    } else {
        for (const GuardedArray& array : arrays) outcome.fault += array.find_fault().value_or("");
    }
    return outcome;
}

// Returns whether the call was short of memory.
bool fail_allocation(const Trial& trial, const std::string& backend, Shortage shortage) {
    const tests::LiveMemory before = tests::live_memory();
    const Outcome outcome = attempt(trial, backend, shortage);
    const tests::LiveMemory leaked = tests::live_memory() - before;
    const auto [step, is_final] = shortage;
    CAPTURE(backend, step, is_final, outcome.fault, leaked.blocks, leaked.mapped_bytes);
    REQUIRE(outcome.fault.empty());
    REQUIRE(leaked == tests::LiveMemory{});
    return outcome.was_short;
}

// These two return how many calls were short of memory.
size_t fail_each_allocation(const Trial& trial, const std::string& backend) {
    // What the process keeps for good is made here.
    REQUIRE(attempt(trial, backend, {SIZE_MAX, false}).status == trial.status);
    size_t short_calls = 0;
    for (const bool is_final : {false, true}) {
        for (size_t step = 0; fail_allocation(trial, backend, {step, is_final}); ++step) ++short_calls;
    }
    return short_calls;
}

// A call with views makes hundreds of small allocations before it writes anything. This bisects for its last
// allocation, and then fails each of the last few.
size_t fail_late_allocations(const Trial& trial, const std::string& backend) {
    constexpr size_t kLast = 8;
    REQUIRE(attempt(trial, backend, {SIZE_MAX, false}).status == trial.status);
    size_t last = 0;
    for (size_t bit = size_t{1} << 12; bit != 0; bit /= 2)
        last += fail_allocation(trial, backend, {last + bit, true}) ? bit : 0;
    size_t short_calls = 0;
    for (size_t step = last - std::min(last, kLast); step <= last; ++step)
        short_calls += fail_allocation(trial, backend, {step, false}) ? 1 : 0;
    return short_calls;
}

bool has_views(const Family& family) {
    constexpr std::array<std::string_view, 6> kNames{"views",      "tuple_folds", "tuple_keys",
                                                     "compacting", "grouping",    "view_kinds"};
    return std::ranges::find(kNames, family.name) != kNames.end();
}

size_t fail_allocations(const Trial& trial, bool is_lowered) {
    const std::vector<std::string> backends = tests::built_backends();
    static size_t turn = 0;
    if (is_lowered) return fail_late_allocations(trial, backends[turn++ % backends.size()]);
    size_t short_calls = 0;
    for (const std::string& backend : backends) short_calls += fail_each_allocation(trial, backend);
    return short_calls;
}

// They are read from the headers, so that a new call cannot be left out.
std::vector<std::string> catalogue_calls() {
    const std::string prefix = "PAR_API par_status ";
    std::vector<std::string> calls;
    for (const std::string name : {"by_key", "move", "ordered", "segments", "select", "summary"}) {
        std::istringstream lines(tests::read_file(PAR_SOURCE "/include/par/" + name + ".h"));
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with(prefix))
                calls.push_back(line.substr(prefix.size(), line.find('(') - prefix.size()));
        }
    }
    return calls;
}

// The conformance suite's checks, under the first word of their descriptions, which names the call.
std::map<std::string, std::vector<Check>> checks_by_call(bool with_views) {
    std::map<std::string, std::vector<Check>> checks;
    for (const Family& family : kFamilies) {
        if (has_views(family) != with_views) continue;
        for (Check& check : family.checks())
            checks[check.description.substr(0, check.description.find_first_of(" ,"))].push_back(
                std::move(check));
    }
    return checks;
}

}  // namespace

TEST_CASE("a call that is short of memory is right or says so, and leaks nothing") {
    const tests::LogLines silence(PAR_LOG_OFF);
    size_t short_calls = 0;
    for (const Family& family : kFamilies) {
        const std::string name = family.name;
        // Its checks are programs of several calls.
        if (name == "contracts") continue;
        std::vector<Check> checks = tests::sampled_checks(family, 12, 1, 20'000);
        for (Check& check : tests::sampled_checks(family, 4, 20'001, 300'000))
            checks.push_back(std::move(check));
        REQUIRE(!checks.empty());
        for (const Check& check : checks) {
            CAPTURE(name, check.description, check.size);
            short_calls += fail_allocations(check.make(check.size), has_views(family));
        }
    }
    CHECK(short_calls > 500 * tests::built_backends().size());
}

TEST_CASE("each call of the catalogue is right or says so when it is short of memory") {
    const tests::LogLines silence(PAR_LOG_OFF);
    std::map<std::string, std::vector<Check>> plain = checks_by_call(false);
    std::map<std::string, std::vector<Check>> lowered = checks_by_call(true);
    const std::vector<std::string> calls = catalogue_calls();
    Random random(1);
    size_t short_calls = 0;
    for (const std::string& call : calls) {
        CAPTURE(call);
        const std::vector<Check>& own = plain.contains(call) ? plain[call] : lowered[call];
        REQUIRE(!own.empty());
        // The last size is enough for several threads.
        for (const size_t size : {70, 3000, 20'011, 100'003}) {
            const Check& check = own[random.below(own.size())];
            CAPTURE(check.description, size);
            short_calls += fail_allocations(check.make(size), !plain.contains(call));
        }
    }
    CHECK(short_calls > 4 * calls.size() * tests::built_backends().size());
}

TEST_CASE("a segmented call in place is whole or undone, whichever of its segments is short of memory") {
    const tests::LogLines silence(PAR_LOG_OFF);
    // The segments are batched, sorted whole, partitioned, and left to all threads.
    const Column offsets = Column::of<uint32_t>({0, 10, 5000, 30'000, 70'000, 1'000'000});
    const Column keys = generate(PAR_U32, 1'000'000, Pattern::kRandomBits, 1);
    const Operator op = parse("(a, b) => a + b + 1");
    const Layout layout = GENERATE(Layout::kPacked, Layout::kStrided);
    const auto scan = [&](par_context* context, const Arrays& a) {
        return par_segmented_inclusive_scan(context, a[0], tests::view(offsets), a[0], op.get(), nullptr);
    };
    const auto sort = [&](par_context* context, const Arrays& a) {
        return par_segmented_sort_by_key(context, a[0], a[1], tests::view(offsets), PAR_ASCENDING);
    };
    for (Trial trial : {Trial{.call = scan}, Trial{.call = sort}}) {
        const std::array results{keys, keys};
        REQUIRE_OK(trial.call(nullptr, {tests::view(results[0]), tests::view(results[1])}));
        REQUIRE(results[0].bytes != keys.bytes);
        trial.arguments = {{"keys", layout, keys, results[0]}, {"values", layout, keys, results[1]}};
        CHECK(fail_each_allocation(trial, "threads") >= 4);
    }
}

TEST_CASE("a call with views that is short of memory keeps all that it reads") {
    const tests::LogLines silence(PAR_LOG_OFF);
    constexpr size_t kSize = 3000;
    const Operator is_odd = parse("(x) => x & 1");
    const Operator affine = parse("(a, b, c, d) => (a * c, b * c + d)");
    const Operator group = parse("(x) => x % 100");
    size_t count = 0;
    // Each call gets two columns of u32, one of records and one of u8, and changes at least one.
    using Call = std::function<par_status(par_context*, const Arrays&, tests::Views&)>;
    using A = const Arrays&;
    using V = tests::Views&;
    const std::vector<std::pair<std::string, Call>> calls{
        {"a sort of a zip",
         [](par_context* c, A a, V v) {
             return par_sort(c, v.zip({a[0], a[1]}), PAR_ASCENDING);
         }},
        {"a sort of a zip with records",
         [](par_context* c, A a, V v) {
             return par_sort_by_key(c, v.zip({a[0], a[1]}), a[2], PAR_ASCENDING);
         }},
        {"a remove_if in place",
         [&](par_context* c, A a, V) {
             return par_remove_if(c, a[0], a.data(), 1, a[0], is_odd.get(), &count);
         }},
        {"a remove_if in place with records",
         [&](par_context* c, A a, V v) {
             const par_array rows = v.zip({a[0], a[2]});
             return par_remove_if(c, rows, a.data(), 1, rows, is_odd.get(), &count);
         }},
        {"a scatter_reduce",
         [&](par_context* c, A a, V v) {
             return par_scatter_reduce(c, a[0], v.map({a[0]}, group.get()), {}, a[1], PAR_SUM, 0);
         }},
        {"a scatter_reduce with a column of bools",
         [&](par_context* c, A a, V v) {
             return par_scatter_reduce(c, v.zip({a[0], a[0]}), v.map({a[0]}, group.get()), {},
                                       v.zip({a[1], par_field(a[3], 0, PAR_BOOL)}), PAR_MAX, 0);
         }},
        {"a scatter_if of a zip with records",
         [&](par_context* c, A a, V v) {
             const auto half = [&](size_t k) {
                 return v.zip(
                     {par_slice(a[1], k * kSize / 2, kSize / 2), par_slice(a[2], k * kSize / 2, kSize / 2)});
             };
             return par_scatter_if(c, half(0), v.indices(kSize / 2), par_slice(a[3], 0, kSize / 2), half(1));
         }},
        {"a scatter into permuted columns",
         [&](par_context* c, A a, V v) {
             const auto half = [&](size_t column, size_t k) {
                 return par_slice(a[column], k * kSize / 2, kSize / 2);
             };
             const par_array places = v.map({half(0, 0)}, group.get());
             return par_scatter(c, v.zip({half(1, 0), half(2, 0)}), v.indices(kSize / 2),
                                v.permuted(v.zip({half(1, 1), half(2, 1)}), places));
         }},
        {"a scan of one column in place",
         [](par_context* c, A a, V v) {
             return par_inclusive_scan(c, v.zip({a[0]}), a[0], PAR_SUM, nullptr);
         }},
        {"a scan of columns in place",
         [](par_context* c, A a, V v) {
             const par_array both = v.zip({a[0], a[1]});
             return par_inclusive_scan(c, both, both, PAR_SUM, nullptr);
         }},
        {"a scan of whole tuples in place", [&](par_context* c, A a, V v) {
             const par_array both = v.zip({a[0], a[1]});
             return par_inclusive_scan(c, both, both, affine.get(), nullptr);
         }}};
    for (const auto& named : calls) {
        DYNAMIC_SECTION(named.first) {
            Trial trial{.call = [&](par_context* context, const Arrays& arrays) {
                tests::Views views;
                return named.second(context, arrays, views);
            }};
            std::vector<Column> before;
            for (const par_type type : std::to_array<par_type>({PAR_U32, PAR_U32, PAR_RECORD(12), PAR_U8}))
                before.push_back(generate(type, kSize, Pattern::kRandomBits, before.size() + 1));
            const std::vector<Column> after = before;
            REQUIRE_OK(trial.call(nullptr, {tests::view(after[0]), tests::view(after[1]),
                                            tests::view(after[2]), tests::view(after[3])}));
            REQUIRE((after[0].bytes != before[0].bytes || after[1].bytes != before[1].bytes));
            for (size_t k = 0; k < before.size(); ++k)
                trial.arguments.push_back(
                    {"column " + std::to_string(k), Layout::kPacked, before[k], after[k]});
            CHECK(fail_each_allocation(trial, "threads") >= 4);
        }
    }
}

TEST_CASE("a sort keeps its elements when its executor fails, and there is no memory to say so") {
    const tests::LogLines silence(PAR_LOG_OFF);
    const Column keys = generate(PAR_U32, 70'000, Pattern::kRandomBits, 1);
    const Column values = generate(PAR_U64, keys.size, Pattern::kRandomBits, 2);
    const Trial trial = sort_by_key_trial(keys, values, PAR_ASCENDING, Layout::kPacked, Layout::kPacked);
    CHECK(fail_each_allocation(trial, "failing_run") > 10);
}

TEST_CASE("with no memory at all, keys of any type, pattern and stride are sorted in place") {
    const tests::LogLines silence(PAR_LOG_OFF);
    size_t turn = 0;
    size_t short_calls = 0;
    for (const par_type type : kNumberTypes) {
        for (size_t index = 0; index < kPatternNames.size(); ++index) {
            const auto pattern = static_cast<Pattern>(index);
            for (const Layout layout : kLayouts) {
                ++turn;
                const Column keys = generate(type, turn % 3 == 0 ? 20'011 : 5000, pattern, turn);
                const par_order order = turn / 5 % 2 == 0 ? PAR_ASCENDING : PAR_DESCENDING;
                const Outcome outcome = attempt(sort_trial(keys, order, layout), "cpp", {0, true});
                CAPTURE(type_name(type), name_of(pattern), name_of(layout), keys.size, order, outcome.fault);
                REQUIRE(outcome.status == PAR_OK);
                REQUIRE(outcome.fault.empty());
                short_calls += outcome.was_short ? 1 : 0;
            }
        }
    }
    // Keys that are in order, or have few values, never ask.
    CHECK(short_calls > turn / 2);
}

TEST_CASE("calls that reserve addresses for the worst case count instead, if those are refused") {
    const Context context = create_context({.backend = "cpp"});
    std::vector<uint32_t> keys(400'000);
    keys[300'000] = 5;
    const auto without_first_scratch = [&](const auto& call) {
        REQUIRE_OK(call());
        REQUIRE_OK(par_trim(context.get()));
        par_status status = PAR_OK;
        CHECK(tests::run_short_of_memory({0, false}, [&] { status = call(); }));
        REQUIRE_OK(status);
    };
    std::vector<uint32_t> out;
    size_t runs = 0;
    without_first_scratch([&] {
        out.assign(keys.size(), 0);
        return par_run_length_encode(context.get(), tests::view(keys), {}, tests::view(out), &runs);
    });
    out.resize(runs);
    CHECK(out == std::vector<uint32_t>{300'000, 1, 99'999});
    without_first_scratch([&] {
        out.assign(libpar::host::kMostTopBlocks + 1, 0);
        return par_top_k(context.get(), tests::view(keys), {}, tests::view(out), PAR_DESCENDING);
    });
    std::vector<uint32_t> expected(out.size(), 300'000);
    std::iota(expected.begin() + 1, expected.end(), 0);
    CHECK(out == expected);
}
