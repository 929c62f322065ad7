// The promises that are not about one call's result.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <stdexcept>
#include <thread>

#include "conformance/checks.h"
#include "conformance/float_mode.h"
#include "conformance/float_order.h"
#include "conformance/folds.h"
#include "conformance/maps.h"
#include "conformance/sorts.h"
#include "conformance/subject.h"
#include "conformance/view_cases.h"

namespace conformance {
namespace {

Trial random_sort(size_t size, uint64_t seed) {
    return sort_trial(generate(PAR_U32, size, Pattern::kRandomBits, seed), PAR_ASCENDING, Layout::kPacked);
}

Trial concurrent_sorts(size_t size) {
    Trial trial;
    for (uint64_t seed = 0; seed < 8; ++seed) {
        trial.arguments.push_back(random_sort(size, seed).arguments[0]);
        trial.arguments.back().name += " of thread " + std::to_string(seed);
    }
    trial.call = [](par_context* context, const Arrays& arrays) {
        std::atomic<bool> others_succeeded = true;
        std::vector<std::jthread> threads;
        for (size_t k = 1; k < arrays.size(); ++k) {
            threads.emplace_back([&, k] {
                if (par_sort(context, arrays[k], PAR_ASCENDING) != PAR_OK) others_succeeded = false;
            });
        }
        const par_status status = par_sort(context, arrays[0], PAR_ASCENDING);
        threads.clear();
        if (status == PAR_OK && !others_succeeded) throw std::runtime_error("another thread's sort failed");
        return status;
    };
    return trial;
}

// The expected bits are the core's own, on one thread.
Trial same_bits(FoldCall call, par_type type, const std::string& text, size_t size) {
    Combine sum = builtin_combine(PAR_OP_SUM, type);
    if (!text.empty()) sum.op = parse(text);
    Trial trial = fold_trial(call, ill_conditioned(type, size), sum, Column(type, 1), {});
    Column& in = trial.arguments[0].before;
    Column& out = *trial.arguments[1].after;
    const Context core =
        create_context({.backend = "builtin", .host_backend = "builtin", .deterministic = PAR_ON});
    require_ok(trial.call(
        core.get(), {par_host_array(in.at(0), in.size, type), par_host_array(out.at(0), out.size, type)}));
    trial.is_deterministic = true;
    return trial;
}

Trial denormals_under_another_mode(size_t size) {
    const Column in = Column::of(std::vector<float>(size, 1e-38F));
    const auto call = [op = parse("(x) => x * 0.1f")](par_context* context, const Arrays& a) {
        par_status status = PAR_OK;
        run_in_another_float_mode([&] { status = par_transform(context, a.data(), 1, a[1], op.get()); });
        return status;
    };
    return {{{"in", Layout::kPacked, in},
             output("out", Layout::kPacked, Column::of(std::vector<float>(size, 1e-38F * 0.1F)))},
            call};
}

// Each operator is destroyed as soon as its call returns, which may be before its work is done.
Trial rebound_values(size_t size) {
    const auto call = [unbound = parse("(x, digit) => x * 10 + digit")](par_context* context,
                                                                        const Arrays& a) {
        par_status status = PAR_OK;
        for (int32_t digit = 1; digit <= 3 && status == PAR_OK; ++digit) {
            const par_array value = par_host_array(&digit, 1, PAR_I32);
            par_op* op = nullptr;
            status = par_transform(context, a.data(), 1, a[0],
                                   own(par_op_bind(unbound.get(), &value, 1, &op), op).get());
        }
        return status;
    };
    return {{{"data", Layout::kPacked, Column(PAR_I32, size), Column::of(std::vector<int32_t>(size, 123))}},
            call};
}

Trial init_changed_after_the_call(size_t size) {
    const auto call = [init = std::make_shared<int64_t>()](par_context* context, const Arrays& a) {
        *init = 5;
        const par_status status = par_exclusive_scan(context, a[0], a[0], PAR_SUM, init.get());
        *init = -1;
        return status;
    };
    return {{{"data", Layout::kPacked, Column(PAR_I64, size), Column::of(std::vector<int64_t>(size, 5))}},
            call};
}

Trial fields_of_one_struct(size_t size) {
    const Column keys = generate(PAR_I32, size, Pattern::kFewDistinct, 1);
    const std::vector<size_t> order = stable_order(keys, PAR_DESCENDING);
    // The middle member is no part of the call.
    const auto item = [&](size_t from, size_t place) {
        return std::array{keys.get<int32_t>(from), static_cast<int32_t>(place), static_cast<int32_t>(from)};
    };
    return {{{"structs", Layout::kPacked, tabulate(size, [&](size_t j) { return item(j, j); }),
              tabulate(size, [&](size_t j) { return item(order[j], j); })}},
            [](par_context* context, const Arrays& a) {
                return par_sort_by_key(context, par_field(a[0], 0, PAR_I32), par_field(a[0], 8, PAR_I32),
                                       PAR_DESCENDING);
            }};
}

Trial nested_loops(size_t size) {
    struct Loops {
        par_context* context;
        std::vector<std::atomic<int>> visits;
    };
    static constexpr size_t kOuter = 8;
    static constexpr par_range_fn kInner = [](void* user, size_t first, size_t count) -> int32_t {
        for (size_t j = first; j < first + count; ++j) ++static_cast<Loops*>(user)->visits.at(j);
        return 0;
    };
    const auto call = [size](par_context* context, const Arrays& /*arrays*/) {
        Loops loops{context, std::vector<std::atomic<int>>(size)};
        const par_range_fn outer = [](void* user, size_t /*first*/, size_t /*count*/) {
            const Loops& shared = *static_cast<Loops*>(user);
            return par_parallel_for(shared.context, shared.visits.size(), 0, kInner, user);
        };
        const par_status status = par_parallel_for(context, kOuter, 1, outer, &loops);
        if (status == PAR_OK &&
            std::ranges::any_of(loops.visits, [](const auto& count) { return count != kOuter; })) {
            throw std::runtime_error(
                "an index was not visited once by each inner loop before the call returned");
        }
        return status;
    };
    return {{}, call, true};
}

// The child may fall back, but must finish and be right.
Trial sort_then_fork(size_t size) {
    constexpr unsigned kSecondsBeforeAHang = 20;
    Trial trial = random_sort(size, 1);
    trial.call = [sort = trial.call, keys = trial.arguments[0]](par_context* context, const Arrays& arrays) {
        const par_status status = sort(context, arrays);
        if (status != PAR_OK) return status;
        const Context lenient = create_context(
            {.backend = par_last_backend(), .threads = describe(context).threads, .strict = PAR_OFF});
        const pid_t child = fork();
        if (child == 0) {
            alarm(kSecondsBeforeAHang);
            par_set_log_level(PAR_LOG_OFF);
            const bool sorted =
                sort(lenient.get(), {par_host_array(keys.before.at(0), keys.before.size, PAR_U32)}) == PAR_OK;
            _exit(sorted && keys.before.bytes == keys.after->bytes ? 0 : 1);
        }
        int ending = -1;
        if (child < 0 || waitpid(child, &ending, 0) != child || ending != 0)
            throw std::runtime_error("the same sort hung or failed in a forked child");
        return status;
    };
    return trial;
}

Trial indices_past_32_bits(size_t size) {
    const int64_t last = static_cast<int64_t>(size) - 1;
    return {{output("out", Layout::kPacked, Column::of<int64_t>({last}))},
            [size, op = parse("() => i")](par_context* context, const Arrays& a) {
                return par_transform_reduce(context, size, nullptr, 0, a[0], op.get(), PAR_MAX, nullptr);
            }};
}

}  // namespace

std::vector<Check> contract_checks() {
    std::vector<Check> checks{
        {"the largest index of a par_transform_reduce", (size_t{1} << 32) + 5, indices_past_32_bits}};
    for (const size_t size : {100, 100'003}) {
        checks.insert(checks.end(),
                      {{"par_sort from 8 threads at once", size, concurrent_sorts},
                       {"par_transform to denormals, while the caller flushes them", size,
                        denormals_under_another_mode},
                       {"par_transform with one expression bound to 1, 2 and 3", size, rebound_values},
                       {"par_exclusive_scan whose init changes once the call returns", size,
                        init_changed_after_the_call},
                       {"par_sort_by_key of two members of three", size, fields_of_one_struct},
                       {"par_parallel_for inside par_parallel_for", size, nested_loops},
                       {"par_sort, and again after fork", size, sort_then_fork}});
    }
    for (const FoldCall call : {FoldCall::kInclusiveScan, FoldCall::kExclusiveScan, FoldCall::kReduce}) {
        for (const par_type type : {PAR_F32, PAR_F64}) {
            for (const std::string text : {"", kSumAsExpression}) {
                const std::string description = "deterministic " + name_of(call) + " of " + type_name(type) +
                                                " with " + (text.empty() ? "PAR_SUM" : text);
                for (const size_t check_size : {7, 45, 1031, 20'011, 1'000'003}) {
                    checks.push_back({description, check_size,
                                      [=](size_t size) { return same_bits(call, type, text, size); }});
                }
            }
        }
    }
    std::ranges::move(tuple_order_checks(), std::back_inserter(checks));
    return checks;
}

}  // namespace conformance
