#include "network.h"

#include <algorithm>
#include <exception>
#include <utility>

namespace libpar::mpi {
namespace {

// MPI counts in an int.
constexpr size_t kLongestPiece = size_t{1} << 30;

template <class Body>
void for_each_piece(size_t bytes, const Body& body) {
    for (size_t done = 0; done < bytes; done += kLongestPiece)
        body(done, static_cast<int>(std::min(kLongestPiece, bytes - done)));
}

}  // namespace

Network::Network(MPI_Comm comm) : comm_(comm) {
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &ranks_);
}

Network::Network(Network&& other) noexcept
    : comm_(std::exchange(other.comm_, MPI_COMM_NULL)), rank_(other.rank_), ranks_(other.ranks_) {}

Network::~Network() {
    int is_finalized = 0;
    MPI_Finalized(&is_finalized);
    if (is_finalized == 0 && comm_ != MPI_COMM_NULL) MPI_Comm_free(&comm_);
}

void Network::check_mpi(int code) {
    if (code == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw Failure(PAR_ERROR_DEVICE, "MPI failed: ", text.data());
}

bool Network::agree(const Failure& own, uint64_t fingerprint) {
    // The least of the complements gives the greatest fingerprint.
    const auto bits = static_cast<int64_t>(fingerprint);
    for (Failure known = own;;) {
        std::array<int64_t, 3> least{known.status != PAR_OK ? rank_ : ranks_, bits, ~bits};
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT64_T, MPI_MIN, comm_));
        if (least[0] == ranks_) return least[1] == ~least[2];
        if (known.rank < 0) known.rank = rank_;
        check_mpi(MPI_Bcast(&known, sizeof known, MPI_BYTE, static_cast<int>(least[0]), comm_));
        // A rank that has left a scope stays, to fail the calls of those that are still in it.
        int deepest = open_scopes;
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, &deepest, 1, MPI_INT, MPI_MAX, comm_));
        if (deepest == open_scopes) throw Failure(known);
    }
}

void Network::broadcast(std::span<std::byte> bytes, int root) {
    agree();
    for_each_piece(bytes.size(), [&](size_t done, int count) {
        check_mpi(MPI_Bcast(&bytes[done], count, MPI_BYTE, root, comm_));
    });
}

void Network::reduce_words(std::span<std::byte> words, MPI_Op op) {
    agree();
    for_each_piece(words.size(), [&](size_t done, int count) {
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, &words[done], count / int{sizeof(uint64_t)}, MPI_UINT64_T, op,
                                comm_));
    });
}

void Network::sum(std::span<uint64_t> numbers) { reduce_words(std::as_writable_bytes(numbers), MPI_SUM); }

void Network::overlay(std::span<std::byte> words) { reduce_words(words, MPI_BOR); }

Bytes Network::all_gather(std::span<const std::byte> own) {
    Bytes all(own.size() * ranks_);
    agree();
    const auto count = static_cast<int>(own.size());
    check_mpi(MPI_Allgather(own.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, comm_));
    return all;
}

std::vector<uint64_t> Network::transpose(const std::vector<uint64_t>& for_each_rank) {
    std::vector<uint64_t> from_each_rank(ranks_);
    agree();
    check_mpi(
        MPI_Alltoall(for_each_rank.data(), 1, MPI_UINT64_T, from_each_rank.data(), 1, MPI_UINT64_T, comm_));
    return from_each_rank;
}

void Network::transfer(const std::vector<Message>& sends, const std::vector<Message>& receives) {
    size_t pieces = 0;
    for (const auto* messages : {&sends, &receives}) {
        for (const Message& message : *messages)
            for_each_piece(message.bytes, [&](size_t, int) { ++pieces; });
    }
    std::vector<MPI_Request> requests(pieces);
    agree();
    MPI_Request* next = requests.data();
    const auto post = [&](const std::vector<Message>& messages, auto start) {
        for (const Message& message : messages) {
            for_each_piece(message.bytes, [&](size_t done, int count) {
                check_mpi(start(static_cast<std::byte*>(message.data) + done, count, MPI_BYTE, message.peer,
                                0, comm_, next++));
            });
        }
    };
    post(receives, MPI_Irecv);
    post(sends, MPI_Isend);
    for (MPI_Request& request : requests) check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

// `out` goes to the rank that is `distance` higher, and `in` comes from the one that is as much lower.
void Network::pass_on(const Bytes& out, const Bytes& in, int distance) {
    const int to = distance < ranks_ - rank_ ? rank_ + distance : MPI_PROC_NULL;
    const int from = distance <= rank_ ? rank_ - distance : MPI_PROC_NULL;
    for_each_piece(out.size(), [&](size_t done, int count) {
        check_mpi(MPI_Sendrecv(out.data() + done, count, MPI_BYTE, to, 0, in.data() + done, count, MPI_BYTE,
                               from, 0, comm_, MPI_STATUS_IGNORE));
    });
}

// MPI_Scan would do, but Open MPI's passes along the ranks one at a time.
void Network::scan(Prefix prefix, const Bytes& state, const std::function<void(const Bytes& left)>& join) {
    const Bytes left(state.size());
    agree();
    if (prefix == Prefix::kExclusive) {
        pass_on(state, left, 1);
        std::copy_n(left.data(), left.size(), state.data());
    }
    // A rank that fails still takes part in the later rounds.
    std::exception_ptr failure;
    for (int distance = 1; distance < ranks_; distance *= 2) {
        pass_on(state, left, distance);
        try {
            if (distance <= rank_ && !failure) join(left);
        } catch (...) {
            failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void Network::fold(const Bytes& state, const std::function<void(const Bytes& left)>& join) {
    scan(Prefix::kInclusive, state, join);
    broadcast(state, ranks_ - 1);
}

std::vector<uint64_t> Network::sums_before(const std::vector<uint64_t>& numbers) {
    const Bytes state(numbers.size() * sizeof(uint64_t));
    auto* const sums = reinterpret_cast<uint64_t*>(state.data());
    std::ranges::copy(numbers, sums);
    scan(Prefix::kExclusive, state, [&](const Bytes& left) {
        for (size_t k = 0; k < numbers.size(); ++k)
            sums[k] += reinterpret_cast<const uint64_t*>(left.data())[k];
    });
    return {sums, sums + numbers.size()};
}

}  // namespace libpar::mpi
