#include "new_process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace bench {

double time_in_new_process(const Race& race, const std::string& contender, uint64_t seed) {
    std::vector<std::string> words{"/proc/self/exe",
                                   "--only=" + race.entry->name,
                                   "--size=" + std::to_string(race.size),
                                   "--threads=" + std::to_string(race.options->threads),
                                   "--run-once=" + contender,
                                   "--seed=" + std::to_string(seed)};
    for (const Setup& setup : race.setups) {
        if (setup.name() != contender) continue;
        words.push_back("--backends=" + setup.backend);
    }
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    int status = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    // The child prints one number, which the pipe holds until it is read.
    std::array<char, 64> printed{};
    const bool succeeded = status == 0 && waitpid(child, &status, 0) == child && status == 0 &&
                           read(ends[0], printed.data(), printed.size() - 1) > 0;
    close(ends[0]);
    if (!succeeded) throw std::runtime_error("the new process for " + contender + " failed");
    return std::stod(printed.data());
}

}  // namespace bench
