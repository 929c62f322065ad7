// Atomics, fences and sleeps. Only one thread runs at a time, so they need no locks and no ordering. They
// tell the scheduler instead, which may then run another work-group.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): HIP's names
#pragma GCC visibility push(default)
extern "C" void __builtin_amdgcn_s_sleep(int cycles);

namespace emulation {

// A change shows the hang detector that the launch makes progress.
void after_atomic_change();
// A poll is an atomic or a fence that changed nothing.
void after_poll();

}  // namespace emulation
#pragma GCC visibility pop

namespace emulation {

template <class T>
T atomic_load(const T* place) {
    const T value = *static_cast<const volatile T*>(place);
    after_poll();
    return value;
}

template <class T, class Update>
T atomic_update(T* place, Update update) {
    volatile T* const word = place;
    const T before = *word;
    const T after = static_cast<T>(update(before));
    *word = after;
    after != before ? after_atomic_change() : after_poll();
    return before;
}

// It does not read the old value, which would count as traffic.
template <class T, class Value>
void atomic_store(T* place, Value value) {
    *static_cast<volatile T*>(place) = static_cast<T>(value);
    after_atomic_change();
}

}  // namespace emulation

// These are macros because clang, which lints this file, has built-ins of the same names.
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __hip_atomic_load(place, order, scope) ((void)(order), (void)(scope), emulation::atomic_load(place))
#define __hip_atomic_store(place, value, order, scope) \
    ((void)(order), (void)(scope), emulation::atomic_store(place, value))

template <class T, class Value>
T atomicExch(T* place, Value value) {
    return emulation::atomic_update(place, [=](T /*old*/) { return value; });
}
template <class T, class Value>
T atomicAdd(T* place, Value value) {
    return emulation::atomic_update(place, [=](T old) { return old + static_cast<T>(value); });
}
template <class T, class Value>
T atomicMax(T* place, Value value) {
    return emulation::atomic_update(
        place, [offer = static_cast<T>(value)](T old) { return old < offer ? offer : old; });
}
template <class T, class Value>
T atomicMin(T* place, Value value) {
    return emulation::atomic_update(
        place, [offer = static_cast<T>(value)](T old) { return offer < old ? offer : old; });
}
template <class T, class Value>
T atomicAnd(T* place, Value value) {
    return emulation::atomic_update(place, [=](T old) { return old & static_cast<T>(value); });
}
template <class T, class Value>
T atomicOr(T* place, Value value) {
    return emulation::atomic_update(place, [=](T old) { return old | static_cast<T>(value); });
}
template <class T, class Expected, class Value>
T atomicCAS(T* place, Expected expected, Value value) {
    return emulation::atomic_update(
        place, [=](T old) { return old == static_cast<T>(expected) ? static_cast<T>(value) : old; });
}
inline unsigned atomicInc(unsigned* place, unsigned limit) {
    return emulation::atomic_update(place, [=](unsigned old) { return old < limit ? old + 1 : 0; });
}

// One of rocPRIM's look-backs spins on a volatile load and a fence.
inline void __threadfence() { emulation::after_poll(); }
inline void __threadfence_system() { emulation::after_poll(); }
inline void __threadfence_block() {}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
