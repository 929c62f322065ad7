#include "host/jit/x86_vector_tables.h"

#include "host/jit/vector_rewriter.h"

namespace libpar::host::jit {
namespace {

using expr::Op;
using Generator = Xbyak::CodeGenerator;
using FloatInstruction = void (Generator::*)(const Xbyak::Xmm&, const Xbyak::Operand&, const Xbyak::Operand&);

template <class Instruction>
Instruction by_width(par_type type, Instruction for_32, std::type_identity_t<Instruction> for_64) {
    return size_of(type) == sizeof(uint64_t) ? for_64 : for_32;
}

FloatInstruction float_instruction(Op op, par_type type) {
    switch (op) {
        case Op::kAdd: return by_width(type, &Generator::vaddps, &Generator::vaddpd);
        case Op::kSubtract: return by_width(type, &Generator::vsubps, &Generator::vsubpd);
        case Op::kMultiply: return by_width(type, &Generator::vmulps, &Generator::vmulpd);
        case Op::kDivide: return by_width(type, &Generator::vdivps, &Generator::vdivpd);
        case Op::kMin: return by_width(type, &Generator::vminps, &Generator::vminpd);
        case Op::kMax: return by_width(type, &Generator::vmaxps, &Generator::vmaxpd);
        case Op::kBitAnd: return &Generator::vandps;
        case Op::kBitOr: return &Generator::vorps;
        case Op::kBitXor: return &Generator::vxorps;
        default: fail(PAR_ERROR_INTERNAL, "an operation has no vector instruction");
    }
}

// It is null for the bitwise operations, whose float forms serve both instruction sets.
BinaryInstruction integer_instruction(const expr::Node& node) {
    const auto pick = [&](BinaryInstruction for_32, BinaryInstruction for_64) {
        return by_width(node.type, for_32, for_64);
    };
    const bool has_sign = is_signed(node.type);
    switch (node.op) {
        case Op::kAdd: return pick(&Generator::vpaddd, &Generator::vpaddq);
        case Op::kSubtract: return pick(&Generator::vpsubd, &Generator::vpsubq);
        case Op::kMultiply:
            return node.value == kOfLowHalves ? pick(nullptr, &Generator::vpmuludq)
                                              : pick(&Generator::vpmulld, &Generator::vpmullq);
        case Op::kShiftLeft: return pick(&Generator::vpsllvd, &Generator::vpsllvq);
        case Op::kShiftRight:
            return has_sign ? pick(&Generator::vpsravd, &Generator::vpsravq)
                            : pick(&Generator::vpsrlvd, &Generator::vpsrlvq);
        case Op::kMin:
            return has_sign ? pick(&Generator::vpminsd, &Generator::vpminsq)
                            : pick(&Generator::vpminud, &Generator::vpminuq);
        case Op::kMax:
            return has_sign ? pick(&Generator::vpmaxsd, &Generator::vpmaxsq)
                            : pick(&Generator::vpmaxud, &Generator::vpmaxuq);
        default: return nullptr;
    }
}

// Floats and integers share these codes. That for != holds of a NaN.
uint8_t predicate_of(Op op) {
    return op == Op::kEqual ? 0 : op == Op::kLess ? 1 : op == Op::kLessOrEqual ? 2 : 4;
}

}  // namespace

UnaryInstruction conversion_instruction(par_type from, par_type to) {
    struct Row {
        par_type from;
        par_type to;
        UnaryInstruction instruction;
    };
    static constexpr auto kRows = std::to_array<Row>({
        {PAR_I8, PAR_I32, &Generator::vpmovsxbd},   {PAR_U8, PAR_I32, &Generator::vpmovzxbd},
        {PAR_I16, PAR_I32, &Generator::vpmovsxwd},  {PAR_U16, PAR_I32, &Generator::vpmovzxwd},
        {PAR_I32, PAR_I64, &Generator::vpmovsxdq},  {PAR_I32, PAR_U64, &Generator::vpmovsxdq},
        {PAR_U32, PAR_I64, &Generator::vpmovzxdq},  {PAR_U32, PAR_U64, &Generator::vpmovzxdq},
        {PAR_I32, PAR_F32, &Generator::vcvtdq2ps},  {PAR_I32, PAR_F64, &Generator::vcvtdq2pd},
        {PAR_U32, PAR_F32, &Generator::vcvtudq2ps}, {PAR_U32, PAR_F64, &Generator::vcvtudq2pd},
        {PAR_I64, PAR_F32, &Generator::vcvtqq2ps},  {PAR_I64, PAR_F64, &Generator::vcvtqq2pd},
        {PAR_U64, PAR_F32, &Generator::vcvtuqq2ps}, {PAR_U64, PAR_F64, &Generator::vcvtuqq2pd},
        {PAR_F32, PAR_I32, &Generator::vcvttps2dq}, {PAR_F32, PAR_U32, &Generator::vcvttps2udq},
        {PAR_F32, PAR_I64, &Generator::vcvttps2qq}, {PAR_F32, PAR_U64, &Generator::vcvttps2uqq},
        {PAR_F64, PAR_I32, &Generator::vcvttpd2dq}, {PAR_F64, PAR_U32, &Generator::vcvttpd2udq},
        {PAR_F64, PAR_I64, &Generator::vcvttpd2qq}, {PAR_F64, PAR_U64, &Generator::vcvttpd2uqq},
        {PAR_F32, PAR_F64, &Generator::vcvtps2pd},  {PAR_F64, PAR_F32, &Generator::vcvtpd2ps},
    });
    for (const Row& row : kRows) {
        if (row.from == from && row.to == to) return row.instruction;
    }
    fail(PAR_ERROR_INTERNAL, "a conversion has no vector instruction");
}

BinaryInstruction multiply_add_instruction(par_type type, size_t addend) {
    static constexpr std::array kSingles{&Generator::vfmadd231ps, &Generator::vfmadd132ps,
                                         &Generator::vfmadd213ps};
    static constexpr std::array kDoubles{&Generator::vfmadd231pd, &Generator::vfmadd132pd,
                                         &Generator::vfmadd213pd};
    return by_width(type, kSingles[addend], kDoubles[addend]);
}

ShiftInstruction shift_instruction(const expr::Node& node) {
    if (node.op == Op::kShiftLeft)
        return by_width<ShiftInstruction>(node.type, &Generator::vpslld, &Generator::vpsllq);
    return is_signed(node.type)
               ? by_width<ShiftInstruction>(node.type, &Generator::vpsrad, &Generator::vpsraq)
               : by_width<ShiftInstruction>(node.type, &Generator::vpsrld, &Generator::vpsrlq);
}

void write_unary(Assembler& code, const expr::Node& node, bool has_avx512, const Xbyak::Xmm& to,
                 const Xbyak::Operand& a) {
    if (node.op == Op::kSqrt)
        return (code.*by_width(node.type, &Generator::vsqrtps, &Generator::vsqrtpd))(to, a);
    const auto round = has_avx512 ? by_width(node.type, &Generator::vrndscaleps, &Generator::vrndscalepd)
                                  : by_width(node.type, &Generator::vroundps, &Generator::vroundpd);
    (code.*round)(to, a, rounding_of(node.op));
}

void write_binary(Assembler& code, const expr::Node& node, const Xbyak::Xmm& to, const Xbyak::Xmm& a,
                  const Xbyak::Operand& b) {
    const BinaryInstruction on_integers = is_integer(node.type) ? integer_instruction(node) : nullptr;
    on_integers != nullptr ? (code.*on_integers)(to, a, b)
                           : (code.*float_instruction(node.op, node.type))(to, a, b);
}

void write_mask_comparison(Assembler& code, Op op, par_type type, const Xbyak::Xmm& a,
                           const Xbyak::Operand& b) {
    using Comparison =
        void (Generator::*)(const Xbyak::Opmask&, const Xbyak::Xmm&, const Xbyak::Operand&, uint8_t);
    const Comparison comparison =
        is_float(type)    ? by_width<Comparison>(type, &Generator::vcmpps, &Generator::vcmppd)
        : is_signed(type) ? by_width(type, &Generator::vpcmpd, &Generator::vpcmpq)
                          : by_width(type, &Generator::vpcmpud, &Generator::vpcmpuq);
    (code.*comparison)(code.k1, a, b, predicate_of(op));
}

void write_vector_comparison(Assembler& code, Op op, par_type type, const Xbyak::Xmm& to, const Xbyak::Xmm& a,
                             const Xbyak::Operand& b) {
    if (type == PAR_F32) return code.vcmpps(to, a, b, predicate_of(op));
    if (type == PAR_F64) return code.vcmppd(to, a, b, predicate_of(op));
    const auto comparison =
        op == Op::kEqual ? by_width<BinaryInstruction>(type, &Generator::vpcmpeqd, &Generator::vpcmpeqq)
                         : by_width<BinaryInstruction>(type, &Generator::vpcmpgtd, &Generator::vpcmpgtq);
    (code.*comparison)(to, a, b);
}

}  // namespace libpar::host::jit
