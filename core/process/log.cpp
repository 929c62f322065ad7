// The only file that includes spdlog, which is slow to compile.
#include "process/log.h"

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>

#include "process/environment.h"
#include "process/fork.h"
#include "process/locks.h"
#include "process/once.h"

namespace libpar {
namespace {

struct Level {
    std::string_view name;
    spdlog::level::level_enum in_spdlog;
};

// Indexed by par_log_level.
constexpr std::array<Level, 5> kLevels{{{"off", spdlog::level::off},
                                        {"error", spdlog::level::err},
                                        {"warn", spdlog::level::warn},
                                        {"info", spdlog::level::info},
                                        {"debug", spdlog::level::debug}}};

constexpr par_log_level kUnread = -1;
constexpr size_t kMostRememberedWarnings = 1024;  // bounds the memory that their topics take

constinit std::atomic<par_log_level> threshold = kUnread;

// Read under Lock::kSink, and written under that and Lock::kState.
constinit par_log_fn program_sink = nullptr;
constinit void* program_sink_user = nullptr;
constinit uint32_t forks_before_program_sink = 0;

class Sink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
    void sink_it_(const spdlog::details::log_msg& message) override {
        const auto* level = std::ranges::find(kLevels, message.level, &Level::in_spdlog);
        const std::string text(message.payload.data(), message.payload.size());
        // A sink that a fork has interrupted may hold its own lock for ever.
        if (program_sink == nullptr || fork_history().forks_inside_sink != forks_before_program_sink) {
            std::fputs(concat("libpar ", level->name, ": ", text, '\n').c_str(), stderr);
            return;
        }
        try {
            program_sink(program_sink_user, static_cast<par_log_level>(level - kLevels.data()), text.c_str());
        } catch (...) {
            std::fputs("libpar error: the program's log sink threw an exception\n", stderr);
        }
    }
    void flush_() override {}
};

// This logger stays out of spdlog's registry, which the program may use too.
struct Logger {
    Logger() {
        logger.set_level(spdlog::level::debug);
        logger.set_error_handler([](const std::string& /*dropped*/) {});
    }

    bool is_news(std::string_view topic) {
        const auto lock = hold(Lock::kState);
        if (warnings.contains(topic)) return false;
        if (warnings.size() == kMostRememberedWarnings) warnings.clear();
        warnings.emplace(topic);
        return true;
    }

    spdlog::logger logger{"libpar", std::make_shared<Sink>()};
    std::set<std::string, std::less<>> warnings;
};

// If there is a topic, only the first message on it is written.
void write(par_log_level level, std::string_view message, std::string_view topic) noexcept {
    if (!logs(level)) return;
    try {
        auto& state = singleton<Logger>();
        if (!topic.empty() && !state.is_news(topic)) return;
        const auto lock = hold(Lock::kSink);
        // This overload takes the text as it is, not as a format.
        state.logger.log(kLevels[level].in_spdlog, spdlog::string_view_t(message.data(), message.size()));
    } catch (...) {
        return;
    }
}

par_log_level level_from_environment() noexcept {
    try {
        // routing/settings.cpp reports a bad value, since it knows whether the context is strict.
        return parse_log_level(environment_value("PAR_LOG")).value_or(PAR_LOG_WARN);
    } catch (const std::bad_alloc&) {
        return PAR_LOG_WARN;
    }
}

}  // namespace

std::optional<par_log_level> parse_log_level(std::string_view text) {
    const std::string name = lower_case(text);
    if (name == "warning") return PAR_LOG_WARN;
    const auto* level = std::ranges::find(kLevels, name, &Level::name);
    if (level == kLevels.end()) return std::nullopt;
    return static_cast<par_log_level>(level - kLevels.data());
}

bool logs(par_log_level level) noexcept {
    par_log_level current = threshold.load(std::memory_order_relaxed);
    if (current == kUnread) {
        threshold.compare_exchange_strong(current, level_from_environment());
        current = threshold.load();
    }
    return level > PAR_LOG_OFF && level <= current;
}

void set_log_level(par_log_level level) { threshold.store(level); }

void set_log_sink(par_log_fn sink, void* user) {
    const auto between_lines = hold(Lock::kSink);
    const auto between_forks = hold(Lock::kState);
    program_sink = sink;
    program_sink_user = user;
    forks_before_program_sink = fork_history().forks_inside_sink;
}

void log_line(par_log_level level, std::string_view message) noexcept { write(level, message, {}); }

void warn_once(std::string_view topic, std::string_view message) noexcept {
    write(PAR_LOG_WARN, message, topic);
}

}  // namespace libpar
