#include "conformance/guarded_array.h"

#include <algorithm>
#include <type_traits>

#include "conformance/subject.h"

namespace conformance {
namespace {

constexpr size_t kGuardBytes = 512;
constexpr std::byte kGuard{0xa5};

size_t alignment_of(const Column& column) { return is_record(column.type) ? 1 : column.element_size; }

// Calls body(width). The width of a number is a constant, so that copying or comparing one is not a call.
template <class Body>
auto with_width(size_t width, const Body& body) {
    switch (width) {
        case 1: return body(std::integral_constant<size_t, 1>());
        case 2: return body(std::integral_constant<size_t, 2>());
        case 4: return body(std::integral_constant<size_t, 4>());
        case 8: return body(std::integral_constant<size_t, 8>());
        default: return body(width);
    }
}

void copy_strided(std::byte* to, ptrdiff_t to_stride, const std::byte* from, ptrdiff_t from_stride,
                  const Column& shape) {
    const auto count = static_cast<ptrdiff_t>(shape.size);
    with_width(shape.element_size, [=](auto width) {
        for (ptrdiff_t j = 0; j < count; ++j) std::memcpy(to + j * to_stride, from + j * from_stride, width);
    });
}

}  // namespace

GuardedArray::GuardedArray(const Argument& argument)
    : argument_(argument),
      lead_(kGuardBytes + (argument.layout == Layout::kOffset ? alignment_of(argument.before) : 0)),
      pitch_(argument.before.element_size +
             (argument.layout == Layout::kStrided ? 2 * alignment_of(argument.before) : 0)),
      bytes_(lead_ + argument.before.size * pitch_ + kGuardBytes, kGuard) {
    const Column& column = argument.before;
    if (argument.layout == Layout::kPacked || argument.layout == Layout::kOffset) {
        std::copy_n(column.bytes.data(), column.bytes.size(), &bytes_[lead_]);
        return;
    }
    if (column.size != 0)
        copy_strided(&bytes_[offset_of(0)], stride(), column.at(0),
                     static_cast<ptrdiff_t>(column.element_size), column);
}

ptrdiff_t GuardedArray::stride() const {
    const auto pitch = static_cast<ptrdiff_t>(pitch_);
    return argument_.layout == Layout::kBackwards ? -pitch : pitch;
}

size_t GuardedArray::offset_of(size_t index) const {
    return lead_ +
           (argument_.layout == Layout::kBackwards ? argument_.before.size - 1 - index : index) * pitch_;
}

void GuardedArray::upload(par_context* context) {
    const auto free_array = [context](par_array* array) {
        par_free(context, *array);
        delete array;
    };
    on_device_ = std::shared_ptr<par_array>(new par_array{}, free_array);
    require_ok(par_alloc(context, bytes_.size(), PAR_U8, on_device_.get()));
    require_ok(par_copy(context, par_host_array(bytes_.data(), bytes_.size(), PAR_U8), *on_device_));
    // A download that does nothing must not leave the data that was uploaded.
    std::memset(bytes_.data(), std::to_integer<int>(~kGuard), bytes_.size());
}

void GuardedArray::download(par_context* context) {
    if (on_device_)
        require_ok(par_copy(context, *on_device_, par_host_array(bytes_.data(), bytes_.size(), PAR_U8)));
}

par_array GuardedArray::view() {
    const Column& column = argument_.before;
    auto* base = on_device_ ? static_cast<std::byte*>(on_device_->data) : bytes_.data();
    par_array array{column.size == 0 ? nullptr : base + offset_of(0), column.size, 0, column.type,
                    on_device_ ? on_device_->space : 0};
    if (argument_.layout != Layout::kPacked) array.stride = stride();
    return array;
}

Column GuardedArray::elements() const {
    Column column(argument_.before.type, argument_.before.size);
    if (argument_.layout == Layout::kPacked || argument_.layout == Layout::kOffset) {
        std::copy_n(&bytes_[lead_], column.bytes.size(), column.bytes.begin());
        return column;
    }
    if (column.size != 0)
        copy_strided(column.at(0), static_cast<ptrdiff_t>(column.element_size), &bytes_[offset_of(0)],
                     stride(), column);
    return column;
}

std::optional<std::string> GuardedArray::find_fault() const {
    std::optional<std::string> fault = find_broken_guard();
    return fault ? fault : find_wrong_element();
}

std::optional<std::string> GuardedArray::find_wrong_element() const {
    const Column& expected = argument_.after ? *argument_.after : argument_.before;
    const bool is_packed = argument_.layout == Layout::kPacked || argument_.layout == Layout::kOffset;
    if (expected.size == 0 ||
        (is_packed && std::memcmp(&bytes_[lead_], expected.at(0), expected.bytes.size()) == 0))
        return std::nullopt;
    const size_t wrong = with_width(expected.element_size, [&](auto width) {
        for (size_t j = 0; j < expected.size; ++j) {
            const std::byte* actual = &bytes_[offset_of(j)];
            if (std::memcmp(actual, expected.at(j), width) == 0) continue;
            if (!argument_.match || !argument_.match(expected.type, actual, expected.at(j))) return j;
        }
        return expected.size;
    });
    if (wrong == expected.size) return std::nullopt;
    return argument_.name + "[" + std::to_string(wrong) + "] is " +
           format_element(expected.type, &bytes_[offset_of(wrong)]) + ", but should " +
           (argument_.after ? "be " : "still be ") + format_element(expected.type, expected.at(wrong));
}

std::optional<std::string> GuardedArray::find_broken_guard() const {
    const auto intact = [&](size_t first, size_t count) {
        return std::all_of(&bytes_[first], &bytes_[first] + count,
                           [](std::byte byte) { return byte == kGuard; });
    };
    const Column& column = argument_.before;
    if (!intact(0, lead_) || !intact(bytes_.size() - kGuardBytes, kGuardBytes)) {
        const bool before_start = intact(0, lead_) == (argument_.layout == Layout::kBackwards);
        return std::string("memory ") + (before_start ? "before the start of " : "past the end of ") +
               argument_.name + " was written";
    }
    for (size_t j = 0; pitch_ != column.element_size && j < column.size; ++j) {
        if (intact(offset_of(j) + column.element_size, pitch_ - column.element_size)) continue;
        return "the gap after " + argument_.name + "[" + std::to_string(j) + "] was written";
    }
    return std::nullopt;
}

}  // namespace conformance
