// What the ranks of a call must have in common: the function, the types, the operator and so on.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "network.h"
#include "table.h"

namespace libpar::mpi {

class Terms {
public:
    explicit Terms(const char* function) { add("the function", function); }

    // An error shows `text`. The `bytes` are only compared.
    Terms& add(const char* name, std::string_view text, std::span<const std::byte> bytes = {});
    Terms& add_number(const char* name, size_t number);
    Terms& add_types(const char* name, const Types& types);
    // The directions of the keys count too.
    Terms& add_keys(const Table& keys, par_order order);

    // This is a step. It throws on all ranks, and names the first term that is not rank 0's.
    void require_same(Network& network) const;

private:
    struct Term {
        std::array<char, 32> name;
        std::array<char, 160> text;
        uint64_t hash;
    };

    std::array<Term, 8> terms_{};
    size_t count_ = 0;
};

}  // namespace libpar::mpi
