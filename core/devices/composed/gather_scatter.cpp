// The Map and Scatter families.
#include "devices/composed/composed.h"

namespace libpar::composed {
namespace {

// This serves a plugin without a gather or scatter of its own. A transform moves the elements as machine
// words, given each one's origin, or -1 to leave it as it is.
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

struct SortedIndices {
    SortedIndices(Steps& steps, const par_array& indices)
        : targets(steps.copied(indices, PAR_I64)),
          order(steps.transformed({"() => i"}, indices.size, PAR_I64)) {
        steps.sort(targets, order);
    }

    par_array targets;
    par_array order;  // Each target's position in the indices.
};

}  // namespace

// The sort is stable, so of equal indices all but the last become -1.
void scatter_last_values(Steps& steps, const par_array& in, const par_array& indices, const par_array& out) {
    const SortedIndices sorted(steps, indices);
    const par_array targets =
        steps.transformed({"(target, last) => i != last && target[i + 1] == target ? -1 : target",
                           {sorted.targets},
                           {signed_value(in.size - 1)}},
                          in.size, PAR_I64);
    const par_array values = steps.temporary(in.size, in.type);
    gather(steps, in, sorted.order, values);
    scatter(steps, values, targets, out);
}

void gather(Steps& steps, const par_array& in, const par_array& indices, const par_array& out) {
    if (!steps.try_step({Map{.in = in, .out = out, .indices = indices}})) move_words(steps, in, indices, out);
}

void scatter(Steps& steps, const par_array& in, const par_array& indices, const par_array& out) {
    if (steps.try_step({Scatter{.in = in, .out = out, .indices = indices, .is_unique = true}})) return;
    // Each element of the output binary-searches the sorted indices for its own position.
    const auto [targets, order] = SortedIndices(steps, indices);
    const par_array own = steps.transformed({"() => i"}, out.size, PAR_I64);
    steps.transform(
        {"(found, targets, order, count) => found < count && targets[found] == i ? order[found] : -1",
         {bounds(steps, PAR_LOWER_BOUND, targets, own), targets, order},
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

void run(Steps& steps, const Map& map) {
    if (map.indices) return gather(steps, map.in.array(), map.indices.array(), map.out.array());
    if (map.constant != nullptr) return fill(steps, map.out.array(), map.constant);
    if (map.out.columns.size() == 1) return steps.transform(map.in, map.out.array());
    // An output may be an input of a later column.
    Arrays results;
    for (size_t k = 0; k < map.in.width(); ++k) results.push_back(steps.stored(map.in, k));
    for (size_t k = 0; k < results.size(); ++k) steps.copy(results[k], map.out.columns[k]);
}

void run(Steps& steps, const Scatter& request) {
    if (!request.indices) return histogram(steps, request);
    (request.is_unique ? scatter : scatter_last_values)(steps, request.in.array(), request.indices.array(),
                                                        request.out.array());
}

}  // namespace libpar::composed
