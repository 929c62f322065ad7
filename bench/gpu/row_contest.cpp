// Makes a row into a contest. Its first peer gives the expected results, and every run is held to them.
#include <algorithm>

#include "rows.h"

namespace bench {
namespace {

// No result has this in all its bytes.
constexpr int kJunkByte = 0x5a;
// With this much more, a spare can also be the workspace of a small call.
constexpr size_t kSpareMargin = 1 << 16;
// The merge of ROCm 5's rocPRIM writes up to a word for each thread of a work-group past its workspace.
constexpr size_t kWorkspaceMargin = 4096;

std::vector<Peer> peers_of(const std::string& row) {
    const std::string work = row.substr(0, row.find(','));
    std::vector<Peer> peers;
    for (const auto& list : {sort_peers, fold_peers, run_peers, element_peers, ordered_peers, plain_peers})
        std::ranges::copy_if(list(), std::back_inserter(peers),
                             [&](const Peer& peer) { return peer.work == work; });
    if (peers.empty()) throw std::runtime_error("it has no peer");
    return peers;
}

class RowData {
public:
    RowData(DeviceRow row, size_t size, par_context* memory) : row_(std::move(row)), memory_(memory) {
        for (size_t k = 0; k < row_.inputs.size(); ++k)
            fresh_.in.at(k) = take(row_.inputs[k].size, row_.inputs[k].type);
        for (const Output& output : row_.outputs) {
            fresh_.out.at(expected_.size()) = take(output.size, output.type);
            expected_.push_back(take(output.size, output.type));
        }
        fresh_.count = kNoCount;
        fresh_.size = static_cast<int>(size);
        count_ = take(1, PAR_I32);
        fresh_.device_count = static_cast<int*>(count_.data);
        flag_ = static_cast<int*>(take(1, PAR_I32).data);
        fresh_.spare_bytes = size * std::max(sizeof(int), par_type_size(fresh_.in[0].type)) + kSpareMargin;
        for (void*& spare : fresh_.spares) spare = take(fresh_.spare_bytes, PAR_U8).data;
    }

    void make_input(uint64_t seed, const std::vector<Peer>& peers) {
        for (size_t k = 0; k < row_.inputs.size(); ++k)
            generate(fresh_.in[k], row_.inputs[k].numbers, fresh_.size, seed);
        if (fresh_.workspace == nullptr) take_workspace(peers);
        reset();
        require_success(peers.front().run(job));
        finish(peers.front());
        for (size_t k = 0; k < expected_.size(); ++k) copy(job.out[k], expected_[k]);
        expected_count_ = job.count;
    }

    void reset() {
        job = fresh_;
        set_bytes(count_, 0xff);
        for (size_t k = 0; k < row_.outputs.size(); ++k) {
            switch (row_.outputs[k].start) {
                case Start::kJunk: set_bytes(job.out[k], kJunkByte); break;
                case Start::kZeros: set_bytes(job.out[k], 0); break;
                case Start::kFirstInput: copy(job.in[0], job.out[k]); break;
                case Start::kLastInput: copy(job.in[row_.inputs.size() - 1], job.out[k]); break;
            }
        }
        wait_for_device();
    }

    void finish(const Peer& peer) {
        fetch_count();
        if (peer.finish == nullptr) return;
        require_success(peer.finish(job));
        fetch_count();
    }

    // The whole of each output is compared, so nothing may be written past a count.
    bool is_right() {
        wait_for_device();
        for (size_t k = 0; k < expected_.size(); ++k) {
            if (!are_equal(job.out[k], expected_[k], flag_)) return false;
        }
        return job.count == expected_count_;
    }

    Job job{};

private:
    par_array take(size_t size, par_type type) {
        par_array array{};
        require_ok(par_alloc(memory_, size, type, &array));
        owners_.emplace_back(array.data, [memory = memory_, array](void*) { par_free(memory, array); });
        return array;
    }

    // A peer that needs no workspace runs when it is asked, so the inputs must be valid by now.
    void take_workspace(const std::vector<Peer>& peers) {
        size_t bytes = 0;
        for (const Peer& peer : peers) {
            reset();
            require_success(peer.run(job));
            bytes = std::max(bytes, job.bytes);
        }
        fresh_.workspace = take(bytes + kWorkspaceMargin, PAR_U8).data;
        fresh_.bytes = bytes;
    }

    void fetch_count() {
        const int count = read(job.device_count);
        if (job.count == kNoCount && count >= 0) job.count = count;
    }

    DeviceRow row_;
    par_context* memory_;
    std::vector<std::shared_ptr<void>> owners_;
    Job fresh_{};
    par_array count_{};
    int* flag_ = nullptr;
    std::vector<par_array> expected_;
    size_t expected_count_ = kNoCount;
};

}  // namespace

Contest contest_of(const DeviceRow& row, size_t size, par_context* memory, bool is_queued) {
    const std::vector<Peer> peers = peers_of(row.name);
    const auto data = std::make_shared<RowData>(row, size, memory);
    Contest contest{
        .make_input = [=](uint64_t seed) { data->make_input(seed, peers); },
        .reset = [=] { data->reset(); },
        .is_right = [=] { return data->is_right(); },
        .libpar = [data, call = row.libpar](par_context* context) { return call(context, data->job); },
        .is_queued = is_queued};
    for (const Peer& peer : peers) {
        const auto run = [=] {
            require_success(peer.run(data->job));
            if (!is_queued) wait_for_stream();
        };
        const auto is_right = [=] {
            data->finish(peer);
            return data->is_right();
        };
        contest.peers.push_back({.name = peer.name, .run = run, .is_right = is_right});
    }
    return contest;
}

}  // namespace bench
