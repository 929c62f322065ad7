// Moves values between registers, the frame and memory.
#include "host/jit/scalar_calls.h"
#include "host/jit/x86_values.h"

namespace libpar::host::jit {
namespace {

using Xbyak::Operand;

// A call overwrites the first six.
constexpr auto kGeneralRegisters =
    std::to_array<int>({Operand::RSI, Operand::RDI, Operand::R8, Operand::R9, Operand::R10, Operand::R11,
                        Operand::RBX, Operand::R12, Operand::R13, Operand::R14});
constexpr size_t kCallerSavedRegisters = 6;
constexpr int kVectorRegisters = 12;

}  // namespace

ValueWriter::ValueWriter(const expr::TypedTree& tree)
    : tree_(tree), frame_(tree), plan_(make_plan(tree, {kGeneralRegisters.size(), kVectorRegisters})) {}

ValueWriter::Place ValueWriter::place_of(NodeId id) const {
    const NodeId holder = plan_.values[id].holder;
    if (node(holder).op == expr::Op::kIndex) return Place(r15);
    const std::optional<uint8_t> number = number_of(id);
    if (!number) return Place(ptr[rbp + frame_.node(holder) * sizeof(uint64_t)]);
    return is_float(node(id).type) ? Place(Xmm(*number)) : Place(Reg64(kGeneralRegisters[*number]));
}

ValueWriter::Place ValueWriter::place_of(size_t array, Frame::Field field) const {
    const auto cached = plan_.cached_slots.find(Frame::array(array, field));
    return cached != plan_.cached_slots.end() ? Place(Reg64(kGeneralRegisters[cached->second]))
                                              : Place(slot(Frame::array(array, field)));
}

void ValueWriter::load_cached_slots() {
    for (const auto& [number, own] : plan_.cached_slots) mov(Reg64(kGeneralRegisters[own]), slot(number));
}

Xbyak::Reg64 ValueWriter::general(NodeId id, const Reg64& scratch) {
    const Place place = place_of(id);
    if ((*place).isREG()) return Reg64((*place).getIdx());
    mov(scratch, *place);
    return scratch;
}

Xbyak::Xmm ValueWriter::vector(NodeId id, const Xmm& scratch) {
    if (const std::optional<uint8_t> number = number_of(id)) return Xmm(*number);
    const Xbyak::Address own = ptr[rbp + frame_.node(plan_.values[id].holder) * sizeof(uint64_t)];
    vmovsd(scratch, own);
    return scratch;
}

Xbyak::Reg64 ValueWriter::general_for(NodeId id) const {
    const std::optional<uint8_t> number = number_of(id);
    return number ? Reg64(kGeneralRegisters[*number]) : rax;
}

Xbyak::Xmm ValueWriter::vector_for(NodeId id) const { return Xmm(number_of(id).value_or(kVectorRegisters)); }

void ValueWriter::keep(NodeId id, const Reg64& value) {
    const Place place = place_of(id);
    if (!(*place).isREG() || (*place).getIdx() != value.getIdx()) mov(*place, value);
}

void ValueWriter::keep(NodeId id, const Xmm& value) {
    const std::optional<uint8_t> number = number_of(id);
    if (!number) vmovsd(ptr[rbp + frame_.node(plan_.values[id].holder) * sizeof(uint64_t)], value);
    if (number && *number != value.getIdx()) vmovaps(Xmm(*number), value);
}

void ValueWriter::copy(NodeId to, NodeId from) {
    if (plan_.values[from].holder == to) return;
    is_float(node(to).type) ? keep(to, vector(from, vector_for(to)))
                            : keep(to, general(from, general_for(to)));
}

void ValueWriter::load_bits(const Reg64& to, NodeId id) {
    const Place place = place_of(id);
    if ((*place).isREG() && (*place).getIdx() == to.getIdx()) return;
    (*place).isXMM() ? vmovq(to, Xmm((*place).getIdx())) : mov(to, *place);
}

void ValueWriter::keep_bits(NodeId id, const Reg64& bits) {
    const par_type type = node(id).type;
    if (is_float(type)) return number_of(id) ? vmovq(vector_for(id), bits) : keep(id, bits);
    extend(general_for(id), part_of(bits, type), type);
    keep(id, general_for(id));
}

void ValueWriter::extend(const Reg64& to, const Operand& low_bits, par_type type) {
    if (size_of(type) == sizeof(uint64_t)) {
        if (!low_bits.isREG() || low_bits.getIdx() != to.getIdx()) mov(to, low_bits);
    } else if (size_of(type) == sizeof(uint32_t)) {
        is_signed(type) ? movsxd(to, low_bits) : mov(to.cvt32(), low_bits);
    } else {
        is_signed(type) ? movsx(to, low_bits) : movzx(to.cvt32(), low_bits);
    }
}

void ValueWriter::load_number(NodeId id, const Xbyak::RegExp& address) {
    const par_type type = node(id).type;
    if (is_float(type)) {
        type == PAR_F32 ? vmovss(vector_for(id), ptr[address]) : vmovsd(vector_for(id), ptr[address]);
        return keep(id, vector_for(id));
    }
    extend(general_for(id), Xbyak::AddressFrame(static_cast<uint32_t>(8 * size_of(type)))[address], type);
    keep(id, general_for(id));
}

// The address does not use rax.
void ValueWriter::store_number(const Xbyak::RegExp& address, NodeId id) {
    const par_type type = node(id).type;
    if (is_integer(type)) return mov(ptr[address], part_of(general(id, rax), type));
    const Xmm value = vector(id, xmm15);
    type == PAR_F32 ? vmovss(ptr[address], value) : vmovsd(ptr[address], value);
}

const Xbyak::Label& ValueWriter::rarely(std::function<void()> write) {
    Label& start = new_label();
    rare_paths_.emplace_back([this, &start, write = std::move(write)] {
        L(start);
        write();
    });
    return start;
}

void ValueWriter::write_rare_paths() {
    for (; !rare_paths_.empty(); rare_paths_.pop_front()) rare_paths_.front()();
    write_call_stub();
}

void ValueWriter::call_function(NodeId id) {
    const expr::Node& own = node(id);
    for (size_t k = 0; k < own.operand_count; ++k) {
        load_bits(rax, own.operands[k]);
        mov(slot(Frame::kArguments + k), rax);
    }
    mov(rax, reinterpret_cast<uintptr_t>(scalar_call(own, node(own.used_operands().back()).type)));
    call(call_stub_);
    keep_bits(id, rax);
}

const Xbyak::Label& ValueWriter::rare_call(NodeId id, const Label& done) {
    return rarely([this, id, &done] {
        call_function(id);
        jmp(done);
    });
}

// It calls the function in rax, and keeps every register but the scratch ones. The stack is aligned for that
// call.
void ValueWriter::write_call_stub() {
    constexpr uint32_t kVectorBytes = kVectorRegisters * sizeof(double);
    const std::span saved = std::span(kGeneralRegisters).first<kCallerSavedRegisters>();
    L(call_stub_);
    for (const int number : saved) push(Reg64(number));
    sub(rsp, kVectorBytes);
    for (int number = 0; number < kVectorRegisters; ++number)
        vmovsd(ptr[rsp + number * sizeof(double)], Xmm(number));
    lea(rdi, slot(Frame::kArguments));
    call(rax);
    for (int number = 0; number < kVectorRegisters; ++number)
        vmovsd(Xmm(number), ptr[rsp + number * sizeof(double)]);
    add(rsp, kVectorBytes);
    for (size_t k = saved.size(); k-- > 0;) pop(Reg64(saved[k]));
    ret();
}

}  // namespace libpar::host::jit
