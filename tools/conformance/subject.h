#pragma once

#include <memory>
#include <string>
#include <vector>

#include "par/par.h"

namespace conformance {

enum class Placement : uint8_t {
    kHost,
    kDevice,
    kQueued,  // on the device, with an asynchronous context
    kMixed,   // every other array on the device
};

struct Setup {
    std::string backend;          // perhaps with a device number
    uint32_t threads = 0;         // 0 for the default
    std::string instruction_set;  // empty for the best
    Placement placement = Placement::kHost;
};

using Context = std::shared_ptr<par_context>;

// These throw if libpar refuses.
void require_ok(par_status status);
Context create_context(par_options options);
par_context_info describe(par_context* context);
par_backend_info describe_backend(const std::string& name);

// One way of using one backend. Its contexts are strict, so that no fallback can pass for it.
class Subject {
public:
    explicit Subject(const Setup& setup);

    par_context* get() const { return context_.get(); }
    par_context* deterministic() const { return deterministic_.get(); }

    // How the program's process differs from before the backend was opened; empty if it does not.
    std::string find_side_effect() const;

    std::string backend;  // the name alone
    std::string description;
    Placement placement;
    bool has_executor;

private:
    std::vector<std::pair<std::string, std::string>> process_before_;
    Context context_;
    Context deterministic_;
};

// The ways in which a backend is checked: a few thread counts, or each placement of arrays.
std::vector<Subject> subjects_for(const std::string& backend);

}  // namespace conformance
