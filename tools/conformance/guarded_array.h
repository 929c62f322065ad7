#pragma once

#include <memory>

#include "conformance/trial.h"

namespace conformance {

// An argument's elements in its layout, with guard bytes before, after and between them.
class GuardedArray {
public:
    explicit GuardedArray(const Argument& argument);

    // Moves it, guards and all, to the context's device, and back. These throw if libpar refuses.
    void upload(par_context* context);
    void download(par_context* context);

    par_array view();

    Column elements() const;
    bool is_unchanged() const { return !find_broken_guard() && elements().bytes == argument_.before.bytes; }

    // What is wrong after the call, if anything.
    std::optional<std::string> find_fault() const;

private:
    size_t offset_of(size_t index) const;
    ptrdiff_t stride() const;
    std::optional<std::string> find_wrong_element() const;
    std::optional<std::string> find_broken_guard() const;

    const Argument& argument_;
    size_t lead_;
    size_t pitch_;
    std::vector<std::byte> bytes_;
    std::shared_ptr<par_array> on_device_;
};

}  // namespace conformance
