#pragma once

#include <list>

#include "devices/transport.h"
#include "request/request.h"

namespace libpar {

enum class Strides : uint8_t { kAny, kPacked };
enum class Completion : uint8_t { kAwaited, kQueued };

// Where and how a request is to run.
struct Placement {
    uint32_t space;
    Strides strides;
    Completion completion;
    bool has_several_steps = false;  // A failure may come between the steps that write two columns.
    bool lends_host_arrays = false;  // The device works on them where they are.
};

// A request with all its arrays in one space. Those that are elsewhere, or strided when they must not
// be, are replaced by copies, and the caller's stay as they are until `fetch_results`. A host array that is
// lent to the device instead has a backup if it is worked on in place, which is restored without a `commit`.
class Staging {
public:
    // Allocates all that the call will need, and copies in what it reads.
    Staging(const Transport& transport, const Request& request, Placement placement);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    const Request& request() const { return staged_; }

    // Whether running the request changes data of the caller's that running it again would need.
    bool works_on_originals() const { return works_on_originals_; }

    // Brings results off the device, but changes nothing that the request reads. So a device that is
    // lost while it returns a sort's elements costs none of them.
    void fetch_results() const;

    // Puts the rest of the results in the caller's arrays.
    void commit();

private:
    struct Copy {
        Copy(const Transport& transport, const par_array& array, uint32_t space)
            : buffer(transport, space, array.size, array.type), original(array) {}

        Buffer buffer;
        std::optional<Buffer> fetched;  // A packed copy on the host, between the device and `original`.
        par_array original;
        bool is_read = false;
        std::optional<Role> written_as;
    };

    void lend(par_array& array, uint32_t space, bool needs_backup);
    Copy& replace_by_copy(par_array& array, uint32_t space);
    // The part of one of the copy's arrays that the request has written.
    par_array results(const Copy& copy, const par_array& array) const;
    void deliver(const par_array& from, const par_array& to) const;
    void deliver_with_retries(const par_array& from, const par_array& to) const;

    const Transport& transport_;
    std::vector<par_array> arrays_;
    std::list<Copy> copies_;
    std::list<Copy> backups_;
    const Queue* borrower_ = nullptr;  // Its work may be using host arrays.
    Request staged_;
    Completion completion_;
    bool works_on_originals_ = false;
};

}  // namespace libpar
