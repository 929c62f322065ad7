#include "request/access_check.h"

#include "expr/fault.h"

namespace libpar {

AccessCheck::AccessCheck(const Forall& forall)
    : input_count_(forall.in.columns.size()), arrays_(forall.in.columns.begin(), forall.in.columns.end()) {
    arrays_.insert(arrays_.end(), forall.out.columns.begin(), forall.out.columns.end());
}

Error AccessCheck::error(int64_t code) const {
    const auto [element, array, is_write] = expr::Fault::from(code);
    const std::string what = concat("element ", element, is_write ? " stores" : " reads", " out of range");
    if (array >= arrays_.size()) return {PAR_ERROR_INDEX, what};
    const bool is_input = array < input_count_;
    return {PAR_ERROR_INDEX,
            concat(what, ": ", is_input ? "in[" : "out[", is_input ? array : array - input_count_, "] has ",
                   counted(arrays_[array].size, concat(type_name(arrays_[array].type), " element")))};
}

}  // namespace libpar
