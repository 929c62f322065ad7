// Runs libpar and its peers in turn, round after round, so that a drifting machine slows all alike.
#include "race.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "new_process.h"

namespace bench {
namespace {

constexpr std::chrono::milliseconds kShortestTurn(20);
// The slowest peers take seconds at this size, and minutes beyond it.
constexpr size_t kLargestHeat = 10'000'000;
constexpr size_t kFewestRoundsBeyondHeat = 3;
constexpr std::chrono::seconds kLongestRaceBeyondHeat(20);
// A peer goes out if it is this many times behind, and its run is too long for a stray delay to be the cause.
constexpr double kHopelesslyBehind = 2;
constexpr double kShortestLosingSeconds = 0.05;

void require_all_threads(const Setup& setup, par_context* context) {
    par_context_info info{.struct_size = sizeof info};
    require_ok(par_context_describe(context, &info));
    if (info.threads != setup.threads)
        throw std::runtime_error(setup.name() + " got only " + std::to_string(info.threads));
}

// Strict, so that no figure comes from a fallback. The first run makes the context.
Contender libpar_as(const Setup& setup, const Contest& contest) {
    const auto run = [&setup, &contest, context = std::shared_ptr<par_context>()]() mutable {
        if (!context) {
            const par_options options{.struct_size = sizeof(par_options),
                                      .backend = setup.backend.c_str(),
                                      .threads = setup.threads,
                                      .strict = PAR_ON,
                                      .asynchronous = contest.is_queued ? PAR_ON : PAR_DEFAULT};
            par_context* created = nullptr;
            require_ok(par_context_create(&options, &created));
            context.reset(created, par_context_destroy);
            if (setup.is_oversubscribed) require_all_threads(setup, created);
        }
        require_ok(contest.libpar(context.get()));
    };
    return {.name = setup.name(), .run = run, .role = Role::kLibpar, .threads = setup.threads};
}

std::vector<Contender> contenders_of(const Race& race, const Contest& contest) {
    std::vector<Contender> contenders;
    std::ranges::copy_if(contest.peers, std::back_inserter(contenders), [&](const Contender& peer) {
        return peer.role == Role::kBandwidth || peer.name.find(race.options->peers) != std::string::npos;
    });
    for (const Setup& setup : race.setups) contenders.push_back(libpar_as(setup, contest));
    return contenders;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

double time_run(const Contest& contest, const Contender& contender) {
    contest.reset();
    const auto start = std::chrono::steady_clock::now();
    contender.run();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (!(contender.is_right ? contender.is_right : contest.is_right)())
        throw std::runtime_error(contender.name + " gave a wrong result");
    return taken.count();
}

// Short work is repeated, so that one wake-up of the threads does not decide it.
double time_turn(const Options& options, const Contest& contest, const Contender& contender) {
    options.limit_threads(contender.threads != 0 ? contender.threads : options.threads);
    if (options.pauses_between_turns) std::this_thread::sleep_for(kShortestTurn);
    std::vector<double> seconds;
    const auto end = std::chrono::steady_clock::now() + kShortestTurn;
    do {
        seconds.push_back(time_run(contest, contender));
    } while (std::chrono::steady_clock::now() < end);
    return median(seconds);
}

double rate_of(size_t size, double seconds) { return static_cast<double>(size) / seconds / 1e6; }

// One turn each, which also warms them up.
std::vector<Timing> hold_heat(const Options& options, const Contest& contest,
                              const std::vector<Contender>& contenders, size_t size) {
    contest.make_input(0);
    std::vector<Timing> timings;
    timings.reserve(contenders.size());
    for (const Contender& contender : contenders)
        timings.push_back(
            {contender.name, contender.role, rate_of(size, time_turn(options, contest, contender))});
    return timings;
}

void put_out_slow_peers(const Race& race, size_t heat_size, std::vector<Timing>& timings) {
    for (Timing& timing : timings) {
        if (race.options->keeps_slow_peers || !timing.is_peer() || timing.name == race.kept_peer) continue;
        if (timing.rate > rate_of(heat_size, kShortestLosingSeconds)) continue;
        const auto outruns = [&](const Timing& other) {
            const bool competes = other.role == Role::kSerialPeer || other.role == timing.role;
            return competes && other.rate > kHopelesslyBehind * timing.rate;
        };
        if (std::ranges::any_of(timings, outruns)) timing.heat_size = heat_size;
    }
}

}  // namespace

std::string Setup::name() const {
    return "libpar " + backend + (is_oversubscribed ? ", " + std::to_string(threads) + " threads" : "");
}

const Timing* Result::fastest(const std::function<bool(const Timing&)>& counts) const {
    const Timing* best = nullptr;
    for (const Timing& timing : timings) {
        if (timing.heat_size == 0 && counts(timing) && (best == nullptr || timing.rate > best->rate))
            best = &timing;
    }
    return best;
}

Result hold(const Race& race) {
    const size_t heat_size = std::min(race.size, kLargestHeat);
    Contest contest = race.entry->make(heat_size);
    std::vector<Contender> contenders = contenders_of(race, contest);
    std::vector<Timing> timings = hold_heat(*race.options, contest, contenders, heat_size);
    // A warm heat says nothing of first calls.
    if (!race.is_first_call) put_out_slow_peers(race, heat_size, timings);
    if (heat_size != race.size) {
        contest = race.entry->make(race.size);
        contenders = contenders_of(race, contest);
    }

    std::vector<std::vector<double>> seconds(contenders.size());
    size_t rounds = race.options->rounds;
    const auto deadline = std::chrono::steady_clock::now() + kLongestRaceBeyondHeat;
    // Round 0 warms up at the full size, if the heat did not.
    for (size_t round = heat_size == race.size ? 1 : 0; round <= rounds; ++round) {
        if (!race.is_first_call) contest.make_input(round);
        for (size_t turn = 0; turn < contenders.size(); ++turn) {
            const size_t index = (turn + round) % contenders.size();
            if (timings[index].heat_size != 0) continue;
            const double taken = race.is_first_call ? time_in_new_process(race, contenders[index].name, round)
                                                    : time_turn(*race.options, contest, contenders[index]);
            if (round != 0) seconds[index].push_back(taken);
        }
        if (heat_size != race.size && round >= kFewestRoundsBeyondHeat &&
            std::chrono::steady_clock::now() > deadline)
            rounds = round;
    }
    for (size_t index = 0; index < timings.size(); ++index) {
        if (timings[index].heat_size == 0) timings[index].rate = rate_of(race.size, median(seconds[index]));
    }
    return {race.entry->name, race.size, race.is_first_call, rounds, timings};
}

double time_first_call(const Race& race, const std::string& contender, uint64_t seed) {
    const Contest contest = race.entry->make(race.size);
    const std::vector<Contender> contenders = contenders_of(race, contest);
    const auto found = std::ranges::find(contenders, contender, &Contender::name);
    if (found == contenders.end()) throw std::runtime_error("no contender is named \"" + contender + '"');
    contest.make_input(seed);
    return time_run(contest, *found);
}

}  // namespace bench
