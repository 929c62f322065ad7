// Combinations of operands that no call makes yet. A plugin or a composed algorithm would ignore one of them.
#include "devices/composed/composed.h"
#include "plugin/plugin_request.h"
#include "support/catch.h"

using namespace libpar;

namespace {

// Whether the request reaches a device plugin that has every function and capability, whole or composed.
bool reaches_a_device(const Request& request) {
    const par_algorithm_fn any = [](const par_request*) -> par_status { return PAR_OK; };
    par_algorithms algorithms{.run = any, .capabilities = UINT64_MAX};
    algorithms.sort = algorithms.argsort = algorithms.reduce = algorithms.gather = any;
    return entry_for(algorithms, request, true) != nullptr || composed::can_compose(request);
}

}  // namespace

TEST_CASE("a combination that the plugin ABI does not describe stays on the host") {
    const par_array array = par_host_array(nullptr, 0, PAR_I32);
    Source mapped = array;
    mapped.map = fit_own_expression("(x) => x + x", mapped.columns, {}, PAR_I32);

    CHECK(reaches_a_device({Map{.in = array, .out = array, .indices = array}}));
    CHECK(!reaches_a_device({Map{.in = mapped, .out = array, .indices = array}}));

    CHECK(reaches_a_device({Fold{.in = mapped, .out = array}}));
    CHECK(!reaches_a_device({Fold{.in = mapped, .out = array, .offsets = array}}));
    CHECK(!reaches_a_device({Fold{.in = array, .out = array, .offsets = array, .keys = array}}));
    CHECK(reaches_a_device({Fold{.results = PAR_FOLD_POSITION, .in = array, .out = array}}));
    CHECK(
        !reaches_a_device({Fold{.results = PAR_FOLD_POSITION, .in = array, .out = array, .offsets = array}}));

    CHECK(reaches_a_device({Sort{.keys = array, .offsets = array}}));
    CHECK(!reaches_a_device({Sort{.in = array, .indices = array, .offsets = array}}));
    CHECK(!reaches_a_device({Search{.sorted = array, .needles = mapped, .out = array}}));
}
