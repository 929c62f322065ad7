#include <stdexcept>

#include "device.h"
#include "for_each.cuh"

namespace bench {
namespace {

// A prime above every size, so that its multiples reach each position once.
constexpr uint64_t kPermutingStep = 2'654'435'761;

struct Generate {
    void* out;
    par_type type;
    uint32_t length;
    Numbers numbers;
    uint32_t size;
    uint64_t seed;

    // This is SplitMix64, which gives a random number for any index.
    __device__ uint64_t random(uint64_t i) const {
        uint64_t bits = (i + 1 + (seed << 40) + (uint64_t{numbers.salt} << 32)) * 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

    __device__ uint32_t segments() const { return size < numbers.n ? 1 : size / numbers.n; }

    __device__ uint32_t offset(uint32_t segment) const {
        if (segment >= segments()) return size;
        return segment == 0 ? 0 : segment * numbers.n + static_cast<uint32_t>(random(segment) % numbers.n);
    }

    __device__ uint32_t segment_of(uint32_t i) const {
        const uint32_t segment = i / numbers.n;
        if (segment >= segments()) return segments() - 1;
        return i >= offset(segment) ? segment : segment - 1;
    }

    __device__ uint64_t integer(uint32_t i) const {
        switch (numbers.pattern) {
            case Pattern::kSmall: return random(i) % 3 - 1;
            case Pattern::kBelow: return random(i) % numbers.n;
            case Pattern::kPositions: return i;
            case Pattern::kPermutation: return (i * kPermutingStep + seed) % length;
            case Pattern::kAscending: return 4 * uint64_t{i} + 1 + random(i) % 4;
            case Pattern::kOffsets: return offset(i);
            case Pattern::kSegments: return segment_of(i);
            default: return random(i);
        }
    }

    __device__ float real(uint32_t i) const {
        if (numbers.pattern == Pattern::kSmall) return static_cast<float>(static_cast<int32_t>(integer(i)));
        const float part = static_cast<float>(i) / static_cast<float>(length - 1);
        const float fraction =
            numbers.pattern == Pattern::kEdges ? part * part : static_cast<float>(random(i) >> 40) * 0x1p-24F;
        return kLowestSample + (kHighestSample - kLowestSample) * fraction;
    }

    __device__ void operator()(int i) const {
        if (type == PAR_F32) {
            static_cast<float*>(out)[i] = real(i);
        } else if (type == PAR_U64) {
            static_cast<uint64_t*>(out)[i] = integer(i);
        } else {
            static_cast<uint32_t*>(out)[i] = static_cast<uint32_t>(integer(i));
        }
    }
};

struct Compare {
    const uint32_t* a;
    const uint32_t* b;
    int* differs;

    __device__ void operator()(int i) const {
        if (a[i] != b[i]) *differs = 1;
    }
};

size_t bytes_of(const par_array& array) { return array.size * par_type_size(array.type); }

}  // namespace

const char* vendor_name() { return gpu::vendor::kName; }

void require_success(Error error) {
    if (error != 0) throw std::runtime_error(GPU_API(GetErrorString)(static_cast<GPU_API(Error_t)>(error)));
}

void use_device(uint32_t index) { require_success(GPU_API(SetDevice)(static_cast<int>(index))); }

void wait_for_stream() { require_success(GPU_API(StreamSynchronize)(nullptr)); }

void wait_for_device() { require_success(GPU_API(DeviceSynchronize)()); }

void generate(const par_array& out, Numbers numbers, size_t size, uint64_t seed) {
    require_success(
        for_each(static_cast<int>(out.size), Generate{out.data, out.type, static_cast<uint32_t>(out.size),
                                                      numbers, static_cast<uint32_t>(size), seed}));
}

void set_bytes(const par_array& out, int value) {
    require_success(GPU_API(MemsetAsync)(out.data, value, bytes_of(out), nullptr));
}

void copy(const par_array& from, const par_array& to) {
    require_success(
        GPU_API(MemcpyAsync)(to.data, from.data, bytes_of(to), GPU_API(MemcpyDeviceToDevice), nullptr));
}

int read(const int* on_device) {
    int value = 0;
    require_success(
        GPU_API(MemcpyAsync)(&value, on_device, sizeof value, GPU_API(MemcpyDeviceToHost), nullptr));
    wait_for_stream();
    return value;
}

bool are_equal(const par_array& a, const par_array& b, int* flag) {
    require_success(GPU_API(MemsetAsync)(flag, 0, sizeof *flag, nullptr));
    require_success(
        for_each(static_cast<int>(bytes_of(a) / sizeof(uint32_t)),
                 Compare{static_cast<const uint32_t*>(a.data), static_cast<const uint32_t*>(b.data), flag}));
    return read(flag) == 0;
}

}  // namespace bench
