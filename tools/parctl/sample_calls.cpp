#include "sample_calls.h"

#include "conformance/patterns.h"
#include "conformance/subject.h"

namespace parctl {

void make_sample_calls(const Send& send) {
    constexpr size_t kLarge = 10'000'000;
    struct Log {
        const Send& send;
        std::string last_call{};
        std::vector<std::string> passed_over{};
    } log{send};
    const par_log_fn sink = [](void* user, par_log_level level, const char* message) {
        Log& own = *static_cast<Log*>(user);
        const std::string line = message;
        if (level == PAR_LOG_DEBUG && line.starts_with("par_")) {
            // "par_<call> of <size> on <where>: <why>", or "par_<call>: <why a backend is passed over>"
            if (line.find(" on ") < line.find(':')) {
                own.last_call = line;
            } else {
                own.passed_over.push_back(line.substr(line.find(':') + 2));
            }
        }
        if (level <= PAR_LOG_WARN) own.send({{"warning", message}});
    };
    par_set_log_sink(sink, &log);
    par_set_log_level(PAR_LOG_DEBUG);

    const auto attempt = [&](const char* call, const std::function<par_status()>& make) {
        send({{"starting", call}});
        log.passed_over.clear();
        if (make() != PAR_OK) return send({{"call", call}, {"error", par_last_error()}});
        const std::string& line = log.last_call;
        const size_t where = line.find(" on ") + 4;
        const size_t why = line.find(": ", where);
        send({{"call", call},
              {"backend", par_last_backend()},
              {"where", line.substr(where, why - where)},
              {"why", line.substr(why + 2)},
              {"passed_over", log.passed_over}});
    };
    const conformance::Column keys = generate(PAR_U32, kLarge, conformance::Pattern::kRandomBits, 1);
    const par_array large = par_host_array(keys.at(0), keys.size, keys.type);
    uint32_t total = 0;
    attempt("sort of 10 keys", [&] { return par_sort(nullptr, par_slice(large, 0, 10), PAR_ASCENDING); });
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
    }
    par_set_log_sink(nullptr, nullptr);
    par_set_log_level(PAR_LOG_OFF);
}

}  // namespace parctl
