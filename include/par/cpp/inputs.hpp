// Inputs other than ranges: an element's index, random access to a whole range, and grid coordinates.
#pragma once

#include <array>

#include "par/cpp/detail/on_host.hpp"
#include "par/cpp/detail/table_reads.hpp"

namespace par {

// Like thrust::counting_iterator, it gives 0, 1, 2 and so on, as int64_t. It needs a size only if no other
// argument of the call has one.
struct [[gnu::abi_tag("view")]] indices {
    indices() { view_.size = PAR_ANY_SIZE; }
    explicit indices(size_t count) : size(count) { view_.size = count; }

    par_array native() const { return detail::view_array(view_, view_.size); }

    std::optional<size_t> size;

private:
    par_view view_ = detail::zip_of(nullptr, 0);
};

// Gives a lambda random access to a range, which it does not own: as an input, or captured by a generic
// lambda. If it is read as x[i + 1], the range may have any size; if as u(i, j - 1), it must have the grid's.
template <class T>
struct indexed : detail::TableReads<indexed<T>, T> {
    template <class Range, detail::If<detail::kIsRange<const Range> && !detail::kIsLazy<Range>> = 0>
    explicit indexed(const Range& range) : elements(range) {}

    size_t size() const noexcept { return elements.size(); }

    // These two are at().
    template <class Index>
    traced<T> operator[](const Index& index) const {
        return this->at(index);
    }
    template <class... Indices>
    traced<T> operator()(const Indices&... place) const {
        return this->at(place...);
    }

    view<const T> elements;

private:
    friend class detail::TableReads<indexed, T>;

    detail::Symbol symbol() const { return detail::captured_symbol<T>(elements.native()); }
};

template <class Range, detail::If<detail::kIsRange<const Range>> = 0>
indexed(const Range&) -> indexed<detail::ValueOf<const Range>>;

enum class layout : par_layout {
    right = PAR_LAYOUT_RIGHT,  // the last index varies fastest in memory, as in C
    left = PAR_LAYOUT_LEFT     // the first does, as in Fortran
};

namespace detail {

struct Shape {
    static constexpr size_t kMostDimensions = 3;

    size_t fastest() const { return order == layout::left ? 0 : rank - 1; }

    size_t cells() const { return extents[0] * (rank > 1 ? extents[1] : 1) * (rank > 2 ? extents[2] : 1); }

    // The stride is counted in elements.
    size_t stride(size_t dimension) const {
        size_t product = 1;
        for (size_t other = 0; other < rank; ++other) {
            if (order == layout::left ? other < dimension : other > dimension) product *= extents[other];
        }
        return product;
    }

    std::array<size_t, kMostDimensions> extents = {};
    size_t rank = 0;  // 0 if the call has no grid
    layout order = layout::right;
};

// This is the ascending order of a sort: integers go by their values, and NaNs go last.
template <class A, class B>
bool goes_before(A a, B b) {
    using Common = std::common_type_t<A, B>;
    if constexpr (std::is_floating_point_v<Common>) {
        return static_cast<Common>(a) < static_cast<Common>(b) ||
               (__builtin_isnan(static_cast<Common>(b)) && !__builtin_isnan(static_cast<Common>(a)));
    } else {
        const bool is_a_negative = std::is_signed_v<A> && static_cast<int64_t>(a) < 0;
        const bool is_b_negative = std::is_signed_v<B> && static_cast<int64_t>(b) < 0;
        return is_a_negative != is_b_negative ? is_a_negative
                                              : static_cast<Common>(a) < static_cast<Common>(b);
    }
}

}  // namespace detail

// As a transform's first input, it gives the lambda an int64_t index for each of its dimensions.
template <size_t kRank>
struct grid {
    static_assert(kRank >= 1 && kRank <= detail::Shape::kMostDimensions,
                  "libpar: a grid has 1 to 3 dimensions");

    template <class... Extents, detail::If<(std::is_integral_v<Extents> && ...)> = 0>
    explicit grid(Extents... sizes) : grid(layout::right, sizes...) {}

    template <class... Extents>
    grid(layout its_order, Extents... sizes) : extents{static_cast<size_t>(sizes)...}, order(its_order) {}

    std::array<size_t, kRank> extents;
    layout order;
};

template <class... Extents>
grid(Extents...) -> grid<sizeof...(Extents)>;
template <class... Extents>
grid(layout, Extents...) -> grid<sizeof...(Extents)>;

// A concrete lambda's argument for a par::indexed input. A read out of range gives T().
template <class T>
class table {
public:
    table(detail::Strided<const T> elements, size_t size, const detail::Shape& shape)
        : elements_(elements),
          size_(size),
          shape_(shape),
          strides_{shape.stride(0), shape.stride(1), shape.stride(2)},
          has_grid_size_(size == shape.cells()) {}

    size_t size() const noexcept { return size_; }

    template <class Index>
    T operator[](Index index) const {
        detail::require_indices<Index>();
        return static_cast<size_t>(index) < size_ ? elements_[static_cast<size_t>(index)] : T();
    }

    template <class... Indices>
    T operator()(Indices... place) const {
        return (*this)[position_of(place...)];
    }

    // The rest are as a traced table's.

    template <class... Indices>
    T at(Indices... place) const {
        const size_t position = position_of(place...);
        if (position >= size_)
            detail::fail(PAR_ERROR_INDEX, "a read is out of range: the table has ", size_, " elements");
        return elements_[position];
    }

    template <class First, class... Rest>
    T value_or(const First& first, const Rest&... rest) const {
        const auto read = [this](const auto& outside, auto... place) {
            const size_t position = this->position_of(place...);
            return position < size_ ? elements_[position] : static_cast<T>(outside);
        };
        return detail::with_outside_first(read, std::tie(first, rest...), std::index_sequence_for<Rest...>());
    }

    template <class Key>
    int64_t lower_bound(Key key) const {
        return count_while([key](T value) { return detail::goes_before(value, key); });
    }
    template <class Key>
    int64_t upper_bound(Key key) const {
        return count_while([key](T value) { return !detail::goes_before(key, value); });
    }

private:
    // This is SIZE_MAX if the place is off the grid.
    template <class... Indices>
    size_t position_of(Indices... place) const {
        detail::require_indices<Indices...>();
        if (sizeof...(Indices) == 1) return (static_cast<size_t>(place) + ...);
        if (sizeof...(Indices) != shape_.rank)
            detail::fail(PAR_ERROR_EXPRESSION,
                         "a read needs a par::grid, and one index for each of its dimensions");
        if (!has_grid_size_)
            detail::reject("an input that is read by several indices must have the grid's size");
        size_t position = 0;
        size_t dimension = 0;
        for (const size_t index : {static_cast<size_t>(place)...}) {
            if (index >= shape_.extents[dimension]) return SIZE_MAX;
            position += index * strides_[dimension++];
        }
        return position;
    }

    template <class Holds>
    int64_t count_while(const Holds& holds) const {
        size_t first = 0;
        for (size_t count = size_; count != 0; count /= 2) {
            const size_t past = first + count - count / 2;
            if (holds(elements_[past - 1])) first = past;
        }
        return static_cast<int64_t>(first);
    }

    detail::Strided<const T> elements_;
    size_t size_;
    detail::Shape shape_;
    std::array<size_t, detail::Shape::kMostDimensions> strides_;
    bool has_grid_size_;
};

// A traced lambda's argument for a par::indexed input. Out of range, [] and () give 0.
template <class T>
class table<traced<T>> : public detail::TableReads<table<traced<T>>, T> {
public:
    table(detail::Symbol array, size_t size) : array_(array), size_(size) {}

    size_t size() const noexcept { return size_; }

    template <class Index>
    traced<T> operator[](const Index& index) const {
        return (*this)(index);
    }

    template <class... Indices>
    traced<T> operator()(const Indices&... place) const {
        return detail::record<T>(this->element(place...));
    }

private:
    friend class detail::TableReads<table, T>;

    detail::Symbol symbol() const { return array_; }

    detail::Symbol array_;
    size_t size_;
};

}  // namespace par
