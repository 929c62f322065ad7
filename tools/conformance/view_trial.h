// Makes a trial from its operands' elements, and presents each operand as a given kind of view. So one
// reference serves every kind.
#pragma once

#include "conformance/view_recipe.h"

namespace conformance {

enum class ViewKind : uint8_t {
    kZip,  // One column is a plain array.
    kNested,
    kStrided,
    kPermuted,
    kMap,  // It has a first index, and reads computed columns by index.
    kCallback,
    kGenerated,  // Columns that are constant or count up are not stored.
    kDiscard,    // The last of several columns is discarded.
};

std::string name_of(ViewKind kind);

// An output's size, beside the number of results.
enum class Room : uint8_t { kExact, kSpare, kOneShort };

// A call's operands, in the order in which they were added.
using Operands = std::array<par_array, 6>;

class ViewTrial {
public:
    ViewTrial(size_t elements, uint64_t seed, ViewKind inputs, ViewKind outputs)
        : size(elements), random(seed), input_kind(inputs), output_kind(outputs) {}

    // Gives `size` rows, some of whose columns can be generated if that is the inputs' kind.
    Table rows(const Types& types, Pattern pattern = Pattern::kNormal);
    // These may leave elements out at both ends.
    Positions offsets();
    par_order order() { return random.one_in(2) ? PAR_ASCENDING : PAR_DESCENDING; }

    // Each of these adds an operand. Records come after a table's numbers.
    void input(const std::string& name, const Table& table, uint64_t descending = 0);
    void input(const std::string& name, const Positions& positions, par_type type);
    void output(const std::string& name, const Table& expected, const Match& match = {});
    void output(const std::string& name, const Positions& expected, par_type type);
    // The call writes only these places of an output that has `total` elements.
    void partial_output(const std::string& name, const Table& expected, const Positions& places, size_t total,
                        const Match& match = {});
    void compacted_output(const std::string& name, const Table& expected, Room room, const Match& match = {});
    void updated(const std::string& name, const Table& before, const Table& after, const Match& match = {},
                 uint64_t descending = 0);
    void left_out() { operands_.push_back({.is_zeroed = true}); }
    // This is for a view that no kind gives.
    void operand(ViewRecipe recipe) { operands_.push_back(std::move(recipe)); }
    ViewRecipe argument(const std::string& name, const Column& before, std::optional<Column> after = {});

    // Unless the status is PAR_OK or PAR_ERROR_CAPACITY, nothing may change without `may_write_and_fail`.
    Trial calling(const std::function<par_status(par_context*, const Operands&)>& call);
    Trial counting(size_t expected,
                   const std::function<par_status(par_context*, const Operands&, size_t*)>& call);

    const size_t size;
    Random random;
    ViewKind input_kind;
    ViewKind output_kind;
    par_status status = PAR_OK;
    bool may_write_and_fail = false;
    bool uses_callback = false;
    bool is_deterministic = false;

private:
    struct Contents {
        Table before;
        std::optional<Table> after{};
        Match match{};
        bool is_only_written = false;
    };

    ViewRecipe stored(const std::string& name, Contents contents, ViewKind kind);
    Positions spread(Contents& contents, ViewKind kind);
    ViewRecipe computed(const std::string& name, const Table& numbers);
    ViewRecipe mapped(const std::string& name, const Table& numbers);
    ViewRecipe called_back(const std::string& name, const Table& numbers);
    ViewRecipe generated(const std::string& name, const Table& numbers);

    std::vector<Argument> arguments_;
    std::vector<ViewRecipe> operands_;
};

// Throws unless a call that succeeded gave the expected answer.
void require_answer(par_status status, size_t answer, size_t expected);

}  // namespace conformance
