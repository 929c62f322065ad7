// Decides, before any instruction is written, which nodes need code and where each value lives.
#pragma once

#include <map>

#include "expr/tree.h"

namespace libpar::host::jit {

// A general register holds an integer extended to 64 bits, as its type's sign says.
struct Plan {
    enum class Code : uint8_t {
        kOwn,
        kNone,         // It is another node's value, or a check that its read has made.
        kAtUser,       // It is a condition that becomes its one user's jump or conditional move.
        kReadOrFault,  // It is a read that is also its own check.
    };

    struct Value {
        Code code = Code::kOwn;
        expr::NodeId holder;  // the node whose place has this value
        std::optional<uint8_t>
            number{};  // of its register, among those of its kind; absent if it is in the frame
        bool is_used = false;
        std::optional<expr::NodeId> only_if{};  // a rare condition, without which the node is skipped
    };

    std::vector<Value> values;
    // The general registers that no value needs hold the busiest arrays' addresses and sizes. The keys are
    // slots.
    std::map<size_t, uint8_t> cached_slots;
};

struct RegisterCounts {
    size_t general;
    size_t vector;
};

// A uniform value gets only a register that is left over, since an instruction can take it from the frame.
// kIndex gets no register here.
Plan make_plan(const expr::TypedTree& tree, RegisterCounts counts);

inline bool is_always(const expr::Node& guard) { return guard.op == expr::Op::kLiteral && guard.value != 0; }

}  // namespace libpar::host::jit
