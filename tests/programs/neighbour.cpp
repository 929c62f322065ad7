// Links the shared libraries of spdlog and Highway, of which libpar has hidden copies, and calls libpar from
// constructors and destructors.
#include <hwy/contrib/sort/vqsort.h>
#include <par/par.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>
#include <vector>

namespace {

std::vector<uint32_t> shuffled() {
    std::vector<uint32_t> keys(300'000);
    for (size_t j = 0; j < keys.size(); ++j) keys[j] = static_cast<uint32_t>(j * 7919 % keys.size());
    return keys;
}

class Caller {
public:
    Caller() {
        spdlog::set_default_logger(log_);
        spdlog::set_pattern("own log: %v");
        spdlog::set_level(spdlog::level::trace);
        sort("constructor");
    }
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;
    ~Caller() { sort("destructor"); }

    void sort(const char* when) const {
        std::vector<uint32_t> keys = shuffled();
        const par_status status =
            par_sort(nullptr, par_host_array(keys.data(), keys.size(), PAR_U32), PAR_ASCENDING);
        log_->info("{} on {}", when,
                   status == PAR_OK && std::ranges::is_sorted(keys) ? par_last_backend() : "nothing");
    }

private:
    // The name of libpar's own logger, which must not be in the program's registry.
    std::shared_ptr<spdlog::logger> log_ = spdlog::stdout_logger_mt("libpar");
};

const Caller caller;

struct AtThreadEnd {
    ~AtThreadEnd() { caller.sort("thread's end"); }
};

}  // namespace

int main() {
    caller.sort("main");
    std::vector<uint32_t> keys = shuffled();
    hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
    spdlog::info("vqsort is {}", std::ranges::is_sorted(keys) ? "right" : "wrong");
    std::thread([] { [[maybe_unused]] const thread_local AtThreadEnd ending; }).join();
}
