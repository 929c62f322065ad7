#include "child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace parctl {
namespace {

constexpr const char* kEnding = "child's ending";

[[noreturn]] void be_child(int pipe, const std::function<void(const Send&)>& work) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Whatever a plugin prints must stay out of the report.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const Send send = [pipe](const Json& message) { dprintf(pipe, "%s\n", dump(message).c_str()); };
    std::string ending;
    try {
        work(send);
    } catch (const std::exception& exception) {
        ending = std::string("failed: ") + exception.what();
    }
    send({{kEnding, ending}});
    // Not _exit: a plugin that crashes as the process ends would do so in a program too.
    std::exit(0);
}

class Listener {
public:
    Listener(int pipe, const Send& receive) : pipe_(pipe), receive_(receive) {}

    // Handles what arrives within the time. False if nothing does.
    bool listen(std::chrono::milliseconds time) {
        pollfd readable{pipe_, POLLIN, 0};
        std::array<char, 4096> buffer{};
        if (poll(&readable, 1, static_cast<int>(time.count())) <= 0) return false;
        const ssize_t count = read(pipe_, buffer.data(), buffer.size());
        if (count <= 0) {
            poll(nullptr, 0, 1);  // it has closed the pipe, and is about to end
            return false;
        }
        pending_.append(buffer.data(), count);
        for (size_t end = pending_.find('\n'); end != std::string::npos; end = pending_.find('\n')) {
            const Json message = Json::parse(pending_.substr(0, end), nullptr, false);
            pending_.erase(0, end + 1);
            if (message.contains(kEnding)) ending = message[kEnding];
            if (message.is_object() && !message.contains(kEnding)) receive_(message);
        }
        return true;
    }

    std::string ending = "ended the process early";

private:
    int pipe_;
    const Send& receive_;
    std::string pending_;
};

}  // namespace

std::string run_in_child(unsigned timeout_seconds, const std::function<void(const Send&)>& work,
                         const Send& receive) {
    using Clock = std::chrono::steady_clock;
    std::array<int, 2> pipe{};
    std::fflush(nullptr);
    const pid_t child = pipe2(pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a child process");
    close(pipe[child == 0 ? 0 : 1]);
    if (child == 0) be_child(pipe[1], work);

    Listener listener(pipe[0], receive);
    int status = 0;
    bool hung = false;
    for (auto last_heard = Clock::now(); waitpid(child, &status, WNOHANG) == 0;) {
        if (listener.listen(std::chrono::milliseconds(50))) last_heard = Clock::now();
        hung = hung || Clock::now() - last_heard > std::chrono::seconds(timeout_seconds);
        if (hung) kill(child, SIGKILL);
    }
    while (listener.listen(std::chrono::milliseconds(0))) {
    }
    close(pipe[0]);

    if (hung) return "hung: it was silent for " + std::to_string(timeout_seconds) + " s";
    if (WIFSIGNALED(status)) return std::string("crashed: ") + strsignal(WTERMSIG(status));
    return WEXITSTATUS(status) != 0 ? "ended the process with status " + std::to_string(WEXITSTATUS(status))
                                    : listener.ending;
}

}  // namespace parctl
