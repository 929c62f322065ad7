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
        // The call may be short of memory, so nothing here allocates.
        std::array<par_reduction, PAR_MOST_REDUCTIONS> reductions{};
        const par_array* next = arrays.data() + own.in_count_ + own.out_count_;
        for (size_t k = 0; k < own.reductions_.size(); ++k) {
            reductions[k] = {par_op_builtin(own.reductions_[k].builtin), *next++, {}};
            if (own.reductions_[k].has_position) reductions[k].position = *next++;
        }
        par_status status =
            par_forall(context, own.extents_.data(), own.extents_.size(), own.layout_, arrays.data(),
                       own.in_count_, arrays.data() + own.in_count_, own.out_count_, own.body_.get(),
                       reductions.data(), own.reductions_.size());
        if (status == PAR_OK && !fault.empty()) status = par_wait(context);
        const auto says = [](const char* part) { return std::strstr(par_last_error(), part) != nullptr; };
        // The core has shorter words for when it has no memory for these.
        if (status == PAR_ERROR_INDEX && !says(fault.c_str()) && !says("an element stores or reads"))
            throw std::runtime_error(std::string("it says \"") + par_last_error() + "\", not \"" + fault +
                                     '"');
        return status;
    };
    return made;
}

}  // namespace conformance
