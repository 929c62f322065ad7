// libpar against the vendor's own library, on data that is on the device. Each run ends with a wait.
#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <numeric>

#include "command.h"
#include "inputs.h"
#include "peers.h"

namespace bench {
namespace {

namespace vendor = gpu::vendor;

constexpr double kVendorTarget = 0.95;
constexpr double kCopyTarget = 0.85;
const char* const kLibrary = gpu::vendor::kName == std::string("hip") ? "rocPRIM" : "CUB";

// For the untimed work. It may fall back.
par_context* helper = nullptr;

void require_success(vendor::Error error) {
    if (error != GPU_API(Success)) throw std::runtime_error(GPU_API(GetErrorString)(error));
}

void wait_after(vendor::Error error) {
    require_success(error);
    require_success(GPU_API(StreamSynchronize)(nullptr));
}

// The arrays of one contest.
class DeviceMemory {
public:
    DeviceMemory() = default;
    DeviceMemory(const DeviceMemory&) = delete;
    DeviceMemory& operator=(const DeviceMemory&) = delete;
    ~DeviceMemory() {
        for (const par_array& array : arrays_) par_free(helper, array);
    }

    par_array take(size_t size, par_type type) {
        require_ok(par_alloc(helper, size, type, &arrays_.emplace_back()));
        return arrays_.back();
    }

    template <class Call>
    vendor::Workspace workspace_for(const Call& call) {
        vendor::Workspace workspace{};
        require_success(call(workspace));
        return {take(workspace.bytes + 1, PAR_U8).data, workspace.bytes};
    }

private:
    std::vector<par_array> arrays_;
};

void copy(const par_array& from, const par_array& to) { require_ok(par_copy(helper, from, to)); }

// On the device, which thus stays busy between the runs.
bool are_equal(const par_array& a, const par_array& b) {
    static const Operator differ = parse("(a, b) => a != b");
    int64_t differences = -1;
    require_ok(par_transform_reduce(helper, a.size, std::array{a, b}.data(), 2,
                                    par_host_array(&differences, 1, PAR_I64), differ.get(), PAR_SUM,
                                    nullptr));
    return differences == 0;
}

void spoil(const par_array& out) {
    static const Operator wrong = parse("() => 1 << 30");
    require_ok(par_transform(helper, nullptr, 0, out, wrong.get()));
}

// Each value is its key, so that ties cannot show.
template <class Key, bool kHasValues>
Contest sort(size_t size) {
    const auto memory = std::make_shared<DeviceMemory>();
    const auto take = [&](size_t count) { return memory->take(count, type_of<Key>()); };
    const par_array input = take(size);
    const par_array expected = take(size);
    const par_array keys = take(size);
    const par_array values = take(kHasValues ? size : 0);
    const vendor::RadixSort fresh{keys.data, take(size).data, values.data, take(values.size).data,
                                  size,      8 * sizeof(Key)};
    const auto job = std::make_shared<vendor::RadixSort>(fresh);
    const vendor::SortFunction function = peer_sort(type_of<Key>(), kHasValues ? sizeof(Key) : 0);
    const vendor::Workspace workspace =
        memory->workspace_for([&](vendor::Workspace& asked) { return function(nullptr, asked, *job); });
    const auto holds_expected = [=](void* data) {
        return are_equal({data, expected.size, 0, expected.type, expected.space}, expected);
    };

    Contest contest;
    contest.make_input = [=](uint64_t seed) {
        std::vector<Key> host(size);
        fill_uniformly(host, seed);
        copy(view(host), input);
        const par_options on_host{.struct_size = sizeof on_host, .backend = "host"};
        par_context* context = nullptr;
        require_ok(par_context_create(&on_host, &context));
        require_ok(par_sort(std::shared_ptr<par_context>(context, par_context_destroy).get(), view(host),
                            PAR_ASCENDING));
        copy(view(host), expected);
    };
    contest.reset = [=, owner = memory] {
        *job = fresh;
        copy(input, keys);
        if (kHasValues) copy(input, values);
    };
    contest.is_right = [=] {
        return holds_expected(job->keys) && (!kHasValues || holds_expected(job->values));
    };
    contest.libpar = [=](par_context* context) {
        return kHasValues ? par_sort_by_key(context, keys, values, PAR_ASCENDING)
                          : par_sort(context, keys, PAR_ASCENDING);
    };
    contest.peers = {
        {kLibrary, [=, room = workspace]() mutable { wait_after(function(nullptr, room, *job)); }}};
    return contest;
}

template <class T, vendor::FoldKind kKind>
Contest sum(size_t size) {
    constexpr bool kIsReduce = kKind == vendor::FoldKind::kReduce;
    const auto memory = std::make_shared<DeviceMemory>();
    const par_array in = memory->take(size, type_of<T>());
    const par_array out = memory->take(kIsReduce ? 1 : size, in.type);
    const par_array expected = memory->take(out.size, in.type);
    const vendor::Fold job{kKind, PAR_OP_SUM, in.type, 0, in.data, out.data, static_cast<int>(size)};
    const vendor::Workspace workspace =
        memory->workspace_for([&](vendor::Workspace& asked) { return peer_sum(asked, job); });
    return {.make_input =
                [=](uint64_t seed) {
                    std::mt19937_64 random(seed);
                    std::vector<T> host = small_numbers<T>(size, random);
                    copy(view(host), in);
                    std::partial_sum(host.begin(), host.end(), host.begin());
                    copy(par_slice(view(host), size - out.size, out.size), expected);
                },
            .reset = [out, owner = memory] { spoil(out); },
            .is_right = [=] { return are_equal(out, expected); },
            .libpar =
                [=](par_context* context) {
                    return (kIsReduce ? par_reduce : par_inclusive_scan)(context, in, out, PAR_SUM, nullptr);
                },
            .peers = {{kLibrary, [=, room = workspace]() mutable { wait_after(peer_sum(room, job)); }}}};
}

// The peer is a copy that moves as many bytes: the expected results, and half as many more.
Contest axpy(size_t size) {
    const auto memory = std::make_shared<DeviceMemory>();
    const std::array in{memory->take(size, PAR_F32), memory->take(size, PAR_F32)};
    const par_array copied = memory->take(size + size / 2, PAR_F32);
    const par_array copy_of_it = memory->take(copied.size, PAR_F32);
    const par_array expected = par_slice(copied, 0, size);
    const par_array out = par_slice(copy_of_it, 0, size);
    return {
        .make_input =
            [=](uint64_t seed) {
                std::mt19937_64 random(seed);
                const std::vector<float> x = small_numbers<float>(size, random);
                std::vector<float> y = small_numbers<float>(size, random);
                copy(view(x), in[0]);
                copy(view(y), in[1]);
                for (size_t j = 0; j < size; ++j) y[j] += 2.5F * x[j];
                copy(view(y), expected);
            },
        .reset = [out, owner = memory] { spoil(out); },
        .is_right = [=] { return are_equal(out, expected); },
        .libpar = [=, op = parse("(x, y) => 2.5f * x + y")](
                      par_context* context) { return par_transform(context, in.data(), 2, out, op.get()); },
        .peers = {{"a copy of as many bytes", [=] {
                       wait_after(GPU_API(MemcpyAsync)(out.data, copied.data, copied.size * sizeof(float),
                                                       GPU_API(MemcpyDeviceToDevice), nullptr));
                   }}}};
}

std::vector<Entry> prepare(const Options& options) {
    if (std::ranges::max(options.sizes) > INT_MAX || options.backends.size() != 1)
        throw std::runtime_error("it takes one backend, and a size below 2^31");
    const par_options settings{
        .struct_size = sizeof settings, .backend = options.backends[0].c_str(), .strict = PAR_OFF};
    require_ok(par_context_create(&settings, &helper));
    par_device_info device{.struct_size = sizeof device};
    require_ok(par_context_device(helper, &device));
    if (device.backend == nullptr || device.backend != std::string(gpu::vendor::kName))
        throw std::runtime_error(options.backends[0] + " gives no device of this vendor");
    require_success(GPU_API(SetDevice)(static_cast<int>(device.index)));
    std::printf("%s:%u is %s\n", device.backend, device.index, device.name);

    constexpr auto kScan = vendor::FoldKind::kInclusiveScan;
    constexpr auto kReduce = vendor::FoldKind::kReduce;
    return {{"sort u32", sort<uint32_t, false>, kVendorTarget},
            {"sort u64", sort<uint64_t, false>, kVendorTarget},
            {"sort f32", sort<float, false>, kVendorTarget},
            {"sort pairs u32", sort<uint32_t, true>, kVendorTarget},
            {"scan i32", sum<int32_t, kScan>, kVendorTarget},
            {"scan f32", sum<float, kScan>, kVendorTarget},
            {"sum i32", sum<int32_t, kReduce>, kVendorTarget},
            {"sum f32", sum<float, kReduce>, kVendorTarget},
            {"a*x+y f32", axpy, kCopyTarget}};
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::run_benchmark(argc, argv,
                                {"Compares libpar on a GPU with the vendor's own library.",
                                 {.sizes = {1e8}, .rounds = 5, .backends = {gpu::vendor::kName}},
                                 bench::prepare});
}
