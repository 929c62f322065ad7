// Other libraries' sorts. Each has a source file of its own, since they are slow to compile.
#pragma once

#include <span>

#include "contest.h"

namespace bench {

template <class... Arguments>
struct Sorter {
    std::string name;
    Role role;
    std::function<void(Arguments...)> sort;
};

template <class T>
struct Pair {
    T key;
    T value;
};

template <class T>
using KeySorters = std::vector<Sorter<std::span<T>>>;
// Stable, like the next. Each library gets the layout that it is made for.
template <class T>
using PairSorters = std::vector<Sorter<std::span<Pair<T>>>>;
template <class T>
using ColumnSorters = std::vector<Sorter<std::span<T>, std::span<T>>>;

// With oneTBB's.
template <class T>
KeySorters<T> std_key_sorters();
template <class T>
PairSorters<T> std_pair_sorters();

template <class T>
KeySorters<T> thrust_key_sorters();
template <class T>
ColumnSorters<T> thrust_column_sorters();

template <class T>
KeySorters<T> ips4o_key_sorters();

}  // namespace bench
