// par_forall: stores, loops, atomics, reductions and accesses that are out of range.
#include <algorithm>
#include <cmath>
#include <set>

#include "conformance/check_list.h"
#include "conformance/float_order.h"
#include "conformance/kernel_call.h"
#include "conformance/reference.h"

namespace conformance {
namespace {

using Ints = std::vector<int32_t>;

// Each body is a program for a device to compile, so there are few of them, at a few sizes each.
constexpr auto kKernelSizes = std::to_array<size_t>({0, 1, 33, 700, 4099, 70'001});

Ints ints_below(size_t limit, size_t size, Random& random) {
    Ints values(size);
    for (int32_t& value : values) value = static_cast<int32_t>(random.below(limit));
    return values;
}

template <class T>
Column pairwise_sum(const Column& values) {
    return FloatOrder<T>([](T a, T b) { return a + b; }, ScanOrder::kBuiltin)
        .fold(FoldCall::kReduce, values, Column(values.type, 0));
}

Column total_of(int32_t builtin, const Column& values) {
    if (values.size == 0) return builtin_identity(builtin, values.type);
    if (builtin == PAR_OP_SUM && is_float(values.type))
        return values.type == PAR_F32 ? pairwise_sum<float>(values) : pairwise_sum<double>(values);
    return slice(running_totals(Column(values.type, 0), values, builtin_fold(builtin, values.type)),
                 values.size - 1, 1);
}

void add_extreme(KernelCall& call, int32_t builtin, const Column& values) {
    const Column total = total_of(builtin, values);
    size_t first = 0;
    while (first < values.size && !same_number(values.type, values.at(first), total.at(0))) ++first;
    call.reduction(builtin, total, values.size != 0 ? static_cast<int64_t>(first) : -1);
}

// Most rows are short, many are empty, and a few are long.
Trial sparse_product(size_t rows, uint64_t seed) {
    Random random(seed);
    Ints starts{0};
    while (starts.size() <= rows)
        starts.push_back(starts.back() + static_cast<int32_t>(random.below(random.one_in(200) ? 300 : 6)));
    const Ints columns = ints_below(rows + 1, starts.back(), random);
    const Column a = generate(PAR_F64, columns.size(), Pattern::kNormal, random.next());
    const Column x = generate(PAR_F64, rows + 1, Pattern::kNormal, random.next());
    std::vector<double> y(rows);
    for (size_t row = 0; row < rows; ++row) {
        for (int32_t k = starts[row]; k < starts[row + 1]; ++k)
            y[row] += a.get<double>(k) * x.get<double>(columns[k]);
    }
    KernelCall call(parse("(s, c, a, x, y) => sum = 0.0; for (k = s[i]; k < s[i + 1]; ++k) sum += a[k] * "
                          "x[c[k]]; y[i] = sum; sum"),
                    {rows});
    call.input("starts", Column::of(starts));
    call.input("columns", Column::of(columns));
    call.input("a", a);
    call.input("x", x);
    call.output("y", generate(PAR_F64, rows, Pattern::kNormal, seed), Column::of(y));
    call.reduction(PAR_OP_SUM, total_of(PAR_OP_SUM, Column::of(y)));
    return call.trial();
}

// A read sees the element's own earlier store, and not its later one.
Trial ordered_stores(par_type type, size_t size, uint64_t seed) {
    Random random(seed);
    const Ints choices = ints_below(3, size, random);
    const std::array before{generate(type, size, Pattern::kRandomBits, random.next()),
                            generate(type, 2 * size + 1, Pattern::kRandomBits, random.next())};
    auto [p, q] = before;
    for (size_t j = 0; j < size; ++j) {
        const size_t back = 2 * (size - 1 - j);
        overwrite(p, j, slice(before[1], back, 1));
        if (choices[j] == 0) overwrite(q, back, slice(before[0], j, 1));
        if (choices[j] == 1) overwrite(q, back + 1, slice(p, j, 1));
    }
    KernelCall call(parse("(choice, p, q) => back = 2 * (n0 - 1 - i); old = p[i]; p[i] = q[back]; "
                          "if (choice == 0) q[back] = old; else if (choice == 1) q[back + 1] = p[i];"),
                    {size});
    call.input("choices", Column::of(choices));
    call.output("p", before[0], p);
    call.output("q", before[1], q);
    return call.trial();
}

// The values are small integers, so even floats have one sum. Of the elements that claim a slot, one wins.
Trial atomics(par_type type, size_t size, uint64_t seed) {
    Random random(seed);
    const size_t slot_count = random.one_in(2) ? 3 : size + 1;
    const Ints slots = ints_below(slot_count, size, random);
    const Column x = generate(type, size, Pattern::kSmallIntegers, random.next());
    const bool has_bits = !is_float(type);
    KernelCall call(
        parse(std::string("(slot, x, sums, lows, highs, ") + (has_bits ? "all, any, " : "") +
              "claims, own) => "
              "atomic_add(sums[slot], x); atomic_min(lows[slot], x); atomic_max(highs[slot], x); " +
              (has_bits ? "atomic_and(all[slot], x); atomic_or(any[slot], x); " : "") +
              "claim = atomic_compare_exchange(claims[slot], 0, 5); old = atomic_exchange(own[i], x); "
              "before = atomic_add(own[i], 0); (claim == 0, old, before)"),
        {size});
    call.input("slots", Column::of(slots));
    call.input("x", x);
    for (const int32_t builtin : {PAR_OP_SUM, PAR_OP_MIN, PAR_OP_MAX, PAR_OP_BIT_AND, PAR_OP_BIT_OR}) {
        if (builtin >= PAR_OP_BIT_AND && !has_bits) break;
        const Column before = generate(type, slot_count, Pattern::kSmallIntegers, random.next());
        Column after = before;
        const Fold fold = builtin_fold(builtin, type);
        for (size_t j = 0; j < size; ++j) fold(after.at(slots[j]), x.at(j));
        call.output("totals of built-in " + std::to_string(builtin), before, after);
    }
    Ints claims(slot_count);
    for (const int32_t slot : slots) claims[slot] = 5;
    call.output("claims", Column(type, slot_count), converted(Column::of(claims), type));
    const Column own = generate(type, size, Pattern::kSmallIntegers, random.next());
    call.output("own", own, x);
    call.reduction(PAR_OP_SUM, Column::of<int64_t>({std::ranges::count(claims, 5)}));
    call.reduction(PAR_OP_SUM, total_of(PAR_OP_SUM, own));
    call.reduction(PAR_OP_MAX, total_of(PAR_OP_MAX, x));
    return call.trial();
}

// Each element that asks gets a number of its own.
Trial tickets(size_t size, uint64_t seed) {
    Random random(seed);
    const Ints wants = ints_below(3, size, random);
    int32_t count = 0;
    for (const int32_t each : wants) count += each;
    KernelCall call(parse("(wants, count, taken) => for (k = 0; k < wants; ++k) { at = atomic_add(count[0], "
                          "1); taken[at]++; }"),
                    {size});
    call.input("wants", Column::of(wants));
    call.output("count", Column::of(Ints{0}), Column::of(Ints{count}));
    call.output("taken", Column::of(Ints(count)), Column::of(Ints(count, 1)));
    return call.trial();
}

Trial grid(par_layout layout, size_t size, uint64_t seed) {
    const std::array<size_t, 3> n{3, (size + 14) / 15, 5};
    const auto place = [&](size_t a, size_t b, size_t c) {
        return layout == PAR_LAYOUT_LEFT ? a + n[0] * (b + n[1] * c) : c + n[2] * (b + n[1] * a);
    };
    Random random(seed);
    const Ints u = ints_below(1000, n[0] * n[1] * n[2], random);
    Ints v(u.size());
    for (size_t cell = 0; cell < u.size(); ++cell) {
        const size_t a = cell % n[0];
        const size_t b = cell / n[0] % n[1];
        const size_t c = cell / n[0] / n[1];
        v[place(n[0] - 1 - a, b, c)] =
            (b != 0 ? u[place(a, b - 1, c)] : -7) + (c + 1 != n[2] ? u[place(a, b, c + 1)] : 0);
    }
    KernelCall call(parse("(u, v) => v[n0 - 1 - i0, i1, i2] = value_or(u[i0, i1 - 1, i2], -7) + (i2 + 1 < n2 "
                          "? u[i0, i1, i2 + 1] : 0);"),
                    {n.begin(), n.end()}, layout);
    call.input("u", Column::of(u));
    call.output("v", Column::of(Ints(u.size(), -1)), Column::of(v));
    return call.trial();
}

Trial reductions(par_type type, Pattern pattern, size_t size, uint64_t seed) {
    const Column x =
        is_float(type) ? ill_conditioned(type, size) : generate(type, size, Pattern::kRandomBits, seed);
    const Column y = generate(type, size, pattern, seed + 1);
    KernelCall call(parse("(x, y) => (x, y, y, i)"), {size});
    call.input("x", x);
    call.input("y", y);
    call.reduction(PAR_OP_SUM, total_of(PAR_OP_SUM, x));
    add_extreme(call, PAR_OP_MIN, y);
    add_extreme(call, PAR_OP_MAX, y);
    uint16_t bits = 0;
    for (size_t j = 0; j < size; ++j) bits ^= static_cast<uint16_t>(j);
    call.reduction(PAR_OP_BIT_XOR, Column::of<uint16_t>({bits}));
    return call.trial();
}

// An element stops at its fault, even in a loop that would hardly end, and the others run to theirs.
Trial faults(bool is_store, size_t size, uint64_t seed) {
    Random random(seed);
    size = std::max<size_t>(size, 1);
    std::vector<int64_t> at(size);
    Ints y(size, 2);
    std::set<size_t> bad;
    for (size_t count = 1 + random.below(4); count-- > 0;) bad.insert(random.below(size));
    for (size_t j = 0; j < size; ++j) at[j] = static_cast<int64_t>(j);
    for (const size_t j : bad) {
        at[j] = random.pick(std::array{int64_t{-1}, static_cast<int64_t>(size), INT64_MIN, INT64_MAX});
        y[j] = 1;
    }
    const std::string access = is_store ? "y[at] = 1;" : "y[i] = ones[at];";
    KernelCall call(
        parse("(at, ones, y) => y[i] = 1; for (k = 0; k < (at == i ? i % 3 + 1 : 1ll << 62); ++k) { "
              "if (at != i || k == 0) " +
              access + " } y[i] += 1;"),
        {size});
    call.input("at", Column::of(at));
    call.input("ones", Column::of(Ints(size, 1)));
    call.output("y", Column::of(Ints(size)), Column::of(y));
    return call.trial("element " + std::to_string(*bad.begin()) +
                      (is_store ? " stores out of range: out[0]" : " reads out of range: in[1]") + " has " +
                      std::to_string(size) + " i32 element");
}

}  // namespace

std::vector<Check> kernel_checks() {
    CheckList list;
    const auto add = [&](const std::string& what, const CheckList::Make& make) {
        for (const size_t size : kKernelSizes) list.add("par_forall of " + what, size, make);
    };
    add("a sparse matrix times a vector", sparse_product);
    add("tickets from a counter", tickets);
    for (const par_type type : {PAR_U8, PAR_I16, PAR_U32, PAR_I64})
        add("stores of " + type_name(type) + " in order", std::bind_front(ordered_stores, type));
    for (const par_type type : std::span(kNumberTypes).last(6))
        add("atomics on " + type_name(type), std::bind_front(atomics, type));
    add("a row-major grid", std::bind_front(grid, PAR_LAYOUT_RIGHT));
    add("a column-major grid", std::bind_front(grid, PAR_LAYOUT_LEFT));
    for (const par_type type : {PAR_I8, PAR_U64, PAR_F32, PAR_F64}) {
        for (const Pattern pattern : {Pattern::kFewDistinct, Pattern::kRareEdgeValues, Pattern::kMostlyZeros})
            add("reductions of " + type_name(type) + " (" + name_of(pattern) + ')',
                std::bind_front(reductions, type, pattern));
    }
    add("stores out of range", std::bind_front(faults, true));
    add("reads out of range", std::bind_front(faults, false));
    return list.checks;
}

}  // namespace conformance
