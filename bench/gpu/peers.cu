#include "peers.h"
#include "vendor_folds.h"
#include "vendor_sorts.h"

namespace bench {
namespace {

using namespace gpu;

template <class T>
vendor::Error sum_of(vendor::Workspace& workspace, const vendor::Fold& job) {
    const auto* in = static_cast<const T*>(job.in);
    auto* out = static_cast<T*>(job.out);
    return job.kind == vendor::FoldKind::kReduce
               ? vendor::reduce(nullptr, workspace, in, out, job.count, vendor::Sum<T>(), T{0})
               : vendor::inclusive_scan(nullptr, workspace, in, out, job.count, vendor::Sum<T>());
}

}  // namespace

vendor::SortFunction peer_sort(par_type key, size_t value_bytes) {
    if (value_bytes != 0) return vendor::sort_pairs<uint32_t, uint32_t, int>;
    if (key == PAR_F32) return vendor::sort_keys<float, int>;
    return key == PAR_U32 ? vendor::sort_keys<uint32_t, int> : vendor::sort_keys<uint64_t, int>;
}

vendor::Error peer_sum(vendor::Workspace& workspace, const vendor::Fold& job) {
    return job.type == PAR_F32 ? sum_of<float>(workspace, job) : sum_of<int32_t>(workspace, job);
}

}  // namespace bench
