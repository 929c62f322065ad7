// A reduce or scan by key with a built-in, in two passes over chunks of one size, so that the load is
// balanced for any run lengths. The first sets a bit where each run starts and totals each chunk's last run,
// which gives the carries. In the second, a mask word with any bit set goes through a branchless loop, and
// the elements between such words go through the vector kernels.
#include <utility>

#include "host/fold/combiner.h"
#include "host/move/batches.h"
#include "host/move/chunk_writer.h"
#include "host/move/copy.h"
#include "host/runtime/scratch_array.h"
#include "host/segments/run_loops.h"
#include "host/segments/segmented.h"
#include "host/select/selector.h"
#include "host/simd/builtins.h"

namespace libpar::host {
namespace {

// The first pass describes each chunk, and an exclusive scan then makes each describe the chunks before it.
struct ChunkSummary {
    size_t runs;      // This counts the runs that start in the chunk.
    AnyNumber total;  // The last run's total reaches only to the chunk's end.
};

struct RunJob {
    RunJob(const Host& its_host, const Fold& its_fold, const ScratchArray& room)
        : host(its_host),
          fold(its_fold),
          criterion{Criterion::Kind::kFirstOfRun, fold.keys},
          size(size_of(fold.out.type())),
          kernels(builtin_kernels(host.instruction_set, fold.combine.builtin, fold.out.type())),
          loops(run_loops(fold.combine.builtin, fold.out.type())),
          summaries(room.data<ChunkSummary>()),
          marks(reinterpret_cast<uint64_t*>(summaries + chunks_in(fold) + 1)) {
        std::memcpy(start.data(), fold.init != nullptr ? fold.init : loops.neutral, size);
    }

    static size_t chunks_in(const Fold& fold) { return divide_up(fold.size(), kItemElements); }
    static size_t words_for(const Fold& fold) {
        return (chunks_in(fold) + 1) * sizeof(ChunkSummary) / sizeof(uint64_t) +
               divide_up(fold.size(), kMarksPerWord);
    }

    // This is known after the first pass. The loop over short runs is slow enough to need no prefetching.
    bool has_short_runs() const { return summaries[chunks_in(fold)].runs > fold.size() / kMarksPerWord; }
    bool writes_directly() const {
        return has_short_runs() && fold.results == PAR_FOLD_INCLUSIVE && is_packed(fold.out.array());
    }

    // total = total OP the elements
    void add(const std::byte* in, size_t count, AnyNumber& total) const {
        AnyNumber own{};
        kernels.reduce(in, count, own.data());
        kernels.combine(total.data(), own.data(), total.data());
    }

    const Host& host;
    const Fold& fold;
    Criterion criterion;
    size_t size;
    const BuiltinKernels& kernels;
    const RunLoops& loops;
    ChunkSummary* summaries;
    uint64_t* marks;
    AnyNumber start{};
};

struct Summariser {
    Summariser(Arena& arena, const RunJob& its_job)
        : job(its_job),
          selector(arena, job.host, job.criterion, 0),
          source(arena, job.fold.in, job.host.instruction_set),
          buffer(arena.take(SourceReader::is_direct(job.fold.in) ? 0 : kBatchElements * job.size)) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = piece(job.fold.size(), kItemElements, *item);
            uint64_t* const marks = job.marks + *item * kWordsPerItem;
            ChunkSummary& summary = job.summaries[*item];
            summary.runs = selector.mark(chunk, marks);
            std::memcpy(summary.total.data(), job.loops.neutral, job.size);
            size_t last = 0;
            if (summary.runs != 0) {
                size_t word = (chunk.count - 1) / kMarksPerWord;
                while (marks[word] == 0) --word;
                last = word * kMarksPerWord + std::bit_width(marks[word]) - 1;
            }
            for_each_batch({chunk.first + last, chunk.count - last}, [&](Span batch) {
                job.add(source.read(batch, buffer), batch.count, summary.total);
            });
        }
    }

    const RunJob& job;
    Selector selector;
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
            selector_.emplace(arena, job.host, job.criterion, job.fold.keys_out.type());
            totals_ = arena.take((kBatchElements + 1) * job.size);
        } else if (!job.writes_directly()) {
            const bool is_exclusive = job.fold.is_exclusive();
            writer_.emplace(
                arena, job.fold.in, job.fold.out, kItemElements,
                is_exclusive ? ChunkWriter::Lookahead::kOneElement : ChunkWriter::Lookahead::kNone, job.host);
        }
    }

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = piece(job_.fold.size(), kItemElements, *item);
            total_ = job_.summaries[*item].total;
            if (!job_.fold.is_scan())
                reduce(chunk, {job_.summaries[*item].runs,
                               job_.summaries[*item + 1].runs - job_.summaries[*item].runs});
            if (job_.fold.is_scan()) scan(chunk);
        }
    }

private:
    // Calls within_run(span) and across_runs(span, its marks) in order, with spans that start at 0 in the
    // batch. A long run ends in a span of the first kind, so that its last elements are not added one by one
    // to a large total.
    template <class WithinRun, class AcrossRuns>
    void walk(Span batch, const WithinRun& within_run, const AcrossRuns& across_runs) const {
        const uint64_t* const marks = job_.marks + batch.first / kMarksPerWord;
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

    // A run's total is written where the next run starts.
    void reduce(Span chunk, Span runs) {
        const size_t size = job_.size;
        const par_array& out = job_.fold.out.array();
        if (job_.fold.keys_out)
            selector_->move(subarray(job_.fold.keys.array(), chunk), job_.marks + chunk.first / kMarksPerWord,
                            subarray(job_.fold.keys_out.array(), runs));
        size_t started = runs.first;
        for_each_batch(chunk, [&](Span batch) {
            const std::byte* const in = source_.read(batch, buffer_);
            size_t count = 0;
            const auto within_run = [&](Span span) { job_.add(in + span.first * size, span.count, total_); };
            walk(batch, within_run, [&](Span span, uint64_t marks) {
                job_.loops.reduce(in + span.first * size, marks, span.count, job_.start.data(), total_.data(),
                                  totals_ + count * size);
                count += std::popcount(marks);
            });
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
    std::optional<Selector> selector_;   // It picks each run's result out of a reduce's totals.
    std::byte* totals_ = nullptr;
};

// Returns the number of runs.
size_t pass_carries_on(const RunJob& job) {
    const size_t chunks = RunJob::chunks_in(job.fold);
    ChunkSummary before{0, job.start};
    for (ChunkSummary& summary : std::span(job.summaries, chunks)) {
        const ChunkSummary own = std::exchange(summary, before);
        job.kernels.combine((own.runs != 0 ? job.start : before.total).data(), own.total.data(),
                            before.total.data());
        before.runs += own.runs;
    }
    job.summaries[chunks] = before;
    return before.runs;
}

}  // namespace

void fold_runs_with_builtin(const Host& host, const Fold& fold) {
    const ScratchArray room(host, RunJob::words_for(fold), PAR_U64);
    const RunJob job(host, fold, room);
    const Team team = team_for_fold(host, fold, job.size);
    run_workers<Summariser>(host, team, RunJob::chunks_in(fold), job);
    const size_t runs = pass_carries_on(job);
    if (!job.fold.is_scan()) *fold.count = runs;
    run_workers<RunFolder>(host, team, RunJob::chunks_in(fold), job);
}

}  // namespace libpar::host
