// Each operation gives what expr/semantics.h defines.
#include "host/jit/x86_values.h"

namespace libpar::host::jit {

using expr::Node;
using expr::Op;
using Xbyak::CodeGenerator;
using Xbyak::Operand;

// One of the processor's condition codes. Each is beside its opposite in the table.
struct ValueWriter::Condition {
    enum Name : uint8_t {
        kEqual,
        kNotEqual,
        kLess,
        kNotLess,
        kLessOrEqual,
        kGreater,
        kBelow,
        kNotBelow,
        kBelowOrEqual,
        kAbove
    };

    static const Condition& named(size_t name) {
        using Code = CodeGenerator;
        static constexpr auto kAll =
            std::to_array<Condition>({{kEqual, &Code::je, &Code::sete, &Code::cmove},
                                      {kNotEqual, &Code::jne, &Code::setne, &Code::cmovne},
                                      {kLess, &Code::jl, &Code::setl, &Code::cmovl},
                                      {kNotLess, &Code::jge, &Code::setge, &Code::cmovge},
                                      {kLessOrEqual, &Code::jle, &Code::setle, &Code::cmovle},
                                      {kGreater, &Code::jg, &Code::setg, &Code::cmovg},
                                      {kBelow, &Code::jb, &Code::setb, &Code::cmovb},
                                      {kNotBelow, &Code::jae, &Code::setae, &Code::cmovae},
                                      {kBelowOrEqual, &Code::jbe, &Code::setbe, &Code::cmovbe},
                                      {kAbove, &Code::ja, &Code::seta, &Code::cmova}});
        return kAll[name];
    }

    const Condition& opposite() const { return named(name ^ 1U); }

    Name name;
    void (CodeGenerator::*jump)(const Label&, LabelType);
    void (CodeGenerator::*set)(const Operand&);
    void (CodeGenerator::*move)(const Xbyak::Reg&, const Operand&);
};

const ValueWriter::Condition& ValueWriter::compare(const Node& comparison) {
    const auto [a, b, c, d] = comparison.operands;
    const par_type type = node(a).type;
    const bool is_equality = comparison.op == Op::kEqual || comparison.op == Op::kNotEqual;
    const bool is_strict = comparison.op == Op::kLess;
    if (is_integer(type)) {
        cmp(general(a, rax), *place_of(b));
        if (is_equality)
            return Condition::named(comparison.op == Op::kEqual ? Condition::kEqual : Condition::kNotEqual);
        if (is_signed(type)) return Condition::named(is_strict ? Condition::kLess : Condition::kLessOrEqual);
        return Condition::named(is_strict ? Condition::kBelow : Condition::kBelowOrEqual);
    }
    // A NaN sets the flags of both "below" and "equal". So an order is tested the other way round, and
    // equality through a mask.
    const Xmm right = vector(b, xmm15);
    if (!is_equality) {
        type == PAR_F32 ? vucomiss(right, *place_of(a)) : vucomisd(right, *place_of(a));
        return Condition::named(is_strict ? Condition::kAbove : Condition::kNotBelow);
    }
    type == PAR_F32 ? vcmpeqss(xmm15, right, *place_of(a)) : vcmpeqsd(xmm15, right, *place_of(a));
    vmovd(eax, xmm15);
    test(eax, eax);
    return Condition::named(comparison.op == Op::kEqual ? Condition::kNotEqual : Condition::kEqual);
}

const ValueWriter::Condition& ValueWriter::test_truth(NodeId condition) {
    if (plan_.values[condition].code == Plan::Code::kAtUser) return compare(node(condition));
    const Reg64 value = general(condition, rax);
    test(value, value);
    return Condition::named(Condition::kNotEqual);
}

void ValueWriter::jump_if(NodeId condition, bool wanted, const Label& label) {
    const Node& own = node(condition);
    if (is_always(own)) {
        if (wanted) jmp(label);
    } else if (own.op == Op::kBitAnd && plan_.values[condition].code == Plan::Code::kAtUser) {
        Label& past = new_label();
        jump_if(own.operands[0], false, wanted ? past : label);
        jump_if(own.operands[1], wanted, label);
        L(past);
    } else {
        const Condition& holds = test_truth(condition);
        (this->*(wanted ? holds : holds.opposite()).jump)(label, T_NEAR);
    }
}

// It has no branch, since the condition may be as good as random.
void ValueWriter::select(NodeId id) {
    const auto [condition, a, b, unused] = node(id).operands;
    const Condition& holds = test_truth(condition);
    const bool has_floats = is_float(node(id).type);
    const Reg64 chosen = has_floats ? rax : general_for(id);
    load_bits(chosen, b);
    if (has_floats) load_bits(rdx, a);
    (this->*holds.move)(chosen, has_floats ? *Place(rdx) : *place_of(a));
    has_floats ? keep_bits(id, chosen) : keep(id, chosen);
}

void ValueWriter::convert(NodeId id) {
    const NodeId a = node(id).operands[0];
    const par_type from = node(a).type;
    const par_type to = node(id).type;
    if (is_integer(from) && is_integer(to)) return keep_bits(id, general(a, rax));
    if (is_integer(to)) {
        if (to != PAR_I32 && to != PAR_I64) return call_function(id);
        // Out of range, the instruction gives the lowest integer, and only that overflows when 1 is taken
        // from it.
        const auto truncate = [&](const auto& result) {
            from == PAR_F32 ? vcvttss2si(result, *place_of(a)) : vcvttsd2si(result, *place_of(a));
            cmp(result, 1);
        };
        Label& done = new_label();
        to == PAR_I32 ? truncate(eax) : truncate(rax);
        jo(rare_call(id, done));
        keep_bits(id, rax);
        return L(done);
    }
    if (from == PAR_U64) return call_function(id);
    const Xmm result = vector_for(id);
    if (is_float(from)) {
        const Xmm value = vector(a, xmm15);
        to == PAR_F32 ? vcvtsd2ss(result, value, value) : vcvtss2sd(result, value, value);
    } else {
        // The instruction keeps the rest of its middle operand, and so would wait for that.
        vxorps(xmm15, xmm15, xmm15);
        const Reg64 value = general(a, rax);
        to == PAR_F32 ? vcvtsi2ss(result, xmm15, value) : vcvtsi2sd(result, xmm15, value);
    }
    keep(id, result);
}

// No extent or stride is 0, since then there would be no elements.
void ValueWriter::on_grid(NodeId id) {
    const Node& own = node(id);
    const auto divide_rax = [&](NodeId divisor) {
        xor_(edx, edx);
        div(general(divisor, rcx));
    };
    mov(rax, r15);
    if (own.op == Op::kCoordinate) divide_rax(own.operands[0]);
    if (own.value == 0) divide_rax(own.operands[1]);
    if (own.value != 0) mov(rdx, rax);
    if (own.op == Op::kCoordinate) return keep(id, rdx);
    add(rdx, *place_of(own.operands[2]));
    load_bits(rcx, own.operands[0]);
    xor_(eax, eax);
    cmp(rdx, *place_of(own.operands[1]));
    cmovb(rax, rcx);
    keep_bits(id, rax);
}

// The divisors that could trap, 0 and -1, go to the function.
void ValueWriter::divide(NodeId id) {
    const Node& own = node(id);
    const Reg64 divisor = general(own.operands[1], rcx);
    Label& done = new_label();
    lea(rax, ptr[divisor + 1]);
    cmp(rax, 1);
    jbe(rare_call(id, done));
    load_bits(rax, own.operands[0]);
    if (is_signed(own.type)) {
        size_of(own.type) == sizeof(uint64_t) ? cqo() : cdq();
        idiv(part_of(divisor, own.type));
    } else {
        xor_(edx, edx);
        div(part_of(divisor, own.type));
    }
    keep_bits(id, own.op == Op::kDivide ? rax : rdx);
    L(done);
}

bool ValueWriter::compute_integer(NodeId id) {
    const Node& own = node(id);
    const auto [a, b, c, d] = own.operands;
    const Reg64 to = general_for(id);
    const auto sized = [&](const Reg64& whole) {
        return Xbyak::Reg32e(whole.getIdx(), static_cast<int>(8 * size_of(own.type)));
    };
    if (own.op == Op::kDivide || own.op == Op::kRemainder) return divide(id), true;
    load_bits(to, a);
    switch (own.op) {
        case Op::kNegate: neg(to); break;
        case Op::kBitNot: not_(to); break;
        case Op::kAdd:
            node(b).op == Op::kLiteral&& node(b).value <= INT32_MAX
                ? add(to, static_cast<uint32_t>(node(b).value))
                : add(to, *place_of(b));
            break;
        case Op::kSubtract: sub(to, *place_of(b)); break;
        case Op::kMultiply: imul(to, *place_of(b)); break;
        case Op::kBitAnd: and_(to, *place_of(b)); return keep(id, to), true;
        case Op::kBitOr: or_(to, *place_of(b)); return keep(id, to), true;
        case Op::kBitXor: xor_(to, *place_of(b)); return keep(id, to), true;
        case Op::kShiftLeft: shlx(sized(to), sized(to), sized(general(b, rcx))); break;
        case Op::kShiftRight:
            is_signed(own.type) ? sarx(sized(to), sized(to), sized(general(b, rcx)))
                                : shrx(sized(to), sized(to), sized(general(b, rcx)));
            break;
        case Op::kAbs:
            if (is_unsigned(own.type)) break;
            neg(to);
            cmovs(to, *place_of(a));
            break;
        case Op::kMin:
        case Op::kMax: {
            const Condition& is_less =
                Condition::named(is_signed(own.type) ? Condition::kLess : Condition::kBelow);
            cmp(to, *place_of(b));
            (this->*(own.op == Op::kMax ? is_less : is_less.opposite()).move)(to, *place_of(b));
            return keep(id, to), true;
        }
        case Op::kPopcount:
            extend(to, part_of(to, node(a).type), unsigned_type(size_of(node(a).type)));
            popcnt(to, to);
            break;
        default: return false;
    }
    keep_bits(id, to);
    return true;
}

// As in expr::minimum, the bits of equal or unordered operands are ORed.
void ValueWriter::float_extreme(Op op, par_type type, const Xmm& to, const Xmm& a, const Xmm& b) {
    const auto negate_all = [&](std::initializer_list<Xmm> values) {
        if (op != Op::kMax) return;
        mov(rcx, uint64_t{1} << (8 * size_of(type) - 1));
        vmovq(xmm13, rcx);
        for (const Xmm& value : values) vxorps(value, value, xmm13);
    };
    negate_all({a, b});
    type == PAR_F32 ? vcmpltss(to, b, a) : vcmpltsd(to, b, a);
    type == PAR_F32 ? vcmpltss(xmm13, a, b) : vcmpltsd(xmm13, a, b);
    vandnps(to, to, a);
    vandnps(xmm13, xmm13, b);
    vorps(to, to, xmm13);
    negate_all({to});
}

bool ValueWriter::compute_float(NodeId id) {
    const Node& own = node(id);
    const auto [a, b, c, unused] = own.operands;
    const bool is_single = own.type == PAR_F32;
    const uint64_t sign = uint64_t{1} << (8 * size_of(own.type) - 1);
    const Xmm to = vector_for(id);
    const Xmm x = vector(a, xmm14);
    const uint8_t rounding = rounding_of(own.op);
    switch (own.op) {
        case Op::kAdd: is_single ? vaddss(to, x, *place_of(b)) : vaddsd(to, x, *place_of(b)); break;
        case Op::kSubtract: is_single ? vsubss(to, x, *place_of(b)) : vsubsd(to, x, *place_of(b)); break;
        case Op::kMultiply: is_single ? vmulss(to, x, *place_of(b)) : vmulsd(to, x, *place_of(b)); break;
        case Op::kDivide: is_single ? vdivss(to, x, *place_of(b)) : vdivsd(to, x, *place_of(b)); break;
        case Op::kSqrt: is_single ? vsqrtss(to, x, x) : vsqrtsd(to, x, x); break;
        case Op::kFloor:
        case Op::kCeil:
        case Op::kTrunc: is_single ? vroundss(to, x, x, rounding) : vroundsd(to, x, x, rounding); break;
        case Op::kNegate:
        case Op::kAbs:
            mov(rax, sign);
            vmovq(xmm15, rax);
            own.op == Op::kNegate ? vxorps(to, xmm15, x) : vandnps(to, xmm15, x);
            break;
        case Op::kFma:
            vmovaps(to, vector(c, to));
            is_single ? vfmadd231ss(to, x, *place_of(b)) : vfmadd231sd(to, x, *place_of(b));
            break;
        case Op::kMin:
        case Op::kMax:
            vmovaps(xmm14, x);
            vmovaps(xmm15, vector(b, xmm15));
            float_extreme(own.op, own.type, to, xmm14, xmm15);
            break;
        default: return false;
    }
    keep(id, to);
    return true;
}

void ValueWriter::compute(NodeId id) {
    const Node& own = node(id);
    if (own.op == Op::kLiteral) {
        mov(rax, own.value);
        keep_bits(id, rax);
    } else if (own.op == Op::kReinterpret) {
        load_bits(rax, own.operands[0]);
        keep_bits(id, rax);
    } else if (expr::is_comparison(own.op)) {
        (this->*compare(own).set)(al);
        movzx(general_for(id).cvt32(), al);
        keep(id, general_for(id));
    } else if (own.op == Op::kSelect) {
        select(id);
    } else if (own.op == Op::kConvert) {
        convert(id);
    } else if (own.op == Op::kCoordinate || own.op == Op::kZeroOutside) {
        on_grid(id);
    } else if (!(is_float(own.type) ? compute_float(id) : compute_integer(id))) {
        call_function(id);
    }
}

}  // namespace libpar::host::jit
