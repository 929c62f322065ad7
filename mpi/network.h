// All communication, under one rule that keeps a failure on one rank from hanging the others: each step
// allocates what it needs, and then starts with an agreement. A rank that throws anywhere between two steps
// joins the others' next agreement with its failure, and there all of them throw it.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "error.h"

namespace libpar::mpi {

// Zeroed host memory, aligned for any element.
class Bytes {
public:
    explicit Bytes(size_t size = 0) : lines_((size + sizeof(Line) - 1) / sizeof(Line)), size_(size) {}

    std::byte* data() const { return reinterpret_cast<std::byte*>(lines_.data()); }
    size_t size() const { return size_; }
    // These let it stand for a span.
    std::byte* begin() const { return data(); }
    std::byte* end() const { return data() + size_; }

private:
    struct alignas(64) Line : std::array<std::byte, 64> {};

    mutable std::vector<Line> lines_;
    size_t size_;
};

struct Message {
    int peer;
    void* data;
    size_t bytes;
};

enum class Prefix : uint8_t { kInclusive, kExclusive };

class Network {
public:
    // It takes the communicator over.
    explicit Network(MPI_Comm comm);
    Network(Network&& other) noexcept;
    ~Network();

    int rank() const { return rank_; }
    int ranks() const { return ranks_; }

    // Throws the Failure of the lowest rank that has one. Otherwise returns whether all gave one fingerprint.
    bool agree(const Failure& own = {}, uint64_t fingerprint = 0);

    // These are the steps.

    void broadcast(std::span<std::byte> bytes, int root);
    void sum(std::span<uint64_t> numbers);
    // Each word is not 0 on at most one rank, and all get that.
    void overlay(std::span<std::byte> words);
    // `own` is small.
    Bytes all_gather(std::span<const std::byte> own);
    // Gives what each rank has for this one.
    std::vector<uint64_t> transpose(const std::vector<uint64_t>& for_each_rank);
    // Messages between two ranks match in their order.
    void transfer(const std::vector<Message>& sends, const std::vector<Message>& receives);

    // A scan over the ranks by recursive doubling. join(left) sets state = left OP state, and may overwrite
    // `left`; if it throws, `state` is still valid. A state of zero bytes is the identity.
    void scan(Prefix prefix, const Bytes& state, const std::function<void(const Bytes& left)>& join);
    // Every rank gets the last one's inclusive result.
    void fold(const Bytes& state, const std::function<void(const Bytes& left)>& join);
    std::vector<uint64_t> sums_before(const std::vector<uint64_t>& numbers);

    // After a failure of MPI itself nothing can be agreed, so this throws a Failure of this rank alone.
    static void check_mpi(int code);

    int open_scopes = 0;  // par_mpi_enter opens one, and par_mpi_leave closes it.

private:
    void reduce_words(std::span<std::byte> words, MPI_Op op);
    void pass_on(const Bytes& out, const Bytes& in, int distance);

    MPI_Comm comm_;
    int rank_ = 0;
    int ranks_ = 1;
};

}  // namespace libpar::mpi
