// The vector instruction for each operation and type.
#pragma once

#include "host/jit/x86_assembler.h"

namespace libpar::host::jit {

using UnaryInstruction = void (Xbyak::CodeGenerator::*)(const Xbyak::Xmm&, const Xbyak::Operand&);
using BinaryInstruction = void (Xbyak::CodeGenerator::*)(const Xbyak::Xmm&, const Xbyak::Xmm&,
                                                         const Xbyak::Operand&);
using ShiftInstruction = void (Xbyak::CodeGenerator::*)(const Xbyak::Xmm&, const Xbyak::Operand&, uint8_t);

// It does not narrow an integer.
UnaryInstruction conversion_instruction(par_type from, par_type to);
// `addend` is the position of that operand.
BinaryInstruction multiply_add_instruction(par_type type, size_t addend);
ShiftInstruction shift_instruction(const expr::Node& node);

void write_unary(Assembler& code, const expr::Node& node, bool has_avx512, const Xbyak::Xmm& to,
                 const Xbyak::Operand& a);
void write_binary(Assembler& code, const expr::Node& node, const Xbyak::Xmm& to, const Xbyak::Xmm& a,
                  const Xbyak::Operand& b);
// This is AVX-512's, which sets k1.
void write_mask_comparison(Assembler& code, expr::Op op, par_type type, const Xbyak::Xmm& a,
                           const Xbyak::Operand& b);
// This is AVX2's. Of integers, kLess tests whether a > b.
void write_vector_comparison(Assembler& code, expr::Op op, par_type type, const Xbyak::Xmm& to,
                             const Xbyak::Xmm& a, const Xbyak::Operand& b);

}  // namespace libpar::host::jit
