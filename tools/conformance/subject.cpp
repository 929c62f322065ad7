#include "conformance/subject.h"

#include <sched.h>

#include <array>
#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <stdexcept>

namespace conformance {
namespace {

template <class T>
std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

// What a backend must leave as it was, by name.
std::vector<std::pair<std::string, std::string>> process_state() {
    cpu_set_t cpus{};
    sched_getaffinity(0, sizeof cpus, &cpus);
    const volatile float tiny = 1e-38F;
    std::string handlers;
    for (int signal = 1; signal < SIGSYS; ++signal) {
        struct sigaction action {};
        sigaction(signal, nullptr, &action);
        handlers += bytes_of(action.sa_handler);
    }
    return {
        {"the thread's affinity", bytes_of(cpus)},
        {"the floating-point mode", bytes_of(std::fegetround()) + bytes_of(tiny * tiny * 1e30F + tiny / 8)},
        {"a signal handler", handlers}};
}

}  // namespace

void require_ok(par_status status) {
    if (status != PAR_OK) throw std::runtime_error(par_last_error());
}

Context create_context(par_options options) {
    options.struct_size = sizeof options;
    par_context* context = nullptr;
    require_ok(par_context_create(&options, &context));
    return {context, par_context_destroy};
}

par_context_info describe(par_context* context) {
    par_context_info info{.struct_size = sizeof info};
    require_ok(par_context_describe(context, &info));
    return info;
}

par_backend_info describe_backend(const std::string& name) {
    par_backend_info info{.struct_size = sizeof info};
    require_ok(par_backend_describe(name.substr(0, name.find(':')).c_str(), &info));
    return info;
}

Subject::Subject(const Setup& setup) : placement(setup.placement), process_before_(process_state()) {
    const par_backend_info info = describe_backend(setup.backend);
    backend = info.name;
    has_executor = (info.parts & (PAR_PART_EXECUTOR | PAR_PART_MEMORY)) == PAR_PART_EXECUTOR;
    par_options options{.backend = setup.backend.c_str(),
                        .host_backend = has_executor ? setup.backend.c_str() : "builtin",
                        .threads = setup.threads,
                        .strict = PAR_ON,
                        .deterministic = PAR_OFF,
                        .asynchronous = placement == Placement::kQueued ? PAR_ON : PAR_OFF};
    if (!setup.instruction_set.empty()) setenv("PAR_INSTRUCTION_SET", setup.instruction_set.c_str(), 1);
    context_ = create_context(options);
    options.deterministic = PAR_ON;
    deterministic_ = create_context(options);
    if (!setup.instruction_set.empty()) unsetenv("PAR_INSTRUCTION_SET");

    const par_context_info context = describe(get());
    constexpr std::array kPlacements{"host arrays", "device arrays", "device arrays, asynchronously",
                                     "host and device arrays"};
    description =
        setup.backend + ", " +
        (has_executor ? std::to_string(context.threads) +
                            (context.threads == 1 ? " thread, " : " threads, ") + context.instruction_set
                      : kPlacements.at(static_cast<size_t>(placement)));
}

std::string Subject::find_side_effect() const {
    const auto now = process_state();
    for (size_t k = 0; k < now.size(); ++k) {
        if (now[k] != process_before_[k]) return now[k].first + " was changed";
    }
    return "";
}

std::vector<Subject> subjects_for(const std::string& backend) {
    // More than most machines give a small call, and prime, so that nothing divides evenly.
    constexpr uint32_t kManyThreads = 7;
    std::vector<Subject> subjects{Subject({.backend = backend})};
    if (describe_backend(backend).device_count != 0) {
        for (const Placement placement : {Placement::kDevice, Placement::kQueued, Placement::kMixed}) {
            subjects.emplace_back(Setup{.backend = backend, .placement = placement});
        }
    } else if (const Subject crowded({.backend = backend, .threads = kManyThreads});
               crowded.description != subjects[0].description) {
        subjects.push_back(crowded);
    }
    return subjects;
}

}  // namespace conformance
