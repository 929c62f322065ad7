// A call of par_forall as a trial.
#pragma once

#include "conformance/operators.h"
#include "conformance/trial.h"

namespace conformance {

class KernelCall {
public:
    KernelCall(Operator body, std::vector<size_t> extents, par_layout layout = PAR_LAYOUT_RIGHT)
        : body_(std::move(body)), extents_(std::move(extents)), layout_(layout) {}

    // The arrays are given in the order of the body's parameters, and then the reductions.
    void input(const std::string& name, Column elements);
    void output(const std::string& name, Column before, Column after);
    void reduction(int32_t builtin, Column total, std::optional<int64_t> position = std::nullopt);

    // With a `fault`, the call must give PAR_ERROR_INDEX in those words.
    Trial trial(const std::string& fault = "") const;

private:
    struct Reduction {
        int32_t builtin;
        bool has_position;
    };

    Operator body_;
    std::vector<size_t> extents_;
    par_layout layout_;
    std::vector<Argument> arguments_;
    size_t in_count_ = 0;
    size_t out_count_ = 0;
    std::vector<Reduction> reductions_;
};

}  // namespace conformance
