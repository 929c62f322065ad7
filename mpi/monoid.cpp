#include "monoid.h"

#include <algorithm>
#include <cstring>

namespace libpar::mpi {
namespace {

par_fold_info describe(const Table& in, const Table& out, const par_op* op, const void* init,
                       bool is_exclusive) {
    par_fold_info info{.struct_size = sizeof info};
    check(par_fold_describe(in, out, op, init, is_exclusive ? 1 : 0, &info));
    return info;
}

par_op_info describe(const par_op* op) {
    par_op_info info{.struct_size = sizeof info};
    check(par_op_describe(op, &info));
    return info;
}

// The caller's own text might spell other built-ins, or none, in the accumulators' types.
std::string text_of(const std::vector<int32_t>& builtins) {
    static constexpr std::array<const char*, 8> kFunctions{"", "", "", "min", "max", "", "", ""};
    static constexpr std::array kJoins{"", "+", "*", ",", ",", "&", "|", "^"};
    std::string text =
        concat("(", numbered("a", builtins.size()), ",", numbered("b", builtins.size()), ")=>(");
    for (size_t k = 0; k < builtins.size(); ++k) {
        const std::string column = std::to_string(k);
        text += concat(kFunctions[builtins[k]], "(a", column, kJoins[builtins[k]], "b", column,
                       k + 1 < builtins.size() ? ")," : "))");
    }
    return text;
}

}  // namespace

Monoid::Monoid(Call& call, const Table& in, const Table& out, const par_op* op, const void* init,
               bool is_exclusive)
    : Monoid(call, out, op, init, describe(in, out, op, init, is_exclusive)) {
    const par_op_info info = describe(op_);
    keeps_order_ = !has_builtins();
    for (size_t k = 0; k < builtins_.size(); ++k) keeps_order_ = keeps_order_ || rounding_builtin(k) != 0;

    // A record's padding may hold anything, so its bytes are not compared.
    const bool is_record = layout_.types()[0] > PAR_VIEW;
    call.terms.add_types("the input", in.types())
        .add_types("the output", out.types())
        .add("the operator", is_callback() ? "a callback" : info.text,
             std::as_bytes(std::span(&info.values_hash, 1)))
        .add("init", this->init() != nullptr ? "given" : "NULL",
             {init_.data(), is_record ? 0 : init_.size()});
}

Monoid::Monoid(Call& call, const Table& out, const par_op* op, const void* init, const par_fold_info& info)
    : call_(call),
      layout_({info.accumulators, info.accumulators + info.count}),
      builtins_(info.builtins, info.builtins + info.count),
      bools_(out.types()),
      op_(op),
      leaf_size_(info.leaf_size),
      init_(info.has_init != 0 ? layout_.row_bytes() : 0),
      rows_(3 * layout_.row_bytes()),
      operands_(layout_.table(rows_.data(), 2)),
      result_(layout_.table(rows_.data() + 2 * layout_.row_bytes(), 1)) {
    std::ranges::replace_if(
        bools_, [](par_type type) { return type != PAR_BOOL; }, 0);
    const void* const converted = info.accumulators[0] > PAR_VIEW ? init : info.init;
    std::copy_n(static_cast<const std::byte*>(converted), init_.size(), init_.data());
    if (!has_builtins()) return;
    const bool is_one_builtin = std::ranges::count(builtins_, builtins_[0]) == std::ssize(builtins_);
    if (!is_one_builtin) own_op_ = parse(text_of(builtins_));
    op_ = is_one_builtin ? par_op_builtin(builtins_[0]) : own_op_.get();
}

void Monoid::begin(size_t own_size) {
    call_.begin();
    if (is_callback()) most_elements_ = call_.total_size(own_size);
}

uint64_t Monoid::room_at(uint64_t position) const {
    if (!keeps_order_) return 0;
    return position % leaf_size_ != 0 ? leaf_size_ - position % leaf_size_ : position & (0 - position);
}

int32_t Monoid::rounding_builtin(size_t column) const {
    const int32_t builtin = builtins_[column];
    return is_float(layout_.types()[column]) && (builtin == PAR_OP_SUM || builtin == PAR_OP_PRODUCT) ? builtin
                                                                                                     : 0;
}

Table Monoid::accumulators_of(const Table& in) const {
    return in.converted(bools_).converted(layout_.types());
}

void Monoid::combine(const std::byte* left, const std::byte* right, std::byte* result) const {
    const size_t bytes = layout_.row_bytes();
    std::copy_n(left, bytes, rows_.data());
    std::copy_n(right, bytes, rows_.data() + bytes);
    check(par_reduce(call_.serial, operands_, result_, op_, nullptr));
    std::copy_n(rows_.data() + 2 * bytes, bytes, result);
}

void Monoid::reduce(const std::byte* rows, size_t count, std::byte* result) const {
    const size_t bytes = layout_.row_bytes();
    if (count != 1) check(par_reduce(call_.serial, layout_.table(rows, count), result_, op_, nullptr));
    std::memmove(result, count != 1 ? rows_.data() + 2 * bytes : rows, bytes);
}

}  // namespace libpar::mpi
