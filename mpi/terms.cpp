#include "terms.h"

namespace libpar::mpi {
namespace {

// This is FNV-1a. Unlike std::hash, it is the same in programs that different compilers have built.
uint64_t hashed(uint64_t hash, std::span<const std::byte> bytes) {
    constexpr uint64_t kPrime = 0x100000001b3;
    for (const std::byte byte : bytes) hash = (hash ^ static_cast<uint64_t>(byte)) * kPrime;
    return hash;
}

std::string name_of(par_type type) {
    static constexpr std::array kNames{"discarded", "i8",  "u8",  "i16", "u16", "i32",  "u32",
                                       "i64",       "u64", "f32", "f64", "f16", "bf16", "bool"};
    return type < kNames.size() ? kNames[type] : concat("record(", std::to_string(par_type_size(type)), ")");
}

std::string list_columns(const Types& types, uint64_t descending) {
    std::string list;
    for (size_t k = 0; const par_type type : types) {
        list.append(k != 0 ? ", " : "").append(name_of(type));
        if ((descending >> k++ & 1) != 0) list += " descending";
    }
    return types.size() == 1 ? list : concat("(", list, ")");
}

}  // namespace

Terms& Terms::add(const char* name, std::string_view text, std::span<const std::byte> bytes) {
    constexpr uint64_t kOffsetBasis = 0xcbf29ce484222325;
    Term& term = terms_.at(count_++);
    std::string_view(name).copy(term.name.data(), term.name.size() - 1);
    text.copy(term.text.data(), term.text.size() - 1);
    term.hash = hashed(hashed(kOffsetBasis, std::as_bytes(std::span(text))), bytes);
    return *this;
}

Terms& Terms::add_number(const char* name, size_t number) { return add(name, std::to_string(number)); }

Terms& Terms::add_types(const char* name, const Types& types) { return add(name, list_columns(types, 0)); }

Terms& Terms::add_keys(const Table& keys, par_order order) {
    return add("keys",
               list_columns(keys.types(), order == PAR_DESCENDING ? ~keys.descending() : keys.descending()));
}

void Terms::require_same(Network& network) const {
    uint64_t fingerprint = 0;
    for (const Term& term : std::span(terms_).first(count_))
        fingerprint = hashed(fingerprint, std::as_bytes(std::span(&term.hash, 1)));
    if (network.agree({}, fingerprint)) return;

    auto of_first_rank = terms_;
    network.broadcast(std::as_writable_bytes(std::span(of_first_rank)), 0);
    for (size_t k = 0; k < count_; ++k) {
        const Term& own = terms_[k];
        const Term& other = of_first_rank[k];
        if (own.hash == other.hash) continue;
        if (own.text == other.text) reject(own.name.data(), " has other values than on rank 0");
        reject(own.name.data(), " is ", own.text.data(), ", but on rank 0 it is ", other.text.data());
    }
    // Another rank differs, and says how.
    network.agree();
}

}  // namespace libpar::mpi
