// Inputs other than ranges: an element's index, random access to a whole range, and grid coordinates.
#pragma once

#include <array>

#include "par/cpp/detail/on_host.hpp"
#include "par/cpp/traced.hpp"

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

// Gives the lambda random access to a range, which it does not own. If it is read as x[i + 1], the range may
// have any size; if as u(i, j - 1), it must have the grid's.
template <class T>
struct indexed {
    template <class Range, detail::If<detail::kIsRange<const Range> && !detail::kIsLazy<Range>> = 0>
    explicit indexed(const Range& range) : elements(range) {}

    view<const T> elements;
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

template <class... Indices>
void require_indices() {
    static_assert((std::is_integral_v<number_t<Indices>> && ...), "libpar: an index must be an integer");
    static_assert(sizeof...(Indices) >= 1 && sizeof...(Indices) <= Shape::kMostDimensions,
                  "libpar: a read takes one index for each of the grid's dimensions");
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
        detail::require_indices<Indices...>();
        if (sizeof...(Indices) == 1) return (*this)[(static_cast<size_t>(place) + ...)];
        if (sizeof...(Indices) != shape_.rank)
            detail::fail(PAR_ERROR_EXPRESSION,
                         "a read needs a par::grid, and one index for each of its dimensions");
        if (!has_grid_size_)
            detail::reject("an input that is read by several indices must have the grid's size");
        size_t position = 0;
        size_t dimension = 0;
        for (const size_t index : {static_cast<size_t>(place)...}) {
            if (index >= shape_.extents[dimension]) return T();
            position += index * strides_[dimension++];
        }
        return (*this)[position];
    }

private:
    detail::Strided<const T> elements_;
    size_t size_;
    detail::Shape shape_;
    std::array<size_t, detail::Shape::kMostDimensions> strides_;
    bool has_grid_size_;
};

// A traced lambda's argument for a par::indexed input.
template <class T>
class table<traced<T>> {
public:
    table(detail::Symbol array, size_t size) : array_(array), size_(size) {}

    size_t size() const noexcept { return size_; }

    template <class Index>
    traced<T> operator[](const Index& index) const {
        detail::require_indices<Index>();
        return detail::record<T>(array_, "[", index, "]");
    }

    template <class I>
    traced<T> operator()(const I& i) const {
        return (*this)[i];
    }

    template <class I, class J>
    traced<T> operator()(const I& i, const J& j) const {
        detail::require_indices<I, J>();
        return detail::record<T>(array_, "[", i, ",", j, "]");
    }

    template <class I, class J, class K>
    traced<T> operator()(const I& i, const J& j, const K& k) const {
        detail::require_indices<I, J, K>();
        return detail::record<T>(array_, "[", i, ",", j, ",", k, "]");
    }

private:
    detail::Symbol array_;
    size_t size_;
};

}  // namespace par
