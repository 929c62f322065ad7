// Every family of the plugin ABI, written plainly from its named operands alone.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "plain_algorithms.h"
#include "plain_elements.h"

namespace plain {
namespace {

struct Range {
    size_t first;
    size_t end;
};

struct Failed {
    par_status status;
};

class Families {
public:
    Families(const par_core& core, const par_request& request, const Reveal& reveal)
        : core_(core), request_(request), reveal_(reveal) {}

    void map(const par_map_operands& map) const {
        const par_array out = column(map.out);
        const Bytes in = map.in != nullptr ? read(map.in, out.type) : Bytes();
        for (size_t j = 0; j < out.size; ++j) {
            const uint64_t from = map.indices != nullptr ? index(map.indices, j) : j;
            if (map.constant != nullptr) put(out, j, map.constant);
            if (map.in != nullptr && from < map.in->size) put(out, j, &in[from * size_of(out)]);
        }
    }

    void fold(const par_fold_operands& fold) const {
        if (fold.results == PAR_FOLD_POSITION)
            return put_index(fold.out, 0, extreme(column(fold.in), request_.combine->builtin));
        const par_array out = column(fold.out);
        if (fold.results == PAR_FOLD_MIN_AND_MAX) {
            put(out, 0, element(column(fold.in), extreme(column(fold.in), PAR_OP_MIN)));
            return put(out, 1, element(column(fold.in), extreme(column(fold.in), PAR_OP_MAX)));
        }
        const Bytes in = fold.in != nullptr ? read(fold.in, out.type) : Bytes();
        const std::vector<Range> ranges = fold.keys != nullptr ? runs(fold.keys) : segments(fold.offsets);
        for (size_t k = 0; k < ranges.size(); ++k) {
            const auto [first, end] = ranges[k];
            if (fold.keys != nullptr && fold.keys_out != nullptr)
                put(column(fold.keys_out), k, element(column(fold.keys), first));
            if (fold.results == PAR_FOLD_LENGTHS) {
                put_index(fold.out, k, end - first);
            } else if (fold.results == PAR_FOLD_TOTALS && first == end) {
                put(out, k, fold.empty_total);
            } else if (fold.results == PAR_FOLD_TOTALS) {
                require(core_.reduce_block(request_.combine, request_.init, &in[first * size_of(out)],
                                           end - first, element(out, k)));
            } else if (first != end) {
                scan(in.data() + first * size_of(out), ranges[k], fold.results == PAR_FOLD_EXCLUSIVE, out);
            }
        }
        if (fold.count != nullptr) *fold.count = ranges.size();
    }

    void sort(const par_sort_operands& sort) const {
        const par_operand* keys = sort.in != nullptr ? sort.in : sort.keys;
        const std::vector<uint64_t> ranked = ranks(keys);
        std::vector<size_t> order(keys->size);
        std::iota(order.begin(), order.end(), 0);
        for (const auto [first, end] : segments(sort.offsets))
            std::stable_sort(order.data() + first, order.data() + end,
                             [&](size_t a, size_t b) { return ranked[a] < ranked[b]; });
        gather(keys, order, sort.keys);
        gather(sort.values, order, sort.values);
        for (size_t j = 0; sort.indices != nullptr && j < sort.indices->size; ++j)
            put_index(sort.indices, j, order[j]);
    }

    void select(const par_select_operands& select) const {
        std::vector<size_t> order;
        if (select.keys != nullptr) {
            for (const Range run : runs(select.keys)) order.push_back(run.first);
            *select.count = order.size();
        } else {
            const Bytes flags = read(select.test, PAR_I32);
            order.resize(request_.size);
            std::iota(order.begin(), order.end(), 0);
            const auto is_selected = [&](size_t j) {
                return load<int32_t>(&flags[j * sizeof(int32_t)]) == 1;
            };
            *select.count = std::stable_partition(order.begin(), order.end(), is_selected) - order.begin();
            if (select.keeps_rejects == 0) order.resize(*select.count);
        }
        gather(select.in, order, select.out);
    }

    void scatter(const par_scatter_operands& scatter) const {
        if (scatter.indices == nullptr) return histogram(scatter);
        const par_array in = column(scatter.in);
        const par_array out = column(scatter.out);
        for (size_t j = 0; j < in.size; ++j) {
            if (const uint64_t to = index(scatter.indices, j); to < out.size) put(out, to, element(in, j));
        }
    }

    void search(const par_search_operands& search) const {
        const std::vector<uint64_t> sorted = ranks(search.sorted);
        const std::vector<uint64_t> needles = ranks(search.needles);
        for (size_t j = 0; j < needles.size(); ++j) {
            const auto found = search.bound == PAR_LOWER_BOUND ? std::ranges::lower_bound(sorted, needles[j])
                                                               : std::ranges::upper_bound(sorted, needles[j]);
            put_index(search.out, j, found - sorted.begin());
        }
    }

    void merge(const par_merge_operands& merge) const {
        const std::vector<uint64_t> a = ranks(merge.a_keys);
        const std::vector<uint64_t> b = ranks(merge.b_keys);
        for (size_t next_a = 0, next_b = 0; next_a + next_b < request_.size;) {
            const size_t to = next_a + next_b;
            const bool takes_a = next_b == b.size() || (next_a < a.size() && a[next_a] <= b[next_b]);
            const size_t from = takes_a ? next_a++ : next_b++;
            put(column(merge.keys_out), to, element(column(takes_a ? merge.a_keys : merge.b_keys), from));
            if (merge.values_out != nullptr)
                put(column(merge.values_out), to,
                    element(column(takes_a ? merge.a_values : merge.b_values), from));
        }
    }

    void set_operation(const par_merge_operands& sets) const {
        const std::vector<uint64_t> a = ranks(sets.a_keys);
        const std::vector<uint64_t> b = ranks(sets.b_keys);
        size_t count = 0;
        for (size_t next_a = 0, next_b = 0; next_a + next_b < request_.size;) {
            const bool in_a = next_b == b.size() || (next_a < a.size() && a[next_a] <= b[next_b]);
            const bool in_b = next_a == a.size() || (next_b < b.size() && b[next_b] <= a[next_a]);
            const uint64_t kind = in_a && in_b ? PAR_KEEP_PAIRED
                                  : in_a       ? PAR_KEEP_REST_OF_A
                                               : PAR_KEEP_REST_OF_B;
            if ((sets.keeps & kind) != 0 && count++ < sets.keys_out->size)
                put(column(sets.keys_out), count - 1,
                    in_a ? element(column(sets.a_keys), next_a) : element(column(sets.b_keys), next_b));
            next_a += in_a ? 1 : 0;
            next_b += in_b ? 1 : 0;
        }
        *sets.count = count;
    }

private:
    static void require(par_status status) {
        if (status != PAR_OK) throw Failed{status};
    }

    par_array column(const par_operand* operand) const { return reveal_(operand->columns[0]); }
    size_t size_of(const par_array& array) const { return core_.type_size(array.type); }
    void put(const par_array& out, size_t j, const void* value) const {
        std::memcpy(element(out, j), value, size_of(out));
    }
    void put_index(const par_operand* out, size_t j, uint64_t value) const { put(column(out), j, &value); }

    // A negative index becomes huge.
    uint64_t index(const par_operand* indices, size_t j) const {
        const par_array array = column(indices);
        if (array.type == PAR_I32) return load<int32_t>(element(array, j));
        return array.type == PAR_U32 ? load<uint32_t>(element(array, j)) : load<uint64_t>(element(array, j));
    }

    // Gives the operand's elements, packed.
    Bytes read(const par_operand* operand, par_type type) const {
        const size_t size = core_.type_size(type);
        Bytes elements(operand->size * size);
        std::vector<par_array> columns(operand->columns, operand->columns + operand->column_count);
        for (par_array& array : columns) array = reveal_(array);
        if (operand->map != nullptr)
            require(core_.map_block(operand->map, columns.data(), 0, operand->size, elements.data()));
        for (size_t j = 0; operand->map == nullptr && j < operand->size; ++j)
            std::memcpy(&elements[j * size], element(columns[0], j), size);
        return elements;
    }

    void gather(const par_operand* in, const std::vector<size_t>& order, const par_operand* out) const {
        if (out == nullptr) return;
        const par_array to = column(out);
        const Bytes elements = read(in, to.type);
        for (size_t j = 0; j < std::min(order.size(), to.size); ++j)
            put(to, j, &elements[order[j] * size_of(to)]);
    }

    std::vector<uint64_t> ranks(const par_operand* keys) const {
        const par_array array = column(keys);
        std::vector<uint64_t> ranked(array.size);
        for (size_t j = 0; j < array.size; ++j) {
            const uint64_t rank = rank_of(element(array, j), array.type, size_of(array));
            ranked[j] = is_float(array.type) && rank == 0  ? UINT64_MAX
                        : request_.order == PAR_DESCENDING ? ~rank
                                                           : rank;
        }
        return ranked;
    }

    std::vector<Range> runs(const par_operand* keys) const {
        const std::vector<uint64_t> ranked = ranks(keys);
        std::vector<Range> found;
        for (size_t j = 0; j < ranked.size(); ++j) {
            if (j == 0 || ranked[j] != ranked[j - 1]) found.push_back({j, j});
            ++found.back().end;
        }
        return found;
    }

    // Bad offsets are clamped, since a queued call has them checked only afterwards.
    std::vector<Range> segments(const par_operand* offsets) const {
        if (offsets == nullptr) return {{0, request_.size}};
        std::vector<Range> found;
        for (size_t j = 1; j < offsets->size; ++j) {
            const size_t end = std::min(index(offsets, j), request_.size);
            found.push_back({std::min(index(offsets, j - 1), end), end});
        }
        return found;
    }

    void scan(const std::byte* in, Range range, bool is_exclusive, const par_array& out) const {
        const size_t size = size_of(out);
        Bytes results((range.end - range.first + 1) * size);
        if (is_exclusive) std::memcpy(results.data(), request_.init, size);
        require(
            core_.scan_block(request_.combine, request_.init, in, range.end - range.first, &results[size]));
        for (size_t j = range.first; j < range.end; ++j)
            put(out, j, &results[(j - range.first + (is_exclusive ? 0 : 1)) * size]);
    }

    // A long double holds every number of every type exactly.
    long double number(const par_array& array, size_t j) const {
        const std::byte* address = element(array, j);
        if (is_float(array.type)) return array.type == PAR_F32 ? load<float>(address) : load<double>(address);
        const long double bias =
            array.type % 2 == 1 ? std::ldexp(1.0L, 8 * static_cast<int>(size_of(array)) - 1) : 0;
        return static_cast<long double>(rank_of(address, array.type, size_of(array))) - bias;
    }

    size_t extreme(const par_array& in, int32_t builtin) const {
        const long double sign = builtin == PAR_OP_MIN ? 1 : -1;
        size_t best = 0;
        for (size_t j = 1; j < in.size && !std::isnan(number(in, best)); ++j) {
            const long double own = sign * number(in, j);
            const long double known = sign * number(in, best);
            if (!(own >= known) || (own == known && std::signbit(own) && !std::signbit(known))) best = j;
        }
        return best;
    }

    static size_t even_bin(const par_scatter_operands& histogram, par_type type, long double x) {
        const size_t bins = histogram.out->size;
        const double low = histogram.low;
        const double high = histogram.high;
        const auto rounded = [&](double edge) { return type == PAR_F32 ? static_cast<float>(edge) : edge; };
        if (std::isnan(x) || x < rounded(low) || x > rounded(high)) return bins;
        size_t bin = 0;
        for (size_t step = std::bit_floor(bins); step != 0; step /= 2) {
            const size_t next = bin + step;
            const bool has_passed =
                is_float(type)
                    ? x >= rounded(static_cast<double>(next) * ((high - low) / static_cast<double>(bins)) +
                                   low)
                    : x * bins >= static_cast<long double>(low) * (bins - next) +
                                      static_cast<long double>(high) * next;
            if (next < bins && has_passed) bin = next;
        }
        return bin;
    }

    void histogram(const par_scatter_operands& histogram) const {
        const par_array in = column(histogram.in);
        const size_t bins = histogram.out->size;
        std::vector<uint64_t> counts(bins);
        if (histogram.edges != nullptr) {
            const std::vector<uint64_t> edges = ranks(histogram.edges);
            for (const uint64_t rank : ranks(histogram.in)) {
                const size_t passed =
                    rank == edges.back() ? bins : std::ranges::upper_bound(edges, rank) - edges.begin();
                if (passed - 1 < bins) ++counts[passed - 1];
            }
        }
        for (size_t j = 0; histogram.edges == nullptr && j < in.size; ++j) {
            if (const size_t bin = even_bin(histogram, in.type, number(in, j)); bin < bins) ++counts[bin];
        }
        for (size_t bin = 0; bin < bins; ++bin) put_index(histogram.out, bin, counts[bin]);
    }

    const par_core& core_;
    const par_request& request_;
    const Reveal& reveal_;
};

}  // namespace

par_status run_family(const par_core& core, const par_request& request, const Reveal& reveal) {
    const Families families(core, request, reveal);
    try {
        if (request.family == PAR_CAN_MAP) families.map(*request.operands.map);
        if (request.family == PAR_CAN_FOLD) families.fold(*request.operands.fold);
        if (request.family == PAR_CAN_SORT) families.sort(*request.operands.sort);
        if (request.family == PAR_CAN_SELECT) families.select(*request.operands.select);
        if (request.family == PAR_CAN_SCATTER) families.scatter(*request.operands.scatter);
        if (request.family == PAR_CAN_SEARCH) families.search(*request.operands.search);
        if (request.family == PAR_CAN_MERGE) {
            const par_merge_operands& merge = *request.operands.merge;
            merge.count != nullptr ? families.set_operation(merge) : families.merge(merge);
        }
        return PAR_OK;
    } catch (const Failed& failed) {
        return failed.status;
    }
}

}  // namespace plain
