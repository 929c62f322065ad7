// Host sorts of any type by any comparison. All scratch is allocated before the first element moves.
#pragma once

#include <string_view>

#include "par/cpp/detail/arrays.hpp"
#include "par/cpp/detail/functional.hpp"
#include "par/cpp/detail/merge_sort.hpp"
#include "par/cpp/detail/on_host.hpp"
#include "par/cpp/detail/overlap.hpp"
#include "par/cpp/detail/standard_operators.hpp"

namespace par::detail {

// Whether an element can be relocated (move-constructed, then destroyed) without throwing.
template <class T>
inline constexpr bool kRelocates =
    kIsPlain<T> || (std::is_nothrow_move_constructible_v<T> && std::is_nothrow_destructible_v<T>);

template <class T>
void relocate(T* to, T* from) noexcept {
    if constexpr (kIsPlain<T>) {
        std::memcpy(static_cast<void*>(to), static_cast<const void*>(from), sizeof(T));
    } else {
        ::new (static_cast<void*>(to)) T(std::move(*from));  // NOLINT(clang-analyzer-cplusplus.PlacementNew)
        from->~T();                                          // NOLINT(clang-analyzer-cplusplus.Move)
    }
}

// Parallel loops that always run to completion, since stopping would lose the elements that are in scratch.
class TileTeam {
public:
    TileTeam(Call& call, size_t size) : tiling(size, threads_of(call)), call_(call), done_(tiling.count) {}

    template <class Task>
    void for_each_tile(const Task& task) {
        call_.complete(tiling.count, done_.data(), task);
    }

    template <class Task>
    void for_each_index(const Task& task) {
        for_each_tile([&](size_t tile) {
            const size_t end = tile + 1 == tiling.count ? tiling.size : (tile + 1) * tiling.length;
            for (size_t index = tile * tiling.length; index < end; ++index) task(index);
        });
    }

    const Tiling tiling;

protected:
    Call& call() const { return call_; }

private:
    // par_context_describe fails if the named backend is missing, though host work may still run in parallel.
    static size_t threads_of(const Call& call) {
        constexpr size_t kThreadsIfUnknown = 16;
        par_context_info info = {};
        info.struct_size = sizeof info;
        return par_context_describe(call.context, &info) == PAR_OK ? info.threads : kThreadsIfUnknown;
    }

    Call& call_;
    Storage<bool> done_;
};

template <class T, class Less>
class ComparedElements : public TileTeam {
public:
    ComparedElements(Call& its_call, size_t size, Less& comparison)
        : TileTeam(its_call, size), less_(comparison) {}

    static constexpr size_t width() { return sizeof(T); }

    static void prefetch([[maybe_unused]] const std::byte* element) noexcept {
        if constexpr (kIsOneOf<T, std::string, std::string_view>)
            __builtin_prefetch(reinterpret_cast<const T*>(element)->data());
    }

    // After an exception this returns false without comparing, so the sort ends with a permutation.
    bool less(const std::byte* a, const std::byte* b) const noexcept {
        bool is_less = false;
        if (!call().has_thrown()) {
            call().guard([&] {
                is_less = static_cast<bool>(
                    detail::invoke(less_, *reinterpret_cast<const T*>(a), *reinterpret_cast<const T*>(b)));
            });
        }
        return is_less;
    }

    static void relocate(std::byte* to, std::byte* from, size_t count) noexcept {
        for (size_t j = 0; j < count; ++j)
            detail::relocate(reinterpret_cast<T*>(to) + j, reinterpret_cast<T*>(from) + j);
    }

private:
    Less& less_;
};

template <class T, class Less>
void merge_sort(Call& call, T* data, size_t size, Less& less) {
    ComparedElements<T, Less> elements(call, size, less);
    const Storage<T> spare(size);
    const Storage<size_t> splits(elements.tiling.count);
    MergeSort(elements, elements.tiling, reinterpret_cast<std::byte*>(data),
              reinterpret_cast<std::byte*>(spare.data()), splits.data())
        .run();
    call.finish(PAR_OK);
}

// An argsort: returns the keys' indices in stable sorted order.
template <class T, class Less>
Storage<size_t> sorted_order(Call& call, Strided<T> keys, size_t size, Less& less) {
    Storage<size_t> order(size);
    call.for_ranges(size, Tiling::kElementsPerThread * 16, [&](size_t first, size_t count) {
        for (size_t j = first; j < first + count; ++j) order.data()[j] = j;
    });
    auto by_key = [&](size_t a, size_t b) {
        return detail::invoke(less, std::as_const(keys[a]), std::as_const(keys[b]));
    };
    detail::merge_sort(call, order.data(), size, by_key);
    return order;
}

// Applies a permutation in place: the element at order[j] moves to j.
template <class T>
class Permuter {
public:
    Permuter(Call& call, const OnHost<T>& range)
        : elements_(range.elements()), team_(call, range.size()), spare_(range.size()) {}

    void apply(const size_t* order) {
        if constexpr (kRelocates<T>) {
            team_.for_each_index(
                [&](size_t j) { detail::relocate(spare_.data() + j, std::addressof(elements_[order[j]])); });
            team_.for_each_index(
                [&](size_t j) { detail::relocate(std::addressof(elements_[j]), spare_.data() + j); });
        } else {
            swap_along_cycles(order);
        }
    }

private:
    // If a swap throws, every place still holds an object.
    void swap_along_cycles(const size_t* order) {
        bool* const is_placed = spare_.data();
        std::memset(is_placed, 0, team_.tiling.size);
        for (size_t start = 0; start < team_.tiling.size; ++start) {
            for (size_t j = start; !is_placed[j]; j = order[j]) {
                using std::swap;
                is_placed[j] = true;
                if (order[j] != start) swap(elements_[j], elements_[order[j]]);
            }
        }
    }

    Strided<T> elements_;
    TileTeam team_;
    Storage<std::conditional_t<kRelocates<T>, T, bool>> spare_;
};

// For larger elements it is cheaper to sort indices and then apply the permutation.
inline constexpr size_t kLargestMergedElement = 128;

template <class Key, class Less>
void sort_on_host(Call& call, view<Key> range, Less& less) {
    const OnHost<Key> keys(call, range);
    if constexpr (kRelocates<Key> && sizeof(Key) <= kLargestMergedElement) {
        if (keys.elements().is_packed()) {
            detail::merge_sort(call, reinterpret_cast<Key*>(keys.elements().first), keys.size(), less);
            return keys.write_back();
        }
    }
    const Storage<size_t> order = detail::sorted_order(call, keys.elements(), keys.size(), less);
    Permuter<Key>(call, keys).apply(order.data());
    call.finish(PAR_OK);
    keys.write_back();
}

template <class Key, class Value, class Less>
void sort_pairs_on_host(Call& call, view<Key> key_range, view<Value> value_range, Less& less) {
    const size_t size = key_range.size();
    if (value_range.size() != size) {
        call.reject("there are ", size, " keys, but ", value_range.size(), " values");
    }
    if (detail::overlap(key_range.native(), value_range.native())) call.reject("the values overlap the keys");
    const OnHost<Key> keys(call, key_range);
    const OnHost<Value> values(call, value_range);
    Storage<size_t> order;
    if constexpr (order_for<Less, Key>() != kNoOrder) {
        order = Storage<size_t>(size);
        call.check(par_argsort(call.context, detail::column_of(key_range), view(order.data(), size).native(),
                               order_for<Less, Key>()));
    } else {
        order = detail::sorted_order(call, keys.elements(), size, less);
    }
    Permuter<Key> key_permuter(call, keys);
    Permuter<Value> value_permuter(call, values);
    key_permuter.apply(order.data());
    value_permuter.apply(order.data());
    keys.write_back();
    values.write_back();
    call.finish(PAR_OK);
}

template <class Key, class Position, class Less>
void argsort_on_host(Call& call, view<const Key> key_range, view<Position> positions, Less& less) {
    const size_t size = key_range.size();
    if (positions.size() != size) {
        call.reject("there are ", size, " keys, but ", positions.size(), " indices");
    }
    if (size != 0 && size - 1 > static_cast<size_t>(std::numeric_limits<Position>::max()))
        call.reject("the indices' type cannot hold ", size - 1);
    if (detail::overlap(key_range.native(), positions.native())) call.reject("the indices overlap the keys");
    const OnHost<const Key> keys(call, key_range);
    const OnHost<Position> out(call, positions);
    const Storage<size_t> order = detail::sorted_order(call, keys.elements(), size, less);
    TileTeam(call, size).for_each_index([&](size_t j) {
        out.elements()[j] = static_cast<Position>(order.data()[j]);
    });
    call.finish(PAR_OK);
    out.write_back();
}

}  // namespace par::detail
