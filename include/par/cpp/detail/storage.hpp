#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include "par/cpp/error.hpp"

namespace par::detail {

// Owns uninitialised memory for an array of T.
template <class T>
class Storage {
public:
    Storage() = default;
    explicit Storage(size_t size) {
        if (size <= PTRDIFF_MAX / sizeof(T))
            bytes_ = ::operator new(size * sizeof(T), kAlignment, std::nothrow);
        if (bytes_ == nullptr) fail(PAR_ERROR_MEMORY, "cannot allocate ", size, " elements of scratch");
    }
    Storage(Storage&& other) noexcept : bytes_(std::exchange(other.bytes_, nullptr)) {}
    Storage& operator=(Storage&& other) noexcept {
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Storage() { ::operator delete(bytes_, kAlignment); }

    T* data() const noexcept { return static_cast<T*>(bytes_); }

private:
    static constexpr std::align_val_t kAlignment{alignof(T)};

    void* bytes_ = nullptr;
};

}  // namespace par::detail
