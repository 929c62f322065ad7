// A program as a list of parts: texts of kernels/, and the code that is printed for a request's operands.
// Making one is cheap, and it gives a cache key and the kernels' trailing arguments without printing
// anything.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/argument.h"
#include "par/plugin.h"

namespace gpu {

// A thread has this many consecutive elements in each row of a tile.
inline constexpr size_t kQuad = 4;

// kernels/dialect.md says what each kind of part defines.
struct Part {
    enum class Kind : uint8_t {
        kText,
        kNumber,
        kType,
        kLine,
        kParameter,
        kArrays,
        kSource,
        kBody,
        kSink,
        kMove,
        kCombine,
        kConstant
    };

    Kind kind;
    const char* name;  // It lasts as long as the process. For kText, it is the text.
    uint64_t value = 0;
    std::vector<par_type> types{};  // These are the members of an element.
    std::span<const par_array> from{};
    std::span<const par_array> to{};
    const par_operation* operation = nullptr;
    std::span<const int32_t> builtins{};
    const void* constant = nullptr;
    std::string line{};
};

// The types of the members of an operand's elements.
std::vector<par_type> members_of(const par_operand& operand);
// The size of a C struct of those members.
size_t tuple_bytes(std::span<const par_type> members);
// The bytes of registers that one element takes, as it is loaded or once it is mapped.
size_t register_bytes(const par_operand& operand);

inline std::span<const par_array> columns_of(const par_operand& operand) {
    return {operand.columns, operand.column_count};
}

// No kernel has more parameters than this, besides its operands.
inline constexpr size_t kMostOwnParameters = 16;

// The values of the parameters that a recipe adds. If a kernel would have too many, the bound values, sizes
// and strides go in a buffer, a word each, whose address is then one more argument.
struct Operands {
    std::vector<Argument> arguments;
    std::vector<uint64_t> buffered;
};

// It points into the request. The arrays' addresses are read only by `operands`.
class Recipe {
public:
    explicit Recipe(size_t its_rows) : rows(its_rows) { parts_.reserve(kUsualParts); }

    void include(const char* text) { parts_.push_back({Part::Kind::kText, text}); }
    void define(const char* name, uint64_t number) { parts_.push_back({Part::Kind::kNumber, name, number}); }
    void define_type(const char* name, par_type type);
    void add_line(std::string line);
    void parameter(const char* name, uint64_t value);
    // The kernels get only the addresses and strides of these.
    void arrays(const char* name, std::span<const par_array> columns);

    void source(const char* name, const par_operand& operand);
    // The operand's map is a forall's body. Those of the members for which it has no result are positions.
    void body(const char* name, const par_operand& operand, std::vector<par_type> members);
    // The column is read as unsigned integers, so that one program serves all types of its size.
    void source_of_bits(const char* name, const par_array& column);
    // Adds `keys`, and the parameters with which par_rank orders them.
    void keys(const par_array& column, par_order order);
    void sink(const char* name, std::span<const par_array> columns, std::vector<par_type> members);
    void sink_of_bits(const char* name, const par_array& column);
    void move(const char* name, const par_operand& from, const par_operand& to);
    // There is an operation, or else a built-in for each member.
    void combine(const par_operation* operation, std::span<const int32_t> builtins,
                 std::vector<par_type> members);
    // `value` is a C struct of the members. Null stands for zeros.
    void constant(const char* name, const void* value, std::vector<par_type> members);

    std::span<const Part> parts() const { return parts_; }
    // Recipes with equal keys have the same source.
    std::string key() const;
    Operands operands(size_t most_arguments) const;
    // The PAR_USES_* flags of all that its kernels compute with.
    uint64_t uses() const;

    const size_t rows;
    uint64_t other_uses = 0;

private:
    static constexpr size_t kUsualParts = 16;

    std::vector<Part> parts_;
};

// A kernel parameter that a part adds.
struct Parameter {
    Argument argument;
    par_type type;  // It is 0 for an address.
    const char* role = "";
    size_t index = SIZE_MAX;
    const char* part = "";
    bool is_buffered = false;
};

// Each parameter is named after its part, its role and its index, as in `in_stride0`.
std::vector<Parameter> parameters_of(const Recipe& recipe, size_t most_arguments);

// Gives the whole source of the program.
std::string print_program(const Recipe& recipe, std::string_view dialect, size_t group_size,
                          size_t most_arguments);

}  // namespace gpu
