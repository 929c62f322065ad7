#include "forest.h"

#include <algorithm>
#include <bit>

namespace libpar::mpi {
namespace {

// A range has at most two blocks of each size, and part of a leaf at each end.
size_t most_rows(const Monoid& monoid) {
    if (!monoid.keeps_order()) return 1;
    const size_t sizes = std::bit_width(monoid.most_elements() / monoid.leaf_size());
    return std::min(2 * (sizes + monoid.leaf_size() - 1), monoid.most_elements());
}

}  // namespace

Forest::Forest(const Monoid& monoid)
    : monoid_(monoid), state_(sizeof(Header) + most_rows(monoid) * monoid.layout().row_bytes()) {}

Forest::Forest(const Monoid& monoid, const Table& elements, uint64_t first) : Forest(monoid) {
    const uint64_t size = elements.size();
    if (size == 0 && elements.is_stored()) return;
    const Table in = monoid.accumulators_of(elements);
    // Copying loose elements is faster than reducing each as a segment, but a view that is cut into pieces
    // might be evaluated for each.
    const uint64_t leaf = in.is_stored() ? monoid.leaf_size() : 1;
    const size_t head = std::min((0 - first) % leaf, size);
    const size_t tail = std::min((first + size) % leaf, size - head);
    const auto copy = [&](size_t from, size_t count, size_t level) {
        check(par_copy(monoid.call().context, in.slice(from, count),
                       monoid.layout().table(total(level), count)));
    };
    // An empty view may still have indices to check.
    if (size == 0) {
        copy(0, 0, 0);
        return;
    }
    const size_t rows = reduce_blocks(in.slice(head, size - head - tail), first + head, head);
    if (head != 0) copy(0, head, 0);
    if (tail != 0) copy(size - tail, tail, head + rows);
    header() = {first, first + size, head + rows + tail};
}

size_t Forest::reduce_blocks(const Table& in, uint64_t first, size_t level) const {
    std::vector<uint64_t> offsets{0};
    while (offsets.back() != in.size()) {
        const uint64_t block = block_size(first + offsets.back(), first + in.size());
        const size_t rows = rows_in_block(block);
        std::generate_n(std::back_inserter(offsets), rows,
                        [end = offsets.back(), step = block / rows]() mutable { return end += step; });
    }
    const Table totals = monoid_.layout().table(total(level), offsets.size() - 1);
    par_context* const context = monoid_.call().context;
    if (totals.size() == 1) check(par_reduce(context, in, totals, monoid_.op(), nullptr));
    if (totals.size() > 1)
        check(par_segmented_reduce(context, in, par_host_array(offsets.data(), offsets.size(), PAR_U64),
                                   totals, monoid_.op(), nullptr));
    return totals.size();
}

std::byte* Forest::total_of(const Bytes& state, size_t level) const {
    return state.data() + sizeof(Header) + level * monoid_.layout().row_bytes();
}

uint64_t Forest::block_size(uint64_t first, uint64_t end) const {
    const uint64_t rest = end - first;
    const uint64_t most = !monoid_.keeps_order() || rest < monoid_.leaf_size() ? rest : std::bit_floor(rest);
    return monoid_.room_at(first) != 0 ? std::min(monoid_.room_at(first), most) : most;
}

void Forest::append_to(const Bytes& state, const std::byte* rows, uint64_t size) const {
    Header& range = header_of(state);
    range.end += size;
    if (!monoid_.keeps_order() && range.depth != 0)
        return monoid_.combine(total_of(state, 0), rows, total_of(state, 0));
    std::copy_n(rows, rows_in_block(size) * monoid_.layout().row_bytes(), total_of(state, range.depth));
    range.depth += rows_in_block(size);
    const auto ends_with_node = [&](uint64_t of) {
        return range.end % of == 0 && range.end - range.first >= of;
    };
    if (const size_t leaf = monoid_.leaf_size(); size < leaf) {
        if (!ends_with_node(leaf)) return;
        range.depth -= leaf - 1;
        monoid_.reduce(total_of(state, range.depth - 1), leaf, total_of(state, range.depth - 1));
        size = leaf;
    }
    for (size *= 2; range.depth > 1 && ends_with_node(size); size *= 2) {
        std::byte* const left = total_of(state, --range.depth - 1);
        monoid_.combine(left, total_of(state, range.depth), left);
    }
}

void Forest::append_all(const Bytes& state, const Bytes& next) const {
    const Header& range = header_of(next);
    for (size_t level = 0; level < range.depth;) {
        const uint64_t size = block_size(header_of(state).end, range.end);
        append_to(state, total_of(next, level), size);
        level += rows_in_block(size);
    }
}

void Forest::prepend(const Bytes& left) {
    if (header_of(left).depth == 0 || (depth() != 0 && header().first == 0)) return;
    // A lower rank has failed, and the next agreement reports that.
    if (depth() != 0 && header_of(left).end != header().first) return;
    append_all(left, state_);
    std::copy_n(left.data(), left.size(), state_.data());
}

void Forest::scan_lower_ranks() {
    Network& network = monoid_.call().network;
    network.scan(Prefix::kExclusive, state_, [&](const Bytes& left) { prepend(left); });
    network.agree();
}

void Forest::fold_all_ranks() {
    monoid_.call().network.fold(state_, [&](const Bytes& left) { prepend(left); });
}

Bytes Forest::reduced() const {
    Bytes result(monoid_.layout().row_bytes());
    const size_t last_rows = std::max<size_t>(loose_elements(), 1);
    monoid_.reduce(total(depth() - last_rows), last_rows, result.data());
    for (size_t level = depth() - last_rows; level-- > 0;)
        monoid_.combine(total(level), result.data(), result.data());
    if (monoid_.init() != nullptr) monoid_.combine(monoid_.init(), result.data(), result.data());
    return result;
}

}  // namespace libpar::mpi
