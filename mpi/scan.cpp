// A rank reduces its part, gets the totals of the lower ranks, and scans. To keep the order of floats, it
// scans in pieces that are aligned in the whole array: a block for each size up to the largest, and then the
// rest.
#include <algorithm>
#include <bit>
#include <cstring>

#include "forest.h"

using namespace libpar::mpi;

namespace {

// The operands before a piece are padded to a power of two, at least this, so that few kernels are compiled.
constexpr size_t kFewestOperands = 4;

// Adding +0 would change -0.
void store_neutral(int32_t builtin, par_type type, std::byte* to) {
    const double wide = builtin == PAR_OP_SUM ? -0.0 : 1;
    const auto narrow = static_cast<float>(wide);
    std::memcpy(to, type == PAR_F64 ? static_cast<const void*>(&wide) : &narrow, par_type_size(type));
}

class Scanner {
public:
    Scanner(const Monoid& monoid, bool is_exclusive, const Table& in, uint64_t first)
        : call_(monoid.call()),
          monoid_(monoid),
          is_exclusive_(is_exclusive),
          in_(in),
          first_(first),
          own_(own_totals()),
          before_(own_) {
        before_.scan_lower_ranks();
    }

    // `out` is stored, and has the accumulators' types.
    void run(const Table& out) {
        // A view that is cut into pieces might be evaluated for each.
        const bool is_stored_first = !in_.is_stored() && piece_size(0) != in_.size();
        if (is_stored_first) check(par_copy(call_.context, monoid_.accumulators_of(in_), out));
        for (size_t done = 0, level = 0; done < in_.size();) {
            const size_t size = piece_size(done);
            const Table results = out.slice(done, size);
            scan_piece(is_stored_first ? results : monoid_.accumulators_of(in_.slice(done, size)), results);
            const bool is_block = size == room_at(done) && first_ + done + size <= own_.end();
            done += size;
            if (!is_block) continue;
            before_.append(own_.total(level), size);
            level += own_.rows_in_block(size);
            prefixes_.resize(std::min(prefixes_.size(), before_.depth() - 1));
            // In an expression's order, a block's last result comes from the node that the block completes.
            if (!is_exclusive_ && !monoid_.has_builtins() && !monoid_.is_callback())
                check(par_fill(call_.context, results.slice(size - 1, 1), carry()));
        }
    }

private:
    uint64_t room_at(size_t done) const { return monoid_.room_at(first_ + done); }

    size_t piece_size(size_t done) const {
        const size_t rest = in_.size() - done;
        return room_at(done) != 0 ? std::min(room_at(done), rest) : rest;
    }

    Forest own_totals() const {
        const bool is_last = call_.network.rank() + 1 == call_.network.ranks();
        const bool has_blocks = room_at(0) != 0 && room_at(0) <= in_.size();
        // Reading a view also checks its indices, which must come before any rank writes.
        if (is_last && !has_blocks && in_.is_stored()) return Forest(monoid_);
        // No result of an exclusive scan has the last element in it, and a callback might fail on it. It
        // would get that only as the end of a whole leaf.
        const uint64_t end = first_ + in_.size();
        const bool skips_last = is_exclusive_ && end != first_ && end == monoid_.most_elements() &&
                                end % monoid_.leaf_size() == 0;
        return {monoid_, in_.slice(0, in_.size() - (skips_last ? 1 : 0)), first_};
    }

    // Combines the init and the totals so far from the left. It is null if there are none.
    const std::byte* carry() {
        const RowLayout& layout = monoid_.layout();
        const size_t loose = before_.loose_elements();
        const std::byte* left = prefixes_.empty() ? monoid_.init() : prefixes_.back().data();
        while (prefixes_.size() < before_.depth() - loose) {
            const std::byte* const total = before_.total(prefixes_.size());
            Bytes prefix(layout.row_bytes());
            if (left != nullptr) monoid_.combine(left, total, prefix.data());
            if (left == nullptr) std::copy_n(total, prefix.size(), prefix.data());
            left = prefixes_.emplace_back(std::move(prefix)).data();
        }
        if (loose == 0) return left;
        loose_prefixes_ = Bytes(loose * layout.row_bytes());
        check(par_inclusive_scan(call_.serial, layout.table(before_.total(prefixes_.size()), loose),
                                 layout.table(loose_prefixes_.data(), loose), monoid_.op(), left));
        return loose_prefixes_.end() - layout.row_bytes();
    }

    void scan_piece(const Table& in, const Table& out) {
        const auto scan = is_exclusive_ ? par_exclusive_scan : par_inclusive_scan;
        if (before_.depth() == 0) return check(scan(call_.context, in, out, monoid_.op(), monoid_.init()));
        const RowLayout& layout = monoid_.layout();
        const Bytes start(layout.row_bytes());
        std::copy_n(carry(), start.size(), start.data());
        for (size_t k = 0; k < layout.types().size(); ++k) {
            if (const int32_t builtin = monoid_.rounding_builtin(k))
                store_neutral(builtin, layout.types()[k], start.data() + layout.offset(k));
        }
        check(scan(call_.context, in, out, monoid_.op(), start.data()));
        for (size_t k = 0; k < layout.types().size(); ++k) {
            if (const int32_t builtin = monoid_.rounding_builtin(k))
                put_totals_before(builtin, out.columns()[k], start.data() + layout.offset(k),
                                  layout.offset(k));
        }
    }

    // A float sum's result is init + (largest block + (... + (smallest block + the piece's own result))).
    void put_totals_before(int32_t builtin, const par_array& column, const std::byte* neutral,
                           size_t offset) const {
        std::vector<par_array> operands;
        if (monoid_.init() != nullptr)
            operands.push_back(par_host_array(monoid_.init() + offset, 1, column.type));
        for (size_t level = 0; level < before_.depth(); ++level)
            operands.push_back(par_host_array(before_.total(level) + offset, 1, column.type));
        operands.resize(std::max(kFewestOperands, std::bit_ceil(operands.size())),
                        par_host_array(neutral, 1, column.type));
        std::string text = concat("(x,", numbered("t", operands.size()), ")=>");
        for (size_t k = operands.size(); k-- > 0;)
            text += concat("x=t", std::to_string(k), builtin == PAR_OP_SUM ? "+x;" : "*x;");
        check(par_transform(call_.context, &column, 1, column, bound(text + "x", operands).get()));
    }

    const Call& call_;
    const Monoid& monoid_;
    bool is_exclusive_;
    const Table& in_;
    uint64_t first_;
    Forest own_;
    Forest before_;
    std::vector<Bytes> prefixes_;  // These are the carries after each of the first totals of `before_`.
    Bytes loose_prefixes_;         // These are the results so far in the leaf where this rank starts.
};

void scan(Call& call, bool is_exclusive, const par_array& in, const par_array& out, const par_op* op,
          const void* init) {
    check((is_exclusive ? par_exclusive_scan : par_inclusive_scan)(call.checker, in, out, op, init));
    Table elements = call.operand("in", in);
    const Table results = call.output("out", out);
    if (elements.size() == PAR_ANY_SIZE) elements = elements.slice(0, results.size());
    Monoid monoid(call, elements, results, op, init, is_exclusive);
    monoid.begin(elements.size());

    const Types& accumulators = monoid.layout().types();
    const bool is_direct = results.is_stored() && results.types() == accumulators;
    const Table totals = is_direct ? results
                                   : call.temporary(accumulators, elements.size(),
                                                    std::max(elements.space(), results.space()));
    Scanner(monoid, is_exclusive, elements, call.first_position(elements.size())).run(totals);
    if (!is_direct) check(par_copy(call.context, totals.converted(results.types()), results));
}

}  // namespace

par_status par_mpi_inclusive_scan(par_mpi_comm* comm, par_array in, par_array out, const par_op* op,
                                  const void* init) {
    return collectively(__func__, comm, [&](Call& call) { scan(call, false, in, out, op, init); });
}

par_status par_mpi_exclusive_scan(par_mpi_comm* comm, par_array in, par_array out, const par_op* op,
                                  const void* init) {
    return collectively(__func__, comm, [&](Call& call) { scan(call, true, in, out, op, init); });
}
