// How each kind of input becomes an argument of a traced or a concrete lambda.
#pragma once

#include "par/cpp/detail/arrays.hpp"
#include "par/cpp/detail/overlap.hpp"
#include "par/cpp/inputs.hpp"

namespace par::detail {

// This input gives each element's index along one dimension of a grid.
struct Coordinate {
    uint32_t dimension;
};

// Collects the input arrays that are passed to the C API.
template <size_t kMost>
struct Arrays {
    // Returns the position of its first column among a callback's inputs.
    size_t add(const par_array& array, std::initializer_list<par_type> its_types) {
        list[count++] = array;
        for (const par_type type : its_types) types[columns++] = type;
        return columns - its_types.size();
    }

    std::array<par_array, kMost> list = {};
    std::array<par_type, kMost> types = {};
    size_t columns = 0;
    size_t count = 0;
};

// The size, output and grid of a call, against which its inputs are checked.
struct Domain {
    size_t size;
    par_array out = {};  // It is zeroed if the call has no elementwise output.
    Shape shape = {};
};

// A run of consecutive elements starts at `offset` in the callback's blocks, and at `position` in the whole
// input. It never crosses a row of a grid.
struct Run {
    const void* const* blocks;
    size_t offset;
    size_t position;
};

inline void require_size(Call& call, size_t size, const Domain& domain) {
    if (size != domain.size) {
        call.reject("an input has ", size, " elements, but the call has ", domain.size);
    }
}

// Whether each element of the output is the input's element of the same index.
inline bool is_in_place(const par_array& in, const par_array& out) {
    return in.data == out.data && par_type_size(in.type) == par_type_size(out.type) &&
           (in.size <= 1 || stride_of(in) == stride_of(out));
}

// Reads elements from the packed blocks that libpar passes to the callback.
template <class T>
struct BlockSource {
    const T* read(const Run& run) const { return static_cast<const T*>(run.blocks[slot]) + run.offset; }

    size_t slot;
};

template <class... Members>
struct TupleSource {
    struct Reader {
        std::tuple<Members...> operator[](size_t index) const {
            return std::apply(
                [index](const auto*... column) { return std::tuple<Members...>(column[index]...); }, columns);
        }

        std::tuple<const Members*...> columns;
    };

    Reader read(const Run& run) const { return read(run, std::index_sequence_for<Members...>()); }

    template <size_t... kColumns>
    Reader read(const Run& run, std::index_sequence<kColumns...> /*columns*/) const {
        return {std::tuple(BlockSource<Members>{first_slot + kColumns}.read(run)...)};
    }

    size_t first_slot;
};

// Reads elements in place. The C API never sees them, so their size and overlap are checked here.
template <class T>
struct DirectSource {
    DirectSource(Call& call, const view<const T>& input, const Domain& domain) : on_host(call, input) {
        require_size(call, input.size(), domain);
        if (detail::overlap(input.native(), domain.out) && !is_in_place(input.native(), domain.out))
            call.reject("the output overlaps an input, and is not exactly that input");
    }

    Strided<const T> read(const Run& run) const { return on_host.elements().from(run.position); }

    OnHost<const T> on_host;
};

template <class T>
struct TableSource {
    struct Reader {
        const table<T>& operator[](size_t /*index*/) const { return whole; }

        table<T> whole;
    };

    TableSource(Call& call, const indexed<T>& input, const Domain& domain)
        : on_host(call, input.elements), reader{{on_host.elements(), on_host.size(), domain.shape}} {
        if (detail::overlap(input.elements.native(), domain.out))
            call.reject("the output overlaps an indexed input");
    }

    Reader read(const Run& /*run*/) const { return reader; }

    OnHost<const T> on_host;
    Reader reader;
};

struct Counter {
    int64_t operator[](size_t index) const { return static_cast<int64_t>(first + (index & mask)); }

    size_t first;
    size_t mask;  // All ones makes it count, and 0 keeps it constant.
};

struct IndexSource {
    static Counter read(const Run& run) { return {run.position, SIZE_MAX}; }
};

struct CoordinateSource {
    Counter read(const Run& run) const { return {run.position / stride % extent, is_fastest ? SIZE_MAX : 0}; }

    size_t stride;
    size_t extent;
    bool is_fastest;
};

// Traits of an input. `Concrete` and `Traced` are the lambda's argument types. pass() and trace() prepare an
// expression, and source() a host callback, which reads the C API's blocks if kHasBlocks.
template <class Input>
struct Kind;

template <class T>
struct Kind<view<const T>> {
    static constexpr bool kIsTraceable = ElementTraits<T>::kIsNumeric;
    using Concrete = const ComputedAs<T>&;
    using Traced = traced<ComputedAs<T>>;

    static std::optional<size_t> size(const view<const T>& input) { return input.size(); }

    template <class List>
    static void pass(Call& /*call*/, const view<const T>& input, const Domain& /*domain*/, List& arrays) {
        arrays.add(input.native(), {});
    }

    static Traced next_argument(Trace& into) { return Traced(into.add_array()); }
    static Traced trace(Trace& into, const view<const T>& /*input*/) { return next_argument(into); }

    template <bool kHasBlocks, class List>
    static auto source(Call& call, const view<const T>& input, const Domain& domain, List& arrays) {
        if constexpr (kHasBlocks && kIsPlain<T>) {
            return BlockSource<ComputedAs<T>>{arrays.add(input.native(), {type_of<ComputedAs<T>>()})};
        } else {
            return DirectSource<T>(call, input, domain);
        }
    }
};

template <class Input>
inline constexpr size_t kColumnsIn = 1;
template <class... Columns>
inline constexpr size_t kColumnsIn<lazy<Columns...>> = sizeof...(Columns);

// A lambda gets several columns as a std::tuple.
template <class... Columns>
struct Kind<lazy<Columns...>> {
    template <class Column>
    using Member = ComputedAs<ColumnValue<Column>>;
    template <class... Members>
    using OneOrTuple =
        std::conditional_t<sizeof...(Members) == 1, std::tuple_element_t<0, std::tuple<Members...>>,
                           std::tuple<Members...>>;

    static constexpr bool kIsTraceable = (kIsNumber<Member<Columns>> && ...);
    using Concrete = const OneOrTuple<Member<Columns>...>&;
    using Traced = OneOrTuple<traced<Member<Columns>>...>;

    static std::optional<size_t> size(const lazy<Columns...>& input) {
        return input.size() != PAR_ANY_SIZE ? std::optional(input.size()) : std::nullopt;
    }

    template <class List>
    static void pass(Call& /*call*/, const lazy<Columns...>& input, const Domain& /*domain*/, List& arrays) {
        arrays.add(input.native(), {});
    }

    static Traced next_argument(Trace& into) { return Traced{traced<Member<Columns>>(into.add_array())...}; }
    static Traced trace(Trace& into, const lazy<Columns...>& /*input*/) { return next_argument(into); }

    template <bool kHasBlocks, class List>
    static auto source(Call& /*call*/, const lazy<Columns...>& input, const Domain& /*domain*/,
                       List& arrays) {
        static_assert(kHasBlocks,
                      "libpar: a call with a lazy view needs results that are trivially copyable");
        const size_t slot = arrays.add(input.native(), {column_type_of<Member<Columns>>()...});
        if constexpr (sizeof...(Columns) == 1) {
            return BlockSource<Member<Columns>...>{slot};
        } else {
            return TupleSource<Member<Columns>...>{slot};
        }
    }
};

template <class T>
struct Kind<indexed<T>> {
    static constexpr bool kIsTraceable = kIsNumber<T>;
    using Concrete = const table<T>&;
    using Traced = table<traced<T>>;

    static std::optional<size_t> size(const indexed<T>& /*input*/) { return std::nullopt; }

    template <class List>
    static void pass(Call& /*call*/, const indexed<T>& input, const Domain& /*domain*/, List& arrays) {
        arrays.add(input.elements.native(), {});
    }

    // The dummy read marks the array as indexed, so that its size is free even if the lambda never reads it.
    static Traced trace(Trace& into, const indexed<T>& input) {
        const Symbol array = into.add_array();
        into.add_step(array, "[0]");
        return {array, input.elements.size()};
    }

    template <bool kHasBlocks, class List>
    static auto source(Call& call, const indexed<T>& input, const Domain& domain, List& /*arrays*/) {
        return TableSource<T>(call, input, domain);
    }
};

template <>
struct Kind<indices> {
    static constexpr bool kIsTraceable = true;
    using Concrete = int64_t;
    using Traced = traced<int64_t>;

    static std::optional<size_t> size(const indices& input) { return input.size; }

    template <class List>
    static void pass(Call& call, const indices& input, const Domain& domain, List& /*arrays*/) {
        if (input.size) require_size(call, *input.size, domain);
    }

    static Traced trace(Trace& into, const indices& /*input*/) { return Traced(into.add_step("i")); }

    template <bool kHasBlocks, class List>
    static IndexSource source(Call& call, const indices& input, const Domain& domain, List& arrays) {
        pass(call, input, domain, arrays);
        return {};
    }
};

template <>
struct Kind<Coordinate> {
    static constexpr bool kIsTraceable = true;
    using Concrete = int64_t;
    using Traced = traced<int64_t>;

    template <class List>
    static void pass(Call& /*call*/, Coordinate /*input*/, const Domain& /*domain*/, List& /*arrays*/) {}

    static Traced trace(Trace& into, Coordinate input) { return Traced(into.name('i', input.dimension)); }

    template <bool kHasBlocks, class List>
    static CoordinateSource source(Call& /*call*/, Coordinate input, const Domain& domain, List& /*arrays*/) {
        const Shape& shape = domain.shape;
        return {shape.stride(input.dimension), shape.extents[input.dimension],
                input.dimension == shape.fastest()};
    }
};

template <class... Inputs>
size_t size_or_any(const Inputs&... inputs) {
    for (const std::optional<size_t> size : {std::optional<size_t>(), Kind<Inputs>::size(inputs)...}) {
        if (size) return *size;
    }
    return PAR_ANY_SIZE;
}

// A call without an elementwise output takes its size from the first input that has one.
template <class... Inputs>
size_t size_of_first(Call& call, const Inputs&... inputs) {
    const size_t size = detail::size_or_any(inputs...);
    if (size == PAR_ANY_SIZE)
        call.reject("no input says how many elements there are; give par::indices a size");
    return size;
}

// The C API checks the overlaps of an output that is a view.
inline Domain domain_of(size_t size, const par_array& out, const Shape& shape = {}) {
    return {size, out.type != PAR_VIEW ? out : par_array{}, shape};
}

}  // namespace par::detail
