#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include "par/cpp/move.hpp"

namespace par {

// Leaves a new vector's elements unset.
struct uninitialized_t {};
inline constexpr uninitialized_t uninitialized{};  // NOLINT(readability-identifier-naming)

namespace detail {

// Owns memory from par_alloc, and frees it in the same context, after the work that is queued there.
class Allocation {
public:
    Allocation() = default;
    explicit Allocation(std::shared_ptr<par_context> context) : context_(std::move(context)) {}
    Allocation(std::shared_ptr<par_context> context, size_t size, par_type type)
        : context_(std::move(context)) {
        check(par_alloc(context_.get(), size, type, &array_));
    }
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() {
        if (array_.data != nullptr) par_free(context_.get(), array_);
    }

    void swap(Allocation& other) noexcept {
        context_.swap(other.context_);
        std::swap(array_, other.array_);
    }

    const std::shared_ptr<par_context>& context() const noexcept { return context_; }
    const par_array& array() const noexcept { return array_; }

private:
    std::shared_ptr<par_context> context_;
    par_array array_ = {};
};

}  // namespace detail

// Elements in the backend's memory: on the context's device, or on the host if it has none.
// Since they may not be on the host, they are read and written by calls, never through references.
template <class T>
class vector {
    static_assert(detail::kIsPlain<T> && !std::is_const_v<T>,
                  "libpar: a par::vector's elements must be trivially copyable, and not const");

    template <class Range>
    using IfOtherRange = detail::If<detail::kIsRange<const Range> && !std::is_base_of_v<vector, Range> &&
                                    detail::kIsSameElement<detail::ValueOf<const Range>, T>>;

public:
    using value_type = T;

    vector() noexcept = default;
    explicit vector(const policy& where) : memory_(where.share()) {}

    vector(const policy& where, size_t size, uninitialized_t /*unset*/)
        : memory_(where.share(), size, kType), size_(size) {}
    vector(const policy& where, size_t size, const T& value = T()) : vector(where, size, uninitialized) {
        par::fill(own_policy(), *this, value);
    }
    template <class Range, detail::If<detail::kIsRange<const Range>> = 0>
    vector(const policy& where, const Range& range) : vector(where) {
        assign(range);
    }
    vector(const policy& where, std::initializer_list<T> values) : vector(where) { assign(values); }

    vector(size_t size, uninitialized_t unset) : vector(device, size, unset) {}
    explicit vector(size_t size, const T& value = T()) : vector(device, size, value) {}
    template <class Range, IfOtherRange<Range> = 0>
    vector(const Range& range) : vector(device, range) {}
    vector(std::initializer_list<T> values) : vector(device, values) {}

    // A copy uses the original's context. Assignment keeps the target's context, but reallocates.
    vector(const vector& other) : memory_(other.memory_.context()) { assign(other); }
    vector(vector&& other) noexcept { swap(other); }
    vector& operator=(const vector& other) {
        if (this != &other) assign(other);
        return *this;
    }
    vector& operator=(vector&& other) noexcept {
        vector(std::move(other)).swap(*this);
        return *this;
    }
    template <class Range, IfOtherRange<Range> = 0>
    vector& operator=(const Range& range) {
        assign(range);
        return *this;
    }
    vector& operator=(std::initializer_list<T> values) {
        assign(values);
        return *this;
    }

    void swap(vector& other) noexcept {
        memory_.swap(other.memory_);
        std::swap(size_, other.size_);
    }

    size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    bool is_on_device() const noexcept { return memory_.array().space != 0; }

    // This is for the device's own runtime. Where there is no device, it is a pointer to the host's memory.
    T* device_data() noexcept { return static_cast<T*>(memory_.array().data); }
    const T* device_data() const noexcept { return static_cast<const T*>(memory_.array().data); }

    // These throw if the elements are on a device.
    T* host_data() { return const_cast<T*>(std::as_const(*this).host_data()); }
    const T* host_data() const {
        if (is_on_device())
            detail::reject(
                "par::vector::host_data: the elements are on a device; use par::forall, or copy them with "
                "to_host()");
        return device_data();
    }

    // These two only say what to write.
    template <class Never = void>
    T* data() const {
        static_assert(detail::kNever<Never>,
                      "libpar: a par::vector may be on a device; call host_data() or device_data()");
        return nullptr;
    }
    template <class Index>
    T operator[](const Index& /*index*/) const {
        static_assert(detail::kNever<Index>,
                      "libpar: a par::vector has no []; call get(i), or in a lambda capture par::indexed(v) "
                      "or par::writable(v)");
        return T();
    }

    par_array native() const noexcept {
        return {memory_.array().data, size_, 0, kType, memory_.array().space};
    }

    // Each get or set is a separate transfer, so use them for only a few elements.
    T get(size_t index) const {
        T value = T();
        par::copy(own_policy(), par::slice(*this, index, 1), view(std::addressof(value), 1));
        return value;
    }
    void set(size_t index, const T& value) { par::fill(own_policy(), par::slice(*this, index, 1), value); }

    std::vector<T> to_host() const {
        if constexpr (std::is_same_v<T, bool>) {
            std::vector<uint8_t> bytes(size_);
            par::copy(own_policy(), view<const uint8_t>(native()), bytes);
            return {bytes.begin(), bytes.end()};
        } else {
            std::vector<T> values(size_);
            par::copy(own_policy(), *this, values);
            return values;
        }
    }

    // Shrinking moves nothing, and keeps the memory. After a failure the vector is as it was.
    void resize(size_t size, const T& value = T()) {
        if (size > memory_.array().size) replace_memory(size, *this);
        if (size > size_)
            par::fill(own_policy(), view<T>(par_slice(memory_.array(), size_, size - size_)), value);
        size_ = size;
    }

    void clear() noexcept { size_ = 0; }

private:
    static constexpr par_type kType = detail::type_of<T>();

    policy own_policy() const noexcept { return memory_.context().get(); }

    template <class Range>
    void assign(const Range& range) {
        const size_t size = detail::array_of(range).size;
        replace_memory(size, range);
        size_ = size;
    }

    // `contents` may be a view of the old memory.
    template <class Range>
    void replace_memory(size_t capacity, const Range& contents) {
        detail::Allocation fresh(memory_.context(), capacity, kType);
        par::copy(own_policy(), contents,
                  par::slice(view<T>(fresh.array()), 0, detail::array_of(contents).size));
        memory_.swap(fresh);
    }

    detail::Allocation memory_;
    size_t size_ = 0;
};

template <class Range, detail::If<detail::kIsRange<const Range>> = 0>
vector(const Range&) -> vector<detail::ValueOf<const Range>>;
template <class Range, detail::If<detail::kIsRange<const Range>> = 0>
vector(const policy&, const Range&) -> vector<detail::ValueOf<const Range>>;

}  // namespace par
