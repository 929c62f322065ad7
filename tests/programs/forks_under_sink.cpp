// Forks at each line of the log in turn, while the sink holds a lock of its own. With the argument "waits",
// the sink is waiting for the thread that forks, as one that needs an interpreter's lock does.
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <mutex>
#include <par/par.hpp>
#include <thread>

namespace {

constexpr unsigned kSecondsBeforeAHang = 30;

enum Outcome : uint8_t { kRight, kWrong, kNoSuchLine };

bool sorts() {
    par::vector<int> keys = {3, 1, 2};
    par::sort(par::host, keys);
    par_context_info info{sizeof info};
    return par_context_describe(nullptr, &info) == PAR_OK && par::reduce(par::seq, keys) == 6 &&
           keys.to_host() == std::vector{1, 2, 3};
}

template <class Work>
int in_a_child(const Work& work) {
    if (fork() == 0) {
        alarm(kSecondsBeforeAHang);
        _exit(work());
    }
    int status = 0;
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : kWrong;
}

Outcome fork_at(int line, bool sink_waits) {
    sem_t reached;
    sem_t forked;
    sem_init(&reached, 0, 0);
    sem_init(&forked, 0, 0);
    std::atomic<int> lines = 0;
    std::mutex sinks_own;
    const par::log_sink sink([&](par_log_level /*level*/, std::string_view /*text*/) {
        const std::scoped_lock lock(sinks_own);
        if (lines++ != line) return;
        sem_post(&reached);
        sink_waits ? sem_wait(&forked) : usleep(2000);
    });
    bool parent_is_right = false;
    std::thread caller([&] {
        parent_is_right = sorts();
        sem_post(&reached);
    });
    sem_wait(&reached);
    const auto sort_twice_removed = [&] {
        const int before = lines;
        if (!sorts() || (lines == before) != sink_waits) return int{kWrong};
        return in_a_child([] { return !sorts(); });
    };
    const bool child_is_right = lines <= line || in_a_child(sort_twice_removed) == kRight;
    sem_post(&forked);
    caller.join();
    if (!parent_is_right || !child_is_right) return kWrong;
    return lines > line ? kRight : kNoSuchLine;
}

}  // namespace

int main(int argc, char** argv) {
    const bool sink_waits = argc > 1 && std::string_view(argv[1]) == "waits";
    for (int line = 0;; ++line) {
        const int outcome = in_a_child([=] { return fork_at(line, sink_waits); });
        if (outcome == kRight) continue;
        std::printf("%d", line);
        return outcome == kNoSuchLine ? 0 : 1;
    }
}
