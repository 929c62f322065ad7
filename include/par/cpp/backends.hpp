// Which backends there are, which one ran, and the log.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "par/backends.h"
#include "par/cpp/detail/sink_stack.hpp"
#include "par/cpp/error.hpp"
#include "par/log.h"

namespace par {
namespace detail {

template <class List>
List listed_by(const char* (*entry)(size_t)) {
    List entries;
    while (const char* next = entry(entries.size())) entries.emplace_back(next);
    return entries;
}

}  // namespace detail

inline std::string version() { return par_version(); }

// The backend that ran this thread's last algorithm.
inline std::string last_backend() { return par_last_backend(); }

template <class List = std::vector<std::string>>
List backend_names() {
    return detail::listed_by<List>(par_backend_name);
}

template <class List = std::vector<std::string>>
List plugin_folders() {
    return detail::listed_by<List>(par_plugin_folder);
}

// The struct may grow, so no caller may be linked to another release's copy of this function.
[[gnu::always_inline]] inline par_backend_info describe_backend(const std::string& name) {
    par_backend_info info = {};
    info.struct_size = sizeof info;
    detail::check(par_backend_describe(name.c_str(), &info));
    return info;
}

inline void set_log_level(par_log_level level) { detail::check(par_set_log_level(level)); }

// The process's log goes to write(level, line) of the newest live log_sink, or to stderr once there is none.
// Sinks may be destroyed in any order, on any thread.
// `write` must not call libpar. If it throws, the line is dropped.
template <class Write>
class [[gnu::abi_tag("stacked")]] log_sink {
public:
    explicit log_sink(Write write) : write_(std::move(write)), entry_(pass_on, this) {}
    log_sink(const log_sink&) = delete;
    log_sink& operator=(const log_sink&) = delete;

private:
    static void pass_on(void* self, par_log_level level, const char* line) noexcept {
        try {
            static_cast<log_sink*>(self)->write_(level, line);
        } catch (...) {
        }
    }

    Write write_;
    detail::StackedSink entry_;  // It comes last, so that lines arrive only while `write_` is alive.
};

}  // namespace par
