#include "sample_calls.h"

#include <array>

#include "conformance/patterns.h"
#include "conformance/subject.h"

namespace parctl {

void make_sample_calls(const Send& send) {
    constexpr size_t kSmall = 10;
    constexpr size_t kLarge = 10'000'000;
    struct Log {
        const Send& send;
        std::string last_call{};
        std::vector<std::string> passed_over{};
        bool is_advisory = false;  // The program may never make such a call, so a fallback is no fault.
    } log{send};
    const par_log_fn sink = [](void* user, par_log_level level, const char* message) {
        Log& own = *static_cast<Log*>(user);
        const std::string line = message;
        if (level == PAR_LOG_DEBUG && line.starts_with("par_")) {
            // A line is "par_<call> of <size> on <where>: <why>", which ends in " [<how>]" if a plugin's
            // algorithms run it, or "par_<call>: <why a backend is passed over>".
            if (line.find(" on ") < line.find(':')) {
                own.last_call = line;
            } else {
                own.passed_over.push_back(line.substr(line.find(':') + 2));
            }
        }
        if (level <= PAR_LOG_WARN && own.is_advisory) own.passed_over.push_back(line);
        if (level <= PAR_LOG_WARN && !own.is_advisory) own.send({{"warning", message}});
    };
    par_set_log_sink(sink, &log);
    par_set_log_level(PAR_LOG_DEBUG);

    const auto attempt = [&](const char* call, const std::function<par_status()>& make) {
        send({{"starting", call}});
        log.passed_over.clear();
        const bool fails = make() != PAR_OK;
        if (fails && log.is_advisory)
            return send({{"call", call}, {"where", "nowhere"}, {"why", par_last_error()}});
        if (fails) return send({{"call", call}, {"error", par_last_error()}});
        const std::string& line = log.last_call;
        const size_t where = line.find(" on ") + 4;
        const size_t why = line.find(": ", where);
        const size_t how = line.ends_with(']') ? line.rfind(" [") : line.size();
        send({{"call", call},
              {"backend", par_last_backend()},
              {"where", line.substr(where, why - where)},
              {"why", line.substr(why + 2, how - why - 2)},
              {"how", how == line.size() ? "host" : line.substr(how + 2, line.size() - how - 3)},
              {"passed_over", log.passed_over}});
    };
    const conformance::Column keys = generate(PAR_U32, kLarge, conformance::Pattern::kRandomBits, 1);
    const par_array large = par_host_array(keys.at(0), keys.size, keys.type);
    uint32_t total = 0;
    attempt("sort of 10 keys", [&] { return par_sort(nullptr, par_slice(large, 0, kSmall), PAR_ASCENDING); });
    attempt("sort of 1e7 keys", [&] { return par_sort(nullptr, large, PAR_ASCENDING); });
    attempt("sum of 1e7 numbers",
            [&] { return par_reduce(nullptr, large, par_host_array(&total, 1, PAR_U32), PAR_SUM, nullptr); });
    attempt("host callback", [] {
        return par_parallel_for(
            nullptr, 1, 0, [](void*, size_t, size_t) { return 0; }, nullptr);
    });

    send({{"starting", "par_alloc"}});
    par_device_info device{.struct_size = sizeof device};
    if (par_context_device(nullptr, &device) != PAR_OK) {
        send({{"call", "par_alloc"}, {"error", par_last_error()}});
    } else if (device.backend == nullptr) {
        send({{"call", "par_alloc"}, {"where", "host memory"}, {"why", "the context has no device"}});
    } else {
        send({{"call", "par_alloc"},
              {"backend", device.backend},
              {"where", device.backend + (":" + std::to_string(device.index))},
              {"why", "the context's device"}});
        // These two need no run-time compiler on hip and cuda.
        log.is_advisory = true;
        const par_array numbers = par_host_array(keys.at(0), kSmall, PAR_U64);
        par_array array{};
        std::array<uint64_t, 2> extremes{};
        if (par_alloc(nullptr, numbers.size, numbers.type, &array) == PAR_OK &&
            par_copy(nullptr, numbers, array) == PAR_OK) {
            attempt("sort on a device", [&] { return par_sort(nullptr, array, PAR_ASCENDING); });
            attempt("minmax on a device",
                    [&] { return par_minmax(nullptr, array, par_host_array(extremes.data(), 2, PAR_U64)); });
        }
        par_free(nullptr, array);
    }
    par_set_log_sink(nullptr, nullptr);
    par_set_log_level(PAR_LOG_OFF);
}

}  // namespace parctl
