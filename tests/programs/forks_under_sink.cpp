// Forks at each line of the log in turn, while the sink is waiting for the thread that forks, as one that
// needs an interpreter's lock does.
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <par/par.hpp>
#include <thread>

namespace {

constexpr unsigned kSecondsBeforeAHang = 30;

enum Outcome : uint8_t { kRight, kWrong, kNoSuchLine };

bool sorts() {
    par::vector<int> keys = {3, 1, 2};
    par::sort(par::host, keys);
    return par::reduce(par::seq, keys) == 6 && keys.to_host() == std::vector{1, 2, 3};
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

Outcome fork_at(int line) {
    sem_t reached;
    sem_t forked;
    sem_init(&reached, 0, 0);
    sem_init(&forked, 0, 0);
    int lines = 0;
    const par::log_sink sink([&](par_log_level /*level*/, std::string_view /*text*/) {
        if (lines++ != line) return;
        sem_post(&reached);
        sem_wait(&forked);
    });
    bool parent_is_right = false;
    std::thread caller([&] {
        parent_is_right = sorts();
        sem_post(&reached);
    });
    sem_wait(&reached);
    const auto sort_twice_removed = [] { return sorts() ? in_a_child([] { return !sorts(); }) : kWrong; };
    const bool child_is_right = lines <= line || in_a_child(sort_twice_removed) == kRight;
    sem_post(&forked);
    caller.join();
    if (!parent_is_right || !child_is_right) return kWrong;
    return lines > line ? kRight : kNoSuchLine;
}

}  // namespace

int main() {
    for (int line = 0;; ++line) {
        const int outcome = in_a_child([=] { return fork_at(line); });
        if (outcome == kRight) continue;
        std::printf("%d", line);
        return outcome == kNoSuchLine ? 0 : 1;
    }
}
