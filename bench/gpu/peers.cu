#include "peers.h"
#include "vendor_folds.h"
#include "vendor_sorts.h"

namespace bench {
namespace {

using namespace gpu;

template <class T>
native::Error sum_of(native::Workspace& workspace, const native::Fold& job) {
    const auto* in = static_cast<const T*>(job.in);
    auto* out = static_cast<T*>(job.out);
    return job.kind == native::FoldKind::kReduce
               ? vendor::reduce(nullptr, workspace, in, out, job.count, vendor::Sum<T>(), T{0})
               : vendor::inclusive_scan(nullptr, workspace, in, out, job.count, vendor::Sum<T>());
}

}  // namespace

native::SortFunction peer_sort(par_type key, size_t value_bytes) {
    if (value_bytes != 0) return vendor::sort_pairs<uint32_t, uint32_t, int>;
    if (key == PAR_F32) return vendor::sort_keys<float, int>;
    return key == PAR_U32 ? vendor::sort_keys<uint32_t, int> : vendor::sort_keys<uint64_t, int>;
}

native::Error peer_sum(native::Workspace& workspace, const native::Fold& job) {
    return job.type == PAR_F32 ? sum_of<float>(workspace, job) : sum_of<int32_t>(workspace, job);
}

}  // namespace bench
