// Every rank makes the whole input from the same seed, runs one process's call on it, and compares its own
// part of the results. A failed REQUIRE would leave the other ranks waiting, so these tests use CHECK.
#pragma once

#include <list>

#include "conformance/patterns.h"
#include "par/mpi.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/views.h"

#define CHECK_MPI(call)                           \
    do {                                          \
        const par_status call_status = (call);    \
        INFO(#call ": " << par_mpi_last_error()); \
        CHECK(call_status == PAR_OK);             \
    } while (false)

// The call fails on this rank with this status, and a message that contains `part`.
#define CHECK_MPI_FAILS(call, status, part)         \
    do {                                            \
        CHECK((call) == (status));                  \
        CHECK_CONTAINS(par_mpi_last_error(), part); \
    } while (false)

#define CHECK_NO(differences)                               \
    do {                                                    \
        const std::string first_difference = (differences); \
        INFO(#differences ": " << first_difference);        \
        CHECK(first_difference.empty());                    \
    } while (false)

namespace tests {

using conformance::Column;
using conformance::generate;
using conformance::Pattern;

// The first of these starts MPI.
int own_rank();
int rank_count();

// All the ranks, with a strict context, so that no fallback can pass for its backend.
class Job {
public:
    explicit Job(const std::string& backend, par_switch asynchronous = PAR_OFF);

    operator par_mpi_comm*() const { return comm_.get(); }
    par_context* context() const { return context_.get(); }

private:
    conformance::Context context_;
    std::shared_ptr<par_mpi_comm> comm_;
};

// Its backend is PAR_TEST_DEVICE, or else the host's.
const Job& default_job();

// One process's calls run here.
par_context* one_process();

// How an array is cut into the ranks' parts.
struct Split {
    size_t first() const { return starts[own_rank()]; }
    size_t size() const { return starts[own_rank() + 1] - first(); }

    std::vector<size_t> starts;  // It ends with the whole array's size.
};

Split even_split(size_t size);
// The parts may be even, uneven, mostly empty, or cut at powers of two. Each call draws another split.
Split next_split(size_t size);

Column rows_of(const Column& column, size_t first, size_t size);
// Gives the concatenation of all the ranks' columns.
Column gathered(const Column& own);

// This rank's arrays for one call. They lie on the job's device if it has one, and some have a stride, not
// alike on all ranks.
class Parts {
public:
    enum class Strides : uint8_t { kSome, kNone };

    Parts(const Job& job, Split its_split, Strides strides = Strides::kSome);
    Parts(const Parts&) = delete;
    Parts& operator=(const Parts&) = delete;
    ~Parts();

    par_array copy_of(const Column& column);
    par_array part_of(const Column& whole) { return copy_of(rows_of(whole, split.first(), split.size())); }
    Column read(const par_array& array) const;

    // These give "" if the bits are the same, and else the first difference.
    std::string differences(const par_array& array, const Column& expected) const;
    std::string differences_in_part(const par_array& array, const Column& whole) const {
        return differences(array, rows_of(whole, split.first(), split.size()));
    }

    const Split split;
    Views views;

private:
    const Job& job_;
    Strides strides_;
    std::vector<par_array> allocated_;
};

std::string differences(const Column& found, const Column& expected);

}  // namespace tests

namespace Catch {
template <>
struct StringMaker<tests::Split> {
    static std::string convert(const tests::Split& split) { return Detail::stringify(split.starts); }
};
}  // namespace Catch
