// A reduce or scan by key with an exact built-in, in two passes over chunks of one size, so that the load is
// balanced for any run lengths. The first totals each chunk's last run, which gives the carries. In the
// second, a mask word with any bit set goes through a branchless loop, and the elements between such words
// go through the vector kernels.
#include <utility>

#include "host/fold/combiner.h"
#include "host/move/batches.h"
#include "host/move/chunk_writer.h"
#include "host/move/copy.h"
#include "host/runtime/scratch_array.h"
#include "host/segments/run_loops.h"
#include "host/segments/runs.h"
#include "host/segments/segmented.h"
#include "host/simd/builtins.h"

namespace libpar::host {
namespace {

struct RunJob {
    RunJob(const Host& its_host, const Fold& its_fold, const Runs& its_runs)
        : room(its_host, its_runs.items(), PAR_U64),
          host(its_host),
          fold(its_fold),
          runs(its_runs),
          size(size_of(fold.out.type())),
          kernels(builtin_kernels(host.instruction_set, fold.combine.builtin, fold.out.type())),
          loops(run_loops(fold.combine.builtin, fold.out.type())),
          carries(room.data<AnyNumber>()) {
        std::memcpy(start.data(), fold.init != nullptr ? fold.init : kernels.neutral, size);
    }

    // The loop over short runs is slow enough to need no prefetching.
    bool has_short_runs() const { return runs.count() > fold.size() / kMarksPerWord; }
    bool sums_by_prefixes() const {
        return has_short_runs() && fold.combine.builtin == PAR_OP_SUM && size >= sizeof(uint32_t);
    }
    bool writes_directly() const {
        return has_short_runs() && fold.results == PAR_FOLD_INCLUSIVE && is_packed(fold.out.array());
    }

    // total = total OP the elements
    void add(const std::byte* in, size_t count, AnyNumber& total) const {
        AnyNumber own{};
        kernels.reduce(in, count, own.data());
        kernels.combine(total.data(), own.data(), total.data());
    }

    ScratchArray room;
    const Host& host;
    const Fold& fold;
    const Runs& runs;
    size_t size;
    const BuiltinKernels& kernels;
    const RunLoops& loops;
    AnyNumber* carries;  // Each chunk's is the total so far of the run that reaches into it.
    AnyNumber start{};
};

// Totals a chunk's last run as far as the chunk's end, and leaves that as the next chunk's carry.
struct LastRunReducer {
    LastRunReducer(Arena& arena, const RunJob& its_job)
        : job(its_job),
          source(arena, job.fold.in, job.host.instruction_set),
          buffer(arena.take(SourceReader::is_direct(job.fold.in) ? 0 : kBatchElements * job.size)) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = job.runs.chunk(*item);
            const uint64_t* const marks = job.runs.marks_from(chunk.first);
            AnyNumber total{};
            std::memcpy(total.data(), job.kernels.neutral, job.size);
            size_t last = 0;
            if (job.runs.runs_of(*item).count != 0) {
                size_t word = kWordsPerItem - 1;
                while (marks[word] == 0) --word;
                last = word * kMarksPerWord + std::bit_width(marks[word]) - 1;
            }
            for_each_batch({chunk.first + last, chunk.count - last},
                           [&](Span batch) { job.add(source.read(batch, buffer), batch.count, total); });
            job.carries[*item + 1] = total;
        }
    }

    const RunJob& job;
    SourceReader source;
    std::byte* buffer;
};

class RunFolder {
public:
    RunFolder(Arena& arena, const RunJob& job)
        : job_(job),
          prefetches_(!job.has_short_runs()),
          source_(arena, job.fold.in, job.host.instruction_set),
          buffer_(arena.take(SourceReader::is_direct(job.fold.in) ? 0 : kBatchElements * job.size)) {
        if (!job.fold.is_scan()) {
            totals_ = arena.take(kBatchElements * job.size + kCacheLineBytes);
            if (job.sums_by_prefixes())
                prefixes_ = arena.take(2 * (kBatchElements * job.size + kCacheLineBytes));
        } else if (!job.writes_directly()) {
            const bool is_exclusive = job.fold.is_exclusive();
            writer_.emplace(
                arena, job.fold.in, job.fold.out, kItemElements,
                is_exclusive ? ChunkWriter::Lookahead::kOneElement : ChunkWriter::Lookahead::kNone, job.host);
        }
    }

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = job_.runs.chunk(*item);
            total_ = job_.carries[*item];
            job_.fold.is_scan() ? scan(chunk) : reduce(chunk, job_.runs.runs_of(*item).first);
        }
    }

private:
    // Calls within_run(span) and across_runs(span, its marks) in order, with spans that start at 0 in the
    // batch.
    template <class WithinRun, class AcrossRuns>
    void walk(Span batch, const WithinRun& within_run, const AcrossRuns& across_runs) const {
        const uint64_t* const marks = job_.runs.marks_from(batch.first);
        size_t done = 0;
        for (size_t first = 0; first < batch.count; first += kMarksPerWord) {
            // Prefetches come a little at a time, so that memory is read while the elements are added.
            if (const size_t ahead = batch.first + first + kBatchElements;
                prefetches_ && ahead + kMarksPerWord <= job_.fold.size())
                source_.prefetch({ahead, kMarksPerWord});
            const uint64_t word = marks[first / kMarksPerWord];
            if (word == 0) continue;
            const size_t skipped = first != 0 && done == first ? 0 : std::countr_zero(word);
            if (done != first + skipped) within_run(Span{done, first + skipped - done});
            done = std::min(first + kMarksPerWord, batch.count);
            across_runs(Span{first + skipped, done - first - skipped}, word >> skipped);
        }
        if (done != batch.count) within_run(Span{done, batch.count - done});
    }

    void scan(Span chunk) {
        const size_t size = job_.size;
        const bool is_exclusive = job_.fold.is_exclusive();
        const RunLoops::Loop loop = is_exclusive ? job_.loops.exclusive_scan : job_.loops.inclusive_scan;
        std::byte* const results =
            writer_ ? writer_->begin(chunk) : element(job_.fold.out.array(), chunk.first);
        // Short pieces let the stores overlap the arithmetic.
        const size_t length = writer_ ? std::min(kStreamedPieceBytes / size, kBatchElements) : kBatchElements;
        for (size_t first = chunk.first; first < chunk.end(); first += length) {
            const Span batch{first, std::min(length, chunk.end() - first)};
            const std::byte* const in = source_.read(batch, buffer_);
            std::byte* const out = results + (batch.first - chunk.first) * size;
            const auto within_run = [&](Span span) {
                std::byte* to = out + span.first * size;
                if (is_exclusive) to = static_cast<std::byte*>(std::memcpy(to, total_.data(), size)) + size;
                job_.kernels.scan(in + span.first * size, to, span.count, total_.data());
                std::memcpy(total_.data(), to + (span.count - 1) * size, size);
            };
            walk(batch, within_run, [&](Span span, uint64_t marks) {
                loop(in + span.first * size, marks, span.count, job_.start.data(), total_.data(),
                     out + span.first * size);
            });
            if (writer_) writer_->commit(batch.end() - chunk.first);
        }
    }

    // These two leave in totals_ those of the runs that end in the batch, and return how many there are.
    size_t total_runs(Span batch, const std::byte* in) {
        const size_t size = job_.size;
        size_t count = 0;
        const auto within_run = [&](Span span) { job_.add(in + span.first * size, span.count, total_); };
        walk(batch, within_run, [&](Span span, uint64_t marks) {
            job_.loops.reduce(in + span.first * size, marks, span.count, job_.start.data(), total_.data(),
                              totals_ + count * size);
            count += std::popcount(marks);
        });
        return count;
    }

    // A run's sum is the difference of the prefix sums at two marks, all of which is vector work.
    template <class T>
    size_t sum_runs(Span batch, const std::byte* in) {
        const auto start = load<T>(job_.start.data());
        T* const before = reinterpret_cast<T*>(prefixes_ + kCacheLineBytes) - 1;
        T* const marked = before + kBatchElements + 1;
        before[0] = load<T>(total_.data());
        job_.kernels.scan(in, reinterpret_cast<std::byte*>(before + 1), batch.count, total_.data());
        const MaskKernels& masks = mask_kernels(job_.host.instruction_set);
        const size_t count = (sizeof(T) == sizeof(uint32_t) ? masks.compress_narrow : masks.compress_wide)(
            reinterpret_cast<const std::byte*>(before), job_.runs.marks_from(batch.first),
            divide_up(batch.count, kMarksPerWord), reinterpret_cast<std::byte*>(marked));
        T* __restrict const totals = reinterpret_cast<T*>(totals_);
        totals[0] = marked[0];
        for (size_t k = 1; k < count; ++k) totals[k] = marked[k] - marked[k - 1] + start;
        store(total_.data(),
              count != 0 ? before[batch.count] - marked[count - 1] + start : before[batch.count]);
        return count;
    }

    // A run's total is written where the next run starts.
    void reduce(Span chunk, size_t started) {
        const size_t size = job_.size;
        const par_array& out = job_.fold.out.array();
        for_each_batch(chunk, [&](Span batch) {
            const std::byte* const in = source_.read(batch, buffer_);
            const size_t count = prefixes_ == nullptr       ? total_runs(batch, in)
                                 : size == sizeof(uint32_t) ? sum_runs<uint32_t>(batch, in)
                                                            : sum_runs<uint64_t>(batch, in);
            const size_t unused = batch.first == 0 ? 1 : 0;
            copy_elements(packed_array(totals_ + unused * size, count - unused, out.type),
                          subarray(out, started + unused - 1, count - unused));
            started += count;
        });
        if (chunk.end() == job_.fold.size()) std::memcpy(element(out, started - 1), total_.data(), size);
    }

    const RunJob& job_;
    bool prefetches_;
    SourceReader source_;
    std::byte* buffer_;
    AnyNumber total_{};
    std::optional<ChunkWriter> writer_;  // It buffers a scan's output that cannot be written directly.
    std::byte* totals_ = nullptr;
    std::byte* prefixes_ = nullptr;
};

}  // namespace

void fold_runs_in_chunks(const Host& host, const Fold& fold, const Runs& runs) {
    const RunJob job(host, fold, runs);
    if (runs.items() > 1) run_workers<LastRunReducer>(host, runs.team(), runs.items() - 1, job);
    job.carries[0] = job.start;
    for (size_t item = 0; item + 1 < runs.items(); ++item) {
        const AnyNumber& before = runs.runs_of(item).count != 0 ? job.start : job.carries[item];
        job.kernels.combine(before.data(), job.carries[item + 1].data(), job.carries[item + 1].data());
    }
    run_workers<RunFolder>(host, runs.team(), runs.items(), job);
}

}  // namespace libpar::host
