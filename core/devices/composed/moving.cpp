#include "devices/composed/catalogue.h"

namespace libpar::composed {
namespace {

// For a plugin without a gather or scatter of its own. Elements are moved as words by a transform, which
// is told each one's origin, or -1 to leave it as it is.
void move_words(Steps& steps, const par_array& in, const par_array& origins, const par_array& out) {
    const par_array from = is_packed(in) ? in : steps.copied(in, in.type);
    const par_array to = is_packed(out) ? out : steps.copied(out, out.type);
    const uintptr_t alignments = reinterpret_cast<uintptr_t>(from.data) |
                                 reinterpret_cast<uintptr_t>(to.data) | size_of(in.type) | sizeof(uint64_t);
    const auto word_bytes = static_cast<uint32_t>(alignments & (0 - alignments));
    const size_t words = size_of(in.type) / word_bytes;
    const auto as_words = [&](const par_array& array) {
        return as_bits({array.data, array.size * words, 0, PAR_RECORD(word_bytes), array.space});
    };
    steps.transform({"(old, from, origins, words) => origin = origins[i / words]; origin < 0 ? old : "
                     "from[origin * words + i % words]",
                     {as_words(to), as_words(from), origins},
                     {signed_value(words)}},
                    as_words(to));
    steps.copy(to, out);
}

}  // namespace

void gather(Steps& steps, const par_array& in, const par_array& indices, const par_array& out) {
    if (in.size == 0) return;
    if (steps.algorithms().gather != nullptr)
        return steps.move_by_index(Algorithm::kGather, in, indices, out);
    move_words(steps, in, indices, out);
}

par_array gathered(Steps& steps, const par_array& in, const par_array& indices) {
    const par_array out = steps.temporary(indices.size, in.type);
    gather(steps, in, indices, out);
    return out;
}

void scatter(Steps& steps, const par_array& in, const par_array& indices, const par_array& out) {
    if (in.size == 0 || out.size == 0) return;
    if (steps.algorithms().scatter != nullptr)
        return steps.move_by_index(Algorithm::kScatter, in, indices, out);
    // Each element of the output looks for itself among the sorted indices.
    const par_array targets = steps.copied(indices, PAR_I64);
    const par_array order = steps.transformed({"() => i"}, in.size, PAR_I64);
    steps.sort({targets, order}, PAR_ASCENDING);
    const par_array own = steps.transformed({"() => i"}, out.size, PAR_I64);
    steps.transform(
        {"(found, targets, order, count) => found < count && targets[found] == i ? order[found] : -1",
         {lower_bounds(steps, targets, own, PAR_ASCENDING), targets, order},
         {signed_value(in.size)}},
        own);
    move_words(steps, in, own, out);
}

void fill(Steps& steps, const par_array& out, const void* value) {
    if (is_number(out.type))
        return steps.transform({"(value) => value", {}, {bits_of(value, out.type)}}, as_bits(out));
    const par_array zeros = steps.temporary(out.size, PAR_I32);
    fill(steps, zeros, nullptr);
    gather(steps, steps.copied(packed_array(value, 1, out.type), out.type), zeros, out);
}

void move_by_checked_indices(Steps& steps, const Request& request) {
    const par_array& indices = request.inputs[1];
    steps.check({"(index, limit, none) => u64(i64(index)) < limit ? none : 2 * i",
                 {indices},
                 {unsigned_value(FaultSite(request).limit), signed_value(kNoFault)}},
                indices.size);
    (request.algorithm == Algorithm::kGather ? gather : scatter)(steps, request.inputs[0], indices,
                                                                 request.outputs[0]);
}

}  // namespace libpar::composed
