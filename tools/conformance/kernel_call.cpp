#include "conformance/kernel_call.h"

namespace conformance {

void KernelCall::input(const std::string& name, Column elements) {
    arguments_.push_back(packed_input(name, std::move(elements)));
    ++in_count_;
}

void KernelCall::output(const std::string& name, Column before, Column after) {
    arguments_.push_back({name, Layout::kPacked, std::move(before), std::move(after), same_number});
    ++out_count_;
}

void KernelCall::reduction(int32_t builtin, Column total, std::optional<int64_t> position) {
    const std::string number = std::to_string(reductions_.size());
    arguments_.push_back(
        conformance::output("total " + number, Layout::kPacked, std::move(total), same_number));
    if (position)
        arguments_.push_back(
            conformance::output("position " + number, Layout::kPacked, Column::of<int64_t>({*position})));
    reductions_.push_back({builtin, position.has_value()});
}

Trial KernelCall::trial(const std::string& fault) const {
    KernelCall own = *this;
    Trial made{.arguments = std::move(own.arguments_),
               .is_deterministic = true,
               .status = fault.empty() ? PAR_OK : PAR_ERROR_INDEX};
    made.call = [own, fault](par_context* context, const Arrays& arrays) {
        std::vector<par_reduction> reductions;
        const par_array* next = arrays.data() + own.in_count_ + own.out_count_;
        for (const auto [builtin, has_position] : own.reductions_) {
            reductions.push_back({par_op_builtin(builtin), *next++, {}});
            if (has_position) reductions.back().position = *next++;
        }
        par_status status = par_forall(context, own.extents_.data(), own.extents_.size(), own.layout_,
                                       arrays.data(), own.in_count_, arrays.data() + own.in_count_,
                                       own.out_count_, own.body_.get(), reductions.data(), reductions.size());
        if (status == PAR_OK && !fault.empty()) status = par_wait(context);
        if (status == PAR_ERROR_INDEX &&
            (fault.empty() || std::string(par_last_error()).find(fault) == std::string::npos))
            throw std::runtime_error(std::string("it says \"") + par_last_error() + "\", not \"" + fault +
                                     '"');
        return status;
    };
    return made;
}

}  // namespace conformance
