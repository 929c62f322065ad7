// Columns side by side, and the reference for tuples of keys.
#pragma once

#include "conformance/patterns.h"
#include "conformance/reference.h"

namespace conformance {

using Table = std::vector<Column>;
using Types = std::vector<par_type>;
using Positions = std::vector<size_t>;

Types types_of(const Table& table);
std::string type_names(const Types& types);

Positions positions_below(size_t size);
Positions shuffled(Positions positions, Random& random);

Table converted(const Table& table, const Types& types);
Table permuted(const Table& table, const Positions& order);
Table joined(const Table& front, const Table& back);

// Gives `table` with row j of `rows` at places[j].
Table scattered(Table table, const Table& rows, const Positions& places);

// Half floats and bools are converted from the pattern's numbers.
Table generate(const Types& types, size_t size, Pattern pattern, uint64_t seed);

// Each column has few values, so later ones break many ties. Floats have NaNs and zeros of both signs.
Table tied_keys(const Types& types, size_t size, uint64_t seed);

// The C struct that has a member of each of these number types.
struct StructLayout {
    explicit StructLayout(Types member_types);

    Column packed(const Table& table) const;
    Table unpacked(const Column& structs) const;

    Types types;
    std::vector<size_t> offsets;
    par_type type;  // It is the member's own type if there is only one.
};

// Compares the rows of a table as keys.
class KeyOrder {
public:
    KeyOrder(const Table& keys, par_order order, uint64_t descending);

    bool goes_before(size_t a, size_t b) const;
    auto less() const {
        return [this](size_t a, size_t b) { return goes_before(a, b); };
    }

    // Gives the stable order within each segment.
    Positions sorted(const Positions& offsets) const;
    Positions sorted() const { return sorted({0, size_}); }

    // Gives where each run of equal keys starts, and then the number of keys.
    Positions run_offsets() const;

private:
    size_t size_;
    std::vector<std::vector<long double>> columns_;  // A descending column is negated.
};

}  // namespace conformance
