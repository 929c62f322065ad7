#include "host/jit/x86_vector_loop.h"

#include <bit>
#include <ranges>
#include <utility>

#include "host/runtime/tuning.h"

namespace libpar::host::jit {
namespace {

using Form = Instruction::Form;
using Kind = Vector::Kind;

// A function must keep all but the first four.
constexpr auto kPointerRegisters =
    std::to_array<int>({Xbyak::Operand::R8, Xbyak::Operand::R9, Xbyak::Operand::R10, Xbyak::Operand::R11,
                        Xbyak::Operand::RBX, Xbyak::Operand::RBP, Xbyak::Operand::R12, Xbyak::Operand::R13,
                        Xbyak::Operand::R14, Xbyak::Operand::R15});
constexpr size_t kFreePointerRegisters = 4;
// A longer iteration would not stay in the cache of decoded instructions.
constexpr size_t kMostInterleavedInstructions = 768;
// A shorter one waits for memory, not for its own results.
constexpr size_t kFewestForAllStrips = 12;

bool is_jump(const Instruction& instruction) { return instruction.form >= Form::kLoop; }

}  // namespace

Xbyak::Address VectorLoop::address_of(const Vector& vector, size_t strip) {
    const size_t vector_bytes = tree_.lanes() * sizeof(uint32_t);
    if (vector.kind == Kind::kConstant)
        return ptr[rip + first_constant_ + static_cast<int>(vector.slot * kSlotBytes)];
    if (vector.kind != Kind::kStream)
        return ptr[slot(vector.slot) + (vector.kind == Kind::kTable ? strip * vector_bytes : 0)];
    const auto position =
        static_cast<size_t>(std::ranges::find(pointer_slots_, vector.slot) - pointer_slots_.begin());
    const Reg64 base = position < kPointerRegisters.size() ? Reg64(kPointerRegisters[position]) : rax;
    if (base == rax) mov(rax, ptr[slot(vector.slot)]);
    return ptr[base + rcx * vector.element_size + offset_of(vector, strip)];
}

size_t VectorLoop::offset_of(const Vector& stream, size_t strip) const {
    return (strip * stream.element_size + stream.part * sizeof(uint32_t)) * tree_.lanes();
}

// A copy may assign a loop's variable, whose uses come before it.
void VectorLoop::drop_dead_instructions() {
    std::vector<bool> is_used(vectors_.size());
    std::vector<Instruction> live;
    bool is_next_live = false;
    for (Instruction& instruction : instructions_ | std::views::reverse) {
        if (!instruction.joins_next)
            is_next_live =
                !instruction.result || is_used[*instruction.result] || instruction.form == Form::kCopy;
        if (!is_next_live) continue;
        for (const VectorId operand : instruction.operands) is_used[operand] = true;
        live.push_back(std::move(instruction));
    }
    std::ranges::reverse(live);
    instructions_ = std::move(live);
}

// Lanes wait for each other in a loop, so that has few strips.
size_t VectorLoop::strip_count() const {
    const bool is_short = instructions_.size() < kFewestForAllStrips && mode_.delivery != Delivery::kFolded;
    const size_t most = std::ranges::any_of(instructions_, is_jump) ? 2 : kMostStrips / (is_short ? 2 : 1);
    const size_t in_registers =
        (register_count() - scratch_count_) / std::max<size_t>(allocate(1).registers, 1);
    const size_t in_cache = kMostInterleavedInstructions / (instructions_.size() + 1);
    return std::bit_floor(std::clamp<size_t>(std::min(in_registers, in_cache), 1, most));
}

// This is linear scan. When the registers run out, the vector that lives longest is spilled.
VectorLoop::Allocation VectorLoop::allocate(size_t strips) const {
    Allocation made{strips};
    for (size_t first = 0, end = 0; first < instructions_.size(); first = end) {
        while (instructions_[end++].joins_next) {
        }
        for (size_t strip = 0; strip < strips; strip += instructions_[first].strip_step) {
            for (size_t index = first; index < end; ++index)
                made.steps.push_back({&instructions_[index], strip});
        }
    }

    constexpr size_t kNever = SIZE_MAX;
    std::vector<size_t> starts(vectors_.size() * strips, kNever);
    std::vector<size_t> ends(starts.size());
    std::vector<size_t> in_order;
    std::vector<size_t> loop_starts;
    for (size_t position = 0; position < made.steps.size(); ++position) {
        const auto [instruction, strip] = made.steps[position];
        for (size_t k = 0; const VectorId operand : instruction->operands)
            ends[operand * strips + strip + instruction->strips_ahead[k++]] = position;
        if (instruction->result) {
            const size_t own = *instruction->result * strips + strip;
            if (starts[own] == kNever) starts[in_order.emplace_back(own)] = position;
            ends[own] = position;
        }
        if (!is_jump(*instruction) || strip + 1 != strips) continue;
        if (instruction->form == Form::kLoop) loop_starts.push_back(position);
        if (instruction->form == Form::kLoop) continue;
        // What a loop uses from outside is needed until it ends.
        for (const size_t each : in_order) {
            if (starts[each] < loop_starts.back() && ends[each] > loop_starts.back()) ends[each] = position;
        }
        loop_starts.pop_back();
    }

    made.places.resize(starts.size());
    std::vector<size_t> owners;
    std::vector<size_t> spill_ends;
    const auto spill = [&](size_t vector) {
        const auto free = std::ranges::find_if(spill_ends, [&](size_t end) { return end < starts[vector]; });
        made.places[vector] = {{}, static_cast<size_t>(free - spill_ends.begin())};
        (free != spill_ends.end() ? *free : spill_ends.emplace_back()) = ends[vector];
    };
    for (const size_t vector : in_order) {
        // The register that was freed last is best, since it may be an operand's, which saves a move.
        const auto rank = [&](size_t owner) { return std::pair(ends[owner] <= starts[vector], ends[owner]); };
        auto chosen = std::ranges::max_element(owners, {}, rank);
        if (chosen == owners.end() || !rank(*chosen).first) {
            if (owners.size() < static_cast<size_t>(register_count() - scratch_count_)) {
                chosen = owners.insert(owners.end(), vector);
            } else if (ends[*chosen] > ends[vector]) {
                spill(*chosen);
            } else {
                spill(vector);
                continue;
            }
        }
        *chosen = vector;
        made.places[vector].number = static_cast<int>(chosen - owners.begin());
    }
    made.registers = owners.size();
    made.spills = spill_ends.size();
    return made;
}

// The registers that are left go first to the uniform vectors that an instruction cannot take from memory.
void VectorLoop::keep_uniforms_in_registers(Allocation& allocation) {
    std::vector<size_t> worth(vectors_.size());
    for (const Instruction& instruction : instructions_) {
        for (const VectorId& operand : instruction.operands) {
            const bool needs_register =
                instruction.form == Form::kInRegisters ||
                (instruction.form == Form::kLastFromMemory && &operand != &instruction.operands.back());
            if (vectors_[operand].kind == Kind::kUniform || vectors_[operand].kind == Kind::kConstant)
                worth[operand] += needs_register ? 2 : 1;
        }
    }
    for (auto number = static_cast<int>(allocation.registers); number < register_count() - scratch_count_;
         ++number) {
        const auto best = std::ranges::max_element(worth);
        if (best == worth.end() || std::exchange(*best, 0) == 0) break;
        const auto id = static_cast<size_t>(best - worth.begin());
        vmovups(whole(number), address_of(vectors_[id], 0));
        for (size_t strip = 0; strip < allocation.strips; ++strip)
            allocation.places[id * allocation.strips + strip].number = number;
    }
}

std::optional<int> VectorLoop::number_of(VectorId id, size_t strip, const Allocation& allocation) const {
    return allocation.places[id * allocation.strips + strip].number;
}

Xbyak::Address VectorLoop::home_of(VectorId id, size_t strip, const Allocation& allocation) {
    if (vectors_[id].kind != Kind::kComputed) return address_of(vectors_[id], strip);
    return ptr[slot(tree_.slot_count + allocation.places[id * allocation.strips + strip].spill)];
}

void VectorLoop::write_step(const Step& step, const Allocation& allocation) {
    const Instruction& instruction = *step.instruction;
    const Form form = instruction.form;
    const auto number = [&](uint8_t k) {
        return number_of(instruction.operands[k], step.strip + instruction.strips_ahead[k], allocation);
    };
    const auto home = [&](uint8_t k) {
        return home_of(instruction.operands[k], step.strip + instruction.strips_ahead[k], allocation);
    };
    const std::optional<int> own =
        instruction.result ? number_of(*instruction.result, step.strip, allocation) : std::nullopt;
    Site site{own ? whole(*own) : scratch(0), {xmm0, xmm0, xmm0}, nullptr, {0, 1, 2}, step.strip};

    const size_t count = instruction.operands.size();
    if (form == Form::kCommutative && !number(0)) std::swap(site.order[0], site.order[1]);
    if (form == Form::kDestructive) {
        const auto in_place =
            std::ranges::find_if(site.order, [&](uint8_t k) { return own && number(k) == own; });
        const auto in_memory = std::ranges::find_if(site.order, [&](uint8_t k) { return !number(k); });
        if (in_place != site.order.end() || in_memory != site.order.end())
            std::swap(site.order[0], in_place != site.order.end() ? *in_place : *in_memory);
        if (!number(site.order[1])) std::swap(site.order[1], site.order[2]);
    }
    std::optional<Xbyak::Address> memory;
    for (size_t position = 0; position < count; ++position) {
        const uint8_t k = site.order[position];
        const bool goes_to_result = position == 0 && (form == Form::kDestructive || form == Form::kCopy);
        Xmm& in = site.in[position];
        in = goes_to_result ? site.to : number(k) ? whole(*number(k)) : scratch(static_cast<int>(position));
        site.last = &in;
        if (number(k)) {
            if (*number(k) != in.getIdx()) vmovaps(in, whole(*number(k)));
        } else if (position + 1 == count && form != Form::kInRegisters && !goes_to_result) {
            site.last = &memory.emplace(home(k));
        } else {
            vmovups(in, home(k));
        }
    }
    if (instruction.write) instruction.write(site);
    if (instruction.result && !own) vmovups(home_of(*instruction.result, step.strip, allocation), site.to);
}

void VectorLoop::write_jump(const Instruction& jump, const Allocation& allocation) {
    const Xmm any = scratch(0);
    for (size_t strip = 0; strip < allocation.strips; ++strip) {
        const std::optional<int> number = number_of(jump.operands[0], strip, allocation);
        const Xmm mask = number ? whole(*number) : scratch(1);
        if (!number) vmovups(mask, home_of(jump.operands[0], strip, allocation));
        vorps(any, strip == 0 ? mask : any, mask);
    }
    if (tree_.has_avx512) vptestmd(k1, any, any);
    tree_.has_avx512 ? kortestw(k1, k1) : vtestps(any, any);
    if (jump.form == Form::kLoop) {
        Label& end = new_label();
        jz(end);
        open_loops_.emplace_back(&loop_start(), &end);
    } else {
        jnz(*open_loops_.back().first);
        L(*open_loops_.back().second);
        open_loops_.pop_back();
    }
}

void VectorLoop::advance_counters(size_t elements) {
    for (const expr::NodeId table : tree_.tables) {
        const expr::NodeId counter = tree_.nodes[table].operands[0];
        const expr::NodeId period = tree_.nodes[counter].operands[0];
        const Xbyak::RegExp value = slot(tree_.slots[counter]);
        if (tree_.nodes[period] == expr::literal(PAR_I64, 0)) {
            add(qword[value], static_cast<uint32_t>(elements));
            continue;
        }
        mov(eax, ptr[value]);
        add(eax, ptr[slot(tree_.slots[table]) + elements * sizeof(uint32_t)]);
        mov(edx, eax);
        sub(edx, ptr[slot(tree_.slots[period])]);
        cmovae(eax, edx);
        mov(ptr[value], eax);
    }
}

// A long iteration keeps the processor from seeing the next one's loads in time. Each read of a new cache
// line prefetches one, since a burst of them at the iteration's start would stall.
void VectorLoop::prefetch_for(const Step& step) {
    for (const VectorId operand : step.instruction->operands) {
        const Vector& read = vectors_[operand];
        if (read.kind == Kind::kStream && offset_of(read, step.strip) % kCacheLineBytes == 0)
            prefetcht0(ptr[address_of(read, step.strip).getRegExp() + kPrefetchedBytes]);
    }
}

void VectorLoop::write_loop(Allocation allocation) {
    const size_t elements = allocation.strips * tree_.lanes();
    const auto compare_next_end = [&] {
        lea(rax, ptr[rcx + elements]);
        cmp(rax, rsi);
    };
    Label& end = new_label();
    compare_next_end();
    ja(end);
    keep_uniforms_in_registers(allocation);
    const Label& start = loop_start();
    for (const Step& step : allocation.steps) {
        if (mode_.prefetches) prefetch_for(step);
        if (!is_jump(*step.instruction)) write_step(step, allocation);
        if (is_jump(*step.instruction) && step.strip == 0) write_jump(*step.instruction, allocation);
    }
    advance_counters(elements);
    add(rcx, static_cast<uint32_t>(elements));
    compare_next_end();
    jbe(start);
    L(end);
}

std::vector<uint8_t> VectorLoop::write_function(size_t strips) {
    std::vector<Allocation> loops{allocate(strips)};
    if (strips > 1 && mode_.delivery != Delivery::kFolded) loops.push_back(allocate(1));
    if (tree_.slot_count + std::ranges::max_element(loops, {}, &Allocation::spills)->spills >
        tree_.frame_slots)
        return {};

    const size_t pointers = std::min(pointer_slots_.size(), kPointerRegisters.size());
    endbr64();
    for (size_t k = 0; k < pointers; ++k) {
        if (k >= kFreePointerRegisters) push(Reg64(kPointerRegisters[k]));
        mov(Reg64(kPointerRegisters[k]), ptr[slot(pointer_slots_[k])]);
    }
    mov(rcx, rsi);
    mov(rsi, rdx);
    for (Allocation& allocation : loops) write_loop(std::move(allocation));
    L(exit_);
    for (size_t k = pointers; k-- > kFreePointerRegisters;) pop(Reg64(kPointerRegisters[k]));
    mov(rax, rcx);
    vzeroupper();
    ret();
    nop((0 - getSize()) % kSlotBytes);
    L(first_constant_);
    for (const auto& words : constants_) {
        for (const uint64_t bits : words) dq(bits);
    }
    return finished();
}

}  // namespace libpar::host::jit
