// Two passes over chunks of one size, so long runs and short are shared out alike. The first marks where runs
// start and totals each chunk's last run, which gives each chunk its carry. In the second, a word of marks
// that has any goes through a loop without branches, and what lies between through the vector kernels.
#include "host/segments/builtin_runs.h"

#include <utility>

#include "host/move/batches.h"
#include "host/move/chunk_writer.h"
#include "host/move/copy.h"
#include "host/runtime/scratch_array.h"
#include "host/segments/run_loops.h"
#include "host/select/selector.h"
#include "host/simd/builtins.h"

namespace libpar::host {
namespace {

struct ChunkNotes {
    size_t runs;      // that start in it; then those that start before it
    AnyNumber total;  // of its last run, as far as that lies in it; then of the run before it, up to it
};

struct Job {
    Job(const Host& its_host, const Request& its_request, const ScratchArray& room)
        : host(its_host),
          request(its_request),
          values{.algorithm = is_exclusive_scan(request.algorithm) ? Algorithm::kExclusiveScan
                                                                   : Algorithm::kInclusiveScan,
                 .size = request.size,
                 .inputs = request.inputs.first(1),
                 .outputs = request.outputs.first(1),
                 .map = request.map},
          criterion{Criterion::Kind::kFirstOfRun, request.inputs[1]},
          size(size_of(request.outputs[0].type)),
          kernels(builtin_kernels(host.instruction_set, request.combine.builtin, request.outputs[0].type)),
          loops(run_loops(request.combine.builtin, request.outputs[0].type)),
          notes(room.data<ChunkNotes>()),
          marks(reinterpret_cast<uint64_t*>(notes + chunks_in(request) + 1)) {
        std::memcpy(start.data(), request.init != nullptr ? request.init : loops.neutral, size);
    }

    static size_t chunks_in(const Request& request) { return divide_up(request.size, kItemElements); }
    static size_t words_for(const Request& request) {
        return (chunks_in(request) + 1) * sizeof(ChunkNotes) / sizeof(uint64_t) +
               divide_up(request.size, kMarksPerWord);
    }

    bool reduces() const { return request.algorithm == Algorithm::kReduceByKey; }

    // Once the first pass is done. The loop over short runs is slow enough for the CPU to hide memory by
    // itself.
    bool has_short_runs() const { return notes[chunks_in(request)].runs > request.size / kMarksPerWord; }
    bool writes_directly() const {
        return has_short_runs() && values.algorithm == Algorithm::kInclusiveScan &&
               is_packed(request.outputs[0]);
    }

    // total = total OP the elements
    void add(const std::byte* in, size_t count, AnyNumber& total) const {
        AnyNumber own{};
        kernels.reduce(in, count, own.data());
        kernels.combine(total.data(), own.data(), total.data());
    }

    const Host& host;
    const Request& request;
    Request values;  // as a plain scan would read and write them
    Criterion criterion;
    size_t size;
    const BuiltinKernels& kernels;
    const RunLoops& loops;
    ChunkNotes* notes;
    uint64_t* marks;
    AnyNumber start{};
};

struct Surveyor {
    Surveyor(Arena& arena, const Job& its_job)
        : job(its_job),
          marker(arena, job.host, job.request, job.criterion, 0),
          source(arena, job.values, job.host.instruction_set),
          buffer(arena.take(Source::is_direct(job.values) ? 0 : kBatchElements * job.size)) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = piece(job.request.size, kItemElements, *item);
            uint64_t* const marks = job.marks + *item * kWordsPerItem;
            ChunkNotes& notes = job.notes[*item];
            notes.runs = marker.mark(chunk, marks);
            std::memcpy(notes.total.data(), job.loops.neutral, job.size);
            size_t last = 0;
            if (notes.runs != 0) {
                size_t word = (chunk.count - 1) / kMarksPerWord;
                while (marks[word] == 0) --word;
                last = word * kMarksPerWord + std::bit_width(marks[word]) - 1;
            }
            for_each_batch({chunk.first + last, chunk.count - last}, [&](Span batch) {
                job.add(source.read(batch, buffer), batch.count, notes.total);
            });
        }
    }

    const Job& job;
    Marker marker;
    Source source;
    std::byte* buffer;
};

class Folder {
public:
    Folder(Arena& arena, const Job& job)
        : job_(job),
          prefetches_(!job.has_short_runs()),
          source_(arena, job.values, job.host.instruction_set),
          buffer_(arena.take(Source::is_direct(job.values) ? 0 : kBatchElements * job.size)) {
        if (job.reduces()) {
            marker_.emplace(arena, job.host, job.request, job.criterion, job.request.outputs[1].type);
            totals_ = arena.take((kBatchElements + 1) * job.size);
        } else if (!job.writes_directly()) {
            const bool is_exclusive = job.values.algorithm == Algorithm::kExclusiveScan;
            writer_.emplace(
                arena, job.values, kItemElements,
                is_exclusive ? ChunkWriter::Lookahead::kOneElement : ChunkWriter::Lookahead::kNone, job.host);
        }
    }

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = piece(job_.request.size, kItemElements, *item);
            total_ = job_.notes[*item].total;
            if (job_.reduces())
                reduce(chunk, {job_.notes[*item].runs, job_.notes[*item + 1].runs - job_.notes[*item].runs});
            if (!job_.reduces()) scan(chunk);
        }
    }

private:
    // Calls quiet(span) and busy(span, its marks) in order, with spans that start at 0 in the batch. A long
    // run ends in a quiet span, so that its last elements are not added one by one to a large total.
    template <class Quiet, class Busy>
    void walk(Span batch, const Quiet& quiet, const Busy& busy) const {
        const uint64_t* const marks = job_.marks + batch.first / kMarksPerWord;
        size_t done = 0;
        for (size_t first = 0; first < batch.count; first += kMarksPerWord) {
            // A little at a time, so that memory is read while the elements are added.
            if (const size_t ahead = batch.first + first + kBatchElements;
                prefetches_ && ahead + kMarksPerWord <= job_.request.size)
                source_.prefetch({ahead, kMarksPerWord});
            const uint64_t word = marks[first / kMarksPerWord];
            if (word == 0) continue;
            const size_t skipped = first != 0 && done == first ? 0 : std::countr_zero(word);
            if (done != first + skipped) quiet(Span{done, first + skipped - done});
            done = std::min(first + kMarksPerWord, batch.count);
            busy(Span{first + skipped, done - first - skipped}, word >> skipped);
        }
        if (done != batch.count) quiet(Span{done, batch.count - done});
    }

    void scan(Span chunk) {
        const size_t size = job_.size;
        const bool is_exclusive = job_.values.algorithm == Algorithm::kExclusiveScan;
        const RunLoops::Loop loop = is_exclusive ? job_.loops.exclusive_scan : job_.loops.inclusive_scan;
        std::byte* const results =
            writer_ ? writer_->begin(chunk) : element(job_.request.outputs[0], chunk.first);
        // In short pieces, so that the stores overlap the arithmetic.
        const size_t length = writer_ ? std::min(kStreamedPieceBytes / size, kBatchElements) : kBatchElements;
        for (size_t first = chunk.first; first < chunk.end(); first += length) {
            const Span batch{first, std::min(length, chunk.end() - first)};
            const std::byte* const in = source_.read(batch, buffer_);
            std::byte* const out = results + (batch.first - chunk.first) * size;
            const auto quiet = [&](Span span) {
                std::byte* to = out + span.first * size;
                if (is_exclusive) to = static_cast<std::byte*>(std::memcpy(to, total_.data(), size)) + size;
                job_.kernels.scan(in + span.first * size, to, span.count, total_.data());
                std::memcpy(total_.data(), to + (span.count - 1) * size, size);
            };
            walk(batch, quiet, [&](Span span, uint64_t marks) {
                loop(in + span.first * size, marks, span.count, job_.start.data(), total_.data(),
                     out + span.first * size);
            });
            if (writer_) writer_->commit(batch.end() - chunk.first);
        }
    }

    // A run's total is written where the next run starts.
    void reduce(Span chunk, Span runs) {
        const size_t size = job_.size;
        const par_array& out = job_.request.outputs[0];
        const par_array& keys_out = job_.request.outputs[1];
        if (keys_out.type != 0)
            marker_->move(subarray(job_.criterion.keys, chunk), job_.marks + chunk.first / kMarksPerWord,
                          subarray(keys_out, runs));
        size_t started = runs.first;
        for_each_batch(chunk, [&](Span batch) {
            const std::byte* const in = source_.read(batch, buffer_);
            size_t count = 0;
            const auto quiet = [&](Span span) { job_.add(in + span.first * size, span.count, total_); };
            walk(batch, quiet, [&](Span span, uint64_t marks) {
                job_.loops.reduce(in + span.first * size, marks, span.count, job_.start.data(), total_.data(),
                                  totals_ + count * size);
                count += std::popcount(marks);
            });
            const size_t unused = batch.first == 0 ? 1 : 0;
            copy_elements(packed_array(totals_ + unused * size, count - unused, out.type),
                          subarray(out, started + unused - 1, count - unused));
            started += count;
        });
        if (chunk.end() == job_.request.size) std::memcpy(element(out, started - 1), total_.data(), size);
    }

    const Job& job_;
    bool prefetches_;
    Source source_;
    std::byte* buffer_;
    AnyNumber total_{};
    std::optional<ChunkWriter> writer_;  // for a scan that does not write directly
    std::optional<Marker> marker_;       // for a reduce, as are the totals
    std::byte* totals_ = nullptr;
};

// Returns the number of runs.
size_t pass_carries_on(const Job& job) {
    const size_t chunks = Job::chunks_in(job.request);
    ChunkNotes before{0, job.start};
    for (ChunkNotes& notes : std::span(job.notes, chunks)) {
        const ChunkNotes own = std::exchange(notes, before);
        job.kernels.combine((own.runs != 0 ? job.start : before.total).data(), own.total.data(),
                            before.total.data());
        before.runs += own.runs;
    }
    job.notes[chunks] = before;
    return before.runs;
}

}  // namespace

void fold_runs_with_builtin(const Host& host, const Request& request) {
    const ScratchArray room(host, Job::words_for(request), PAR_U64);
    const Job job(host, request, room);
    const Team team = team_for_pass(host, request, job.size);
    run_workers<Surveyor>(host, team, Job::chunks_in(request), job);
    const size_t runs = pass_carries_on(job);
    if (job.reduces()) *request.count = runs;
    run_workers<Folder>(host, team, Job::chunks_in(request), job);
}

}  // namespace libpar::host
