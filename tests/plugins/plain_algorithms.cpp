#include "plain_algorithms.h"

#include <algorithm>
#include <csignal>

#include "plain_elements.h"

namespace plain {
namespace {

class Run {
public:
    Run(const par_core& core, const par_request& request, Fault fault)
        : core_(core),
          request_(request),
          fault_(fault),
          out_(request.outputs[0]),
          size_(core.type_size(out_.type)) {}

    par_status sort() const {
        const std::vector<size_t> order = sorted_order(out_);
        for (size_t k = 0; k < request_.output_count; ++k) {
            const par_array& column = request_.outputs[k];
            const size_t size = core_.type_size(column.type);
            Bytes sorted(column.size * size);
            for (size_t j = 0; j < column.size; ++j)
                std::memcpy(&sorted[j * size], element(column, order[j]), size);
            write(sorted.data(), column);
        }
        return PAR_OK;
    }

    par_status argsort() const {
        const std::vector<size_t> order = sorted_order(request_.inputs[0]);
        const std::vector<uint32_t> narrow(order.begin(), order.end());
        write(size_ == sizeof(uint32_t) ? static_cast<const void*>(narrow.data()) : order.data(), out_);
        return PAR_OK;
    }

    par_status transform() const {
        Bytes values((request_.size + 1) * size_);
        const par_status status = read(0, request_.size, values.data());
        if (status == PAR_OK) write(values.data(), out_);
        if (fault_ == Fault::kWritePastEnd) std::memset(element(out_, out_.size), 0, size_);
        return status;
    }

    // The results go after one free place, from which an exclusive scan starts.
    par_status scan() const {
        Bytes values((request_.size + 1) * size_);
        par_status status = read(0, request_.size, &values[size_]);
        if (status == PAR_OK)
            status = core_.scan_block(request_.combine, request_.init, &values[size_], request_.size,
                                      &values[size_]);
        const bool exclusive = request_.algorithm == PAR_ALGORITHM_EXCLUSIVE_SCAN;
        if (exclusive) std::memcpy(values.data(), request_.init, size_);
        if (status == PAR_OK) write(&values[exclusive ? 0 : size_], out_);
        return status;
    }

    par_status reduce() const {
        constexpr size_t kBlock = 10'000;

        Bytes block(kBlock * size_);
        Bytes totals;
        for (size_t first = 0; first < request_.size; first += kBlock) {
            const size_t count = std::min(kBlock, request_.size - first);
            const void* init = fault_ == Fault::kInitTwice && first == 0 ? request_.init : nullptr;
            totals.resize(totals.size() + size_);
            par_status status = read(first, count, block.data());
            if (status == PAR_OK)
                status = core_.reduce_block(request_.combine, init, block.data(), count,
                                            &totals[totals.size() - size_]);
            if (status != PAR_OK) return status;
        }
        return core_.reduce_block(request_.combine, request_.init, totals.data(), totals.size() / size_,
                                  out_.data);
    }

private:
    std::vector<size_t> sorted_order(const par_array& keys) const {
        const size_t size = core_.type_size(keys.type);
        const uint64_t nan_rank = fault_ == Fault::kNanFirst ? 0 : UINT64_MAX;
        const size_t tie_flip = fault_ == Fault::kUnstableSort ? SIZE_MAX : 0;
        std::vector<std::pair<uint64_t, size_t>> ranked(keys.size);
        for (size_t j = 0; j < keys.size; ++j) {
            const uint64_t rank = rank_of(element(keys, j), keys.type, size);
            ranked[j] = {is_float(keys.type) && rank == 0   ? nan_rank
                         : request_.order == PAR_DESCENDING ? ~rank
                                                            : rank,
                         j ^ tie_flip};
        }
        std::ranges::sort(ranked);
        std::vector<size_t> order(keys.size);
        for (size_t j = 0; j < keys.size; ++j) order[j] = ranked[j].second ^ tie_flip;
        return order;
    }

    par_status read(size_t first, size_t count, std::byte* out) const {
        if (request_.map != nullptr) return core_.map_block(request_.map, request_.inputs, first, count, out);
        for (size_t j = 0; j < count; ++j)
            std::memcpy(out + j * size_, element(request_.inputs[0], first + j), size_);
        return PAR_OK;
    }

    void write(const void* packed, const par_array& to) const {
        const size_t size = core_.type_size(to.type);
        for (size_t j = 0; j < to.size; ++j)
            std::memcpy(element(to, j), static_cast<const std::byte*>(packed) + j * size, size);
    }

    const par_core& core_;
    const par_request& request_;
    Fault fault_;
    const par_array& out_;
    size_t size_;
};

}  // namespace

par_status run(const par_core& core, const par_request& request, Fault fault) {
    if (fault == Fault::kCrash && request.algorithm == PAR_ALGORITHM_ARGSORT) std::raise(SIGILL);
    if (fault == Fault::kSignalHandler) std::signal(SIGUSR1, SIG_IGN);
    const bool has_own_order =
        request.algorithm == PAR_ALGORITHM_REDUCE || request.algorithm == PAR_ALGORITHM_EXCLUSIVE_SCAN;
    const bool rounds = is_float(request.outputs[0].type);
    if (has_own_order && rounds && (request.flags & PAR_REQUEST_DETERMINISTIC) != 0)
        return core.fail(PAR_ERROR_UNSUPPORTED, "it adds in an order of its own");
    const Run work(core, request, fault);
    if (fault == Fault::kDeclineAfterWriting && request.algorithm == PAR_ALGORITHM_SORT &&
        work.sort() == PAR_OK) {
        return core.fail(PAR_ERROR_UNSUPPORTED, "on second thoughts");
    }
    switch (request.algorithm) {
        case PAR_ALGORITHM_SORT: return work.sort();
        case PAR_ALGORITHM_ARGSORT: return work.argsort();
        case PAR_ALGORITHM_TRANSFORM: return work.transform();
        case PAR_ALGORITHM_REDUCE: return work.reduce();
        default: return work.scan();
    }
}

}  // namespace plain
