// A device's own algorithms, as the steps that its catalogue is made of. All arrays are on the device,
// and all work is only queued. A step on no elements does nothing.
#pragma once

#include <functional>
#include <list>

#include "devices/transport.h"
#include "request/data_check.h"
#include "support/arrays.h"

namespace libpar::composed {

using Arrays = std::vector<par_array>;
using Values = std::vector<par_value>;

inline par_value signed_value(std::integral auto value) { return {static_cast<uint64_t>(value), PAR_I64}; }
inline par_value unsigned_value(uint64_t value) { return {value, PAR_U64}; }

// An expression of the core's, with its operands. Whatever differs between calls is a bound value, so
// that a device compiles few kernels.
struct Map {
    std::string_view text;
    Arrays inputs{};
    Values values{};
};

// How the steps reach the device.
struct Target {
    const Transport& transport;
    uint32_t space;
    const par_algorithms& algorithms;
    std::function<void(const Request& step)> run;
    // Takes a one-element verdict on the request's data to report later. Null if the call may wait for it.
    std::function<void(const par_array& verdict)> defer;
};

class Steps {
public:
    Steps(const Target& target, const Request& request) : target_(target), request_(request) {}

    const par_algorithms& algorithms() const { return target_.algorithms; }

    // Packed, and kept until the call ends.
    par_array temporary(size_t size, par_type type);
    // For positions from 0 to `highest`, and -1.
    static par_type position_type(size_t highest) { return highest <= INT32_MAX ? PAR_I32 : PAR_I64; }

    void transform(const Map& map, const par_array& out) const;
    par_array transformed(const Map& map, size_t size, par_type type);
    void transform(const Operation& map, const Arrays& inputs, const par_array& out) const;
    void reduce(const Map& map, size_t size, const Operation& combine, const par_array& out) const;
    void reduce(const par_array& in, int32_t builtin, const par_array& out) const;
    void scan_in_place(const par_array& array, int32_t builtin) const;
    // `columns` are the keys, and perhaps values.
    void sort(const Arrays& columns, par_order order) const;
    par_array argsort(const par_array& keys, par_order order);
    void move_by_index(Algorithm algorithm, const par_array& in, const par_array& indices,
                       const par_array& out) const;

    // Either may be on the host. Numbers are converted if both are on the device.
    void copy(const par_array& from, const par_array& to) const;
    par_array copied(const par_array& from, par_type type);

    // Waits for it.
    size_t read_count(const par_array& counts, size_t index) const;

    // `map` gives a FaultCode for each of `size` elements, or else kNoFault less a measure of the element.
    // Throws at a fault, and otherwise returns the largest measure. In a call that is only
    // queued it does neither, so the steps that follow must be harmless on bad data.
    std::optional<size_t> check(const Map& map, size_t size);

private:
    void run(const Request& step) const;

    const Target& target_;
    const Request& request_;
    std::list<Buffer> temporaries_;
};

// The same elements as unsigned integers, which any device can move and compare.
par_array as_bits(par_array numbers);

// One element of the array's type, from the host, as as_bits would see it.
par_value bits_of(const void* element, par_type type);

}  // namespace libpar::composed
