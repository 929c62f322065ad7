// How hip.so uses rocPRIM's sorts, on the emulation.
#include <algorithm>
#include <numeric>
#include "conformance/patterns.h"

#include "conformance/check_list.h"
#include "conformance/guarded_array.h"
#include "conformance/segments.h"
#include "conformance/sorts.h"
#include "hip_emulation/control.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/log_lines.h"

using namespace conformance;
using emulation::control;

namespace {

// This is long enough for rocPRIM to sort in several launches.
constexpr size_t kSize = 4200;

// Checks the result, and gives the launches, fills and copies of the call alone.
size_t steps_of(Trial trial) {
    size_t steps = 0;
    trial.call = [&steps, call = trial.call](par_context* context, const Arrays& arrays) {
        const size_t before = control().launches + control().fills_and_copies;
        const par_status status = call(context, arrays);
        steps = control().launches + control().fills_and_copies - before;
        return status;
    };
    const Verdict verdict = judge(trial, Subject({.backend = "hip", .placement = Placement::kDevice}));
    INFO(verdict.why);
    CHECK(verdict.kind == Verdict::Kind::kPassed);
    return steps;
}

// The type 0 stands for no values.
size_t steps_of_sort(par_type key, par_type value, par_order order) {
    CAPTURE(key, value, order);
    const Column keys = generate(key, kSize, Pattern::kEdgeValues, 1);
    if (value == 0) return steps_of(sort_trial(keys, order, Layout::kPacked));
    return steps_of(sort_by_key_trial(keys, generate(value, kSize, Pattern::kRandomBits, 2), order,
                                      Layout::kPacked, Layout::kPacked));
}

struct Outcome {
    par_status status;  // of the call, or else of the wait after it
    size_t waits;       // during the call
};

// Checks that the plugin runs the call itself, and leaves the arrays as the trial says.
Outcome run_natively(const Trial& trial, par_switch asynchronous) {
    const Context context =
        create_context({.backend = "hip", .strict = PAR_ON, .asynchronous = asynchronous});
    std::vector<GuardedArray> arrays(trial.arguments.begin(), trial.arguments.end());
    Arrays views;
    for (GuardedArray& array : arrays) {
        array.upload(context.get());
        views.push_back(array.view());
    }
    REQUIRE_OK(par_trim(context.get()));
    const tests::LogLines log(PAR_LOG_DEBUG);
    const size_t waits = control().waits;
    Outcome outcome{trial.call(context.get(), views), control().waits - waits};
    const auto lines_with = [&](const char* mark) {
        return std::ranges::count_if(log.lines,
                                     [&](const std::string& line) { return line.ends_with(mark); });
    };
    // A call that fails logs no method.
    CHECK(lines_with("[native]") == (outcome.status == PAR_OK ? 1 : 0));
    CHECK(lines_with("[composed]") == 0);
    if (outcome.status == PAR_OK) outcome.status = par_wait(context.get());
    for (GuardedArray& array : arrays) {
        array.download(context.get());
        CHECK(array.find_fault().value_or("").empty());
    }
    return outcome;
}

// The first segment starts at 3, and a few elements follow the last.
Trial segments_trial(par_type key, par_type value, par_order order, const std::vector<size_t>& lengths) {
    std::vector<size_t> offsets{3};
    for (const size_t length : lengths) offsets.push_back(offsets.back() + length);
    const size_t size = offsets.back() + 5;
    std::optional<Column> values;
    if (value != 0) values = generate(value, size, Pattern::kRandomBits, 2);
    return segmented_sort_trial(generate(key, size, Pattern::kEdgeValues, 1), values, offsets, PAR_I64,
                                order);
}

}  // namespace

TEST_CASE("a signed or descending sort takes the steps of an unsigned ascending one") {
    // Floats take three more: NaNs are counted, and if there are any, put away and put back.
    constexpr size_t kStepsForNans = 3;
    struct Width {
        par_type as_unsigned, as_signed, as_float;
    };
    for (const Width& width : {Width{PAR_U8, PAR_I8, 0}, Width{PAR_U16, PAR_I16, 0},
                               Width{PAR_U32, PAR_I32, PAR_F32}, Width{PAR_U64, PAR_I64, PAR_F64}}) {
        for (const par_type value : std::to_array<par_type>({0, PAR_U32, PAR_U64})) {
            CAPTURE(width.as_unsigned, value);
            const size_t steps = steps_of_sort(width.as_unsigned, value, PAR_ASCENDING);
            CHECK(steps_of_sort(width.as_unsigned, value, PAR_DESCENDING) == steps);
            for (const par_order order : kOrders) {
                CHECK(steps_of_sort(width.as_signed, value, order) == steps);
                if (width.as_float != 0)
                    CHECK(steps_of_sort(width.as_float, value, order) == steps + kStepsForNans);
            }
        }
    }
}

TEST_CASE("more keys than the vendor's signed and descending sorts can count are recoded") {
    for (const par_type key : {PAR_I8, PAR_U16, PAR_I32, PAR_F32, PAR_I64, PAR_U64, PAR_F64}) {
        const par_type value = key == PAR_I8 || key == PAR_U16 ? 0 : PAR_U32;
        const size_t direct_steps = steps_of_sort(key, value, PAR_DESCENDING);
        control().longest_direct_sort = kSize - 1;
        CHECK(steps_of_sort(key, value, PAR_DESCENDING) > direct_steps);
        steps_of_sort(key, value, PAR_ASCENDING);
        control().longest_direct_sort = SIZE_MAX;
    }
}

TEST_CASE("segments of any lengths are sorted natively, and a queued call waits for nothing") {
    // These are short, the least that is long, one piece, and pieces that take one, two and three merges.
    const std::vector<size_t> lengths{7, 0, 512, 513, 1, 4096, 30, 4097, 9000, 0, 2, 16'400, 600};
    const auto types = std::to_array<std::array<par_type, 2>>({{PAR_I8, 0},
                                                               {PAR_I16, PAR_U8},
                                                               {PAR_U16, PAR_F64},
                                                               {PAR_I32, 0},
                                                               {PAR_U32, PAR_U32},
                                                               {PAR_F32, 0},
                                                               {PAR_F32, PAR_U16},
                                                               {PAR_I64, 0},
                                                               {PAR_U64, PAR_I32},
                                                               {PAR_F64, PAR_U64}});
    for (const auto& pair : types) {
        for (const par_order order : kOrders) {
            CAPTURE(pair[0], pair[1], order);
            const Trial trial = segments_trial(pair[0], pair[1], order, lengths);
            const Outcome blocking = run_natively(trial, PAR_OFF);
            CHECK(blocking.status == PAR_OK);
            CHECK(blocking.waits <= 2);
            const Outcome queued = run_natively(trial, PAR_ON);
            CHECK(queued.status == PAR_OK);
            CHECK(queued.waits == 0);
        }
    }
}

TEST_CASE("so are thousands of segments, which rocPRIM would otherwise partition and wait for") {
    // Only the first is long, but a queued call must allow for 3,000 long ones.
    std::vector<size_t> lengths(3100, 1);
    lengths[0] = 600;
    std::vector<size_t> offsets(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
    const Trial trial = segmented_sort_trial(generate(PAR_U8, 1'600'000, Pattern::kRandomBits, 1), {},
                                             offsets, PAR_I32, PAR_ASCENDING);
    const Outcome queued = run_natively(trial, PAR_ON);
    CHECK(queued.status == PAR_OK);
    CHECK(queued.waits == 0);
}

TEST_CASE("long segments may have strides") {
    Trial trial = segments_trial(PAR_F32, PAR_U64, PAR_DESCENDING, {5000, 3, 700});
    trial.arguments[0].layout = Layout::kBackwards;
    trial.arguments[2].layout = Layout::kStrided;
    CHECK(run_natively(trial, PAR_OFF).status == PAR_OK);
}

TEST_CASE("a bad offset beside long segments changes nothing") {
    for (const int64_t bad : {-1, 100, 1 << 30}) {
        Trial trial = segments_trial(PAR_I32, PAR_U32, PAR_ASCENDING, {5000, 10, 5000});
        for (Argument& argument : trial.arguments) argument.after.reset();
        trial.arguments[1].before = Column::of<int64_t>({0, 5000, bad, 10'000});
        for (const par_switch asynchronous : {PAR_OFF, PAR_ON}) {
            CAPTURE(bad, asynchronous);
            CHECK(run_natively(trial, asynchronous).status == PAR_ERROR_INDEX);
        }
    }
}
