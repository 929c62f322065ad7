#include "forest.h"

#include <algorithm>
#include <bit>

namespace libpar::mpi {
namespace {

// A range has at most two blocks of each size.
constexpr size_t kMostBlocks = 128;

}  // namespace

Forest::Forest(const Monoid& monoid)
    : monoid_(monoid),
      state_(sizeof(Header) + (monoid.keeps_order() ? kMostBlocks : 1) * monoid.layout().row_bytes()) {}

Forest::Forest(const Monoid& monoid, const Table& elements, uint64_t first) : Forest(monoid) {
    const uint64_t size = elements.size();
    if (size == 0) return;
    std::vector<uint64_t> offsets{0};
    while (offsets.back() != size)
        offsets.push_back(offsets.back() + block_size(first + offsets.back(), first + size));
    header() = {first, first + size, offsets.size() - 1};
    const Table in = monoid.accumulators_of(elements);
    const Table totals = monoid.layout().table(total(0), depth());
    par_context* const context = monoid.call().context;
    check(depth() == 1
              ? par_reduce(context, in, totals, monoid.op(), nullptr)
              : par_segmented_reduce(context, in, par_host_array(offsets.data(), offsets.size(), PAR_U64),
                                     totals, monoid.op(), nullptr));
}

std::byte* Forest::total_of(const Bytes& state, size_t level) const {
    return state.data() + sizeof(Header) + level * monoid_.layout().row_bytes();
}

uint64_t Forest::block_size(uint64_t first, uint64_t end) const {
    if (!monoid_.keeps_order()) return end - first;
    const uint64_t sizes = first | std::bit_floor(end - first);
    return sizes & (0 - sizes);
}

void Forest::append_to(const Bytes& state, const std::byte* total, uint64_t size) const {
    Header& range = header_of(state);
    range.end += size;
    if (!monoid_.keeps_order() && range.depth != 0)
        return monoid_.combine(total_of(state, 0), total, total_of(state, 0));
    std::copy_n(total, monoid_.layout().row_bytes(), total_of(state, range.depth++));
    for (size *= 2; range.depth > 1 && range.end % size == 0 && range.end - range.first >= size; size *= 2) {
        std::byte* const left = total_of(state, --range.depth - 1);
        monoid_.combine(left, total_of(state, range.depth), left);
    }
}

void Forest::append_all(const Bytes& state, const Bytes& next) const {
    const Header& range = header_of(next);
    for (size_t level = 0; level < range.depth; ++level)
        append_to(state, total_of(next, level), block_size(header_of(state).end, range.end));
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
    std::copy_n(total(depth() - 1), result.size(), result.data());
    for (size_t level = depth() - 1; level-- > 0;)
        monoid_.combine(total(level), result.data(), result.data());
    if (monoid_.init() != nullptr) monoid_.combine(monoid_.init(), result.data(), result.data());
    return result;
}

}  // namespace libpar::mpi
