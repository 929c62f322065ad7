// How hip.so uses rocPRIM's sorts, on the emulation.
#include "conformance/patterns.h"
#include "conformance/sorts.h"
#include "hip_emulation/control.h"
#include "support/catch.h"
#include "support/contexts.h"

using namespace conformance;
using emulation::control;

namespace {

// This is long enough for rocPRIM to sort in several launches.
constexpr size_t kSize = 4200;
constexpr std::array kOrders{PAR_ASCENDING, PAR_DESCENDING};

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
