#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <sstream>

namespace tests {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    std::ranges::transform(strings, pointers.begin(),
                           [](const std::string& text) { return const_cast<char*>(text.c_str()); });
    return pointers;
}

std::vector<std::string> with_emulator(const std::vector<std::string>& command) {
    if (!command[0].starts_with(PAR_BUILD)) return command;
    std::vector<std::string> words;
    std::istringstream emulator(PAR_EMULATOR);
    for (std::string word; emulator >> word;) words.push_back(word);
    words.insert(words.end(), command.begin(), command.end());
    return words;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
    std::string name = (std::filesystem::temp_directory_path() / "libpar-test-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = std::filesystem::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& contents) const {
    const std::filesystem::path file = path_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << contents;
    return file.string();
}

std::string read_file(const std::filesystem::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream contents;
    contents << file.rdbuf();
    return contents.str();
}

Finished run(const std::vector<std::string>& command, const std::vector<std::string>& environment,
             const std::string& folder) {
    std::vector<std::string> variables = environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        const auto overrides = [&](const std::string& own) {
            return own.starts_with(variable.substr(0, variable.find('=') + 1));
        };
        if (variable.starts_with("PAR_") || variable.starts_with("OMP_") ||
            std::ranges::any_of(environment, overrides))
            continue;
        variables.emplace_back(variable);
    }
    const TemporaryFolder outputs;
    const std::string out = outputs.write("out", "");
    const std::string err = outputs.write("err", "");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    const std::vector<std::string> words = with_emulator(command);
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0].c_str(), &actions, nullptr, null_terminated(words).data(),
                                   null_terminated(variables).data());
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (error != 0 || waitpid(child, &status, 0) != child)
        throw std::runtime_error("cannot run " + command[0]);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

std::string in_child(const std::function<std::string()>& work) {
    std::array<int, 2> channel{};
    const pid_t child = pipe(channel.data()) == 0 ? fork() : -1;
    if (child < 0) throw std::runtime_error("cannot fork");
    if (child == 0) {
        // Catch2's handlers would report the child's crash as a test's.
        for (const int fatal : {SIGSEGV, SIGABRT}) std::signal(fatal, SIG_DFL);
        alarm(60);
        try {
            dprintf(channel[1], "%s", work().c_str());
        } catch (const std::exception& exception) {
            dprintf(channel[1], "the child threw: %s", exception.what());
        }
        _exit(0);
    }
    close(channel[1]);
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = read(channel[0], buffer.data(), buffer.size())) > 0;)
        text.append(buffer.data(), count);
    close(channel[0]);
    int status = 0;
    waitpid(child, &status, 0);
    return status == 0 ? text : "the child died with wait status " + std::to_string(status);
}

size_t count_lines(const std::string& text) { return std::ranges::count(text, '\n'); }

}  // namespace tests
