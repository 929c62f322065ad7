// Direct host access to a view's elements, for code that does not run as a C callback.
#pragma once

#include <cstring>

#include "par/cpp/detail/call.hpp"
#include "par/cpp/detail/operator.hpp"
#include "par/cpp/detail/storage.hpp"
#include "par/cpp/view.hpp"

namespace par::detail {

template <class T>
struct Strided {
    T& operator[](size_t index) const {
        return *reinterpret_cast<T*>(first + static_cast<ptrdiff_t>(index) * stride);
    }

    Strided from(size_t index) const { return {first + static_cast<ptrdiff_t>(index) * stride, stride}; }

    bool is_packed() const { return stride == static_cast<ptrdiff_t>(sizeof(T)); }

    std::byte* first;
    ptrdiff_t stride;
};

// Gives the host a view's elements. If they are on a device, it holds a copy until write_back().
template <class T>
class OnHost {
public:
    OnHost(Call& call, view<T> range) : original_(range.native()), array_(original_), call_(call) {
        if (array_.size != 0 && array_.data == nullptr)
            call.reject("a range has elements, but a null pointer");
        if (range.is_on_device()) download();
    }

    size_t size() const { return array_.size; }
    Strided<T> elements() const { return {static_cast<std::byte*>(array_.data), stride_of(array_)}; }

    void write_back() const {
        if (!std::is_const_v<T> && original_.space != 0)
            call_.check(par_copy(call_.context, array_, original_));
    }

private:
    // The copy is a callback transform, so that it counts as a fallback: libpar warns once, and refuses it in
    // strict mode.
    void download() {
        copy_ = Storage<std::remove_cv_t<T>>(array_.size);
        array_ = host_array(copy_.data(), array_.size, array_.type);
        const par_map_fn pass_on = [](void* /*user*/, const void* const* in, void* out, size_t /*first*/,
                                      size_t count) {
            std::memmove(out, in[0], count * sizeof(T));
            return int32_t{0};
        };
        par_array from = original_;
        par_array to = array_;
        const par_type bytes = from.type = to.type = kRecordFlag | static_cast<par_type>(sizeof(T));
        const Operator op = make_operator(par_op_map_callback, pass_on, nullptr, &bytes, size_t{1}, bytes);
        call_.check(par_transform(call_.context, &from, 1, to, op.get()));
    }

    par_array original_;
    par_array array_;
    const Call& call_;
    Storage<std::remove_cv_t<T>> copy_;
};

}  // namespace par::detail
