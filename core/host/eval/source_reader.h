#pragma once

#include "host/eval/evaluator.h"

namespace libpar::host {

// The elements that a scan, reduce or transform takes in, for one thread: the request's map over its
// inputs, packed, in the output's type.
class Source {
public:
    Source(Arena& arena, const Request& request, InstructionSet instruction_set);

    // Whether the input itself holds them.
    static bool is_direct(const Request& request) {
        return request.map.is_absent() && !request.inputs.empty() && is_packed(request.inputs[0]);
    }

    // Where they are: in the input, or else in `buffer`.
    const std::byte* read(Span elements, std::byte* buffer) {
        if (direct_) return element(request_.inputs[0], elements.first);
        write(elements, buffer);
        return buffer;
    }

    void write(Span elements, std::byte* out);

    // Starts to load the inputs for these elements into the cache.
    void prefetch(Span elements) const;

private:
    void call_map(Span block, std::byte* out);

    const Request& request_;
    bool direct_;
    std::optional<Evaluator> evaluator_;
    // For a map callback.
    size_t callback_block_ = 0;
    const void** arguments_ = nullptr;
    std::byte* packed_inputs_ = nullptr;
    std::byte* unconverted_ = nullptr;
};

// In bytes of memory traffic, for a pass over the request's elements that also writes `output_bytes` for
// each.
size_t element_cost(const Request& request, size_t output_bytes);

inline Team team_for_pass(const Host& host, const Request& request, size_t output_bytes) {
    return team_for_traffic(host, request.size, element_cost(request, output_bytes));
}

}  // namespace libpar::host
