#include "host/jit/x86_vector_writer.h"

#include <bit>

#include "host/jit/x86_vector_tables.h"
#include "request/builtins.h"

namespace libpar::host::jit {

using expr::Node;
using expr::Op;

VectorId VectorWriter::add_vector(Vector vector) {
    vectors_.push_back(vector);
    return static_cast<VectorId>(vectors_.size() - 1);
}

Vector VectorWriter::stream_part(uint32_t pointer, par_type type, size_t part) {
    if (std::ranges::count(pointer_slots_, pointer) == 0) pointer_slots_.push_back(pointer);
    return {Kind::kStream, pointer, static_cast<uint8_t>(size_of(type)), static_cast<uint8_t>(part)};
}

VectorId VectorWriter::compute(Form form, std::vector<VectorId> operands, Write write) {
    const VectorId result = add_vector({});
    instructions_.push_back({form, result, std::move(operands), std::move(write)});
    return result;
}

void VectorWriter::perform(Form form, std::vector<VectorId> operands, Write write) {
    instructions_.push_back({form, {}, std::move(operands), std::move(write)});
}

void VectorWriter::store(NodeId value, uint32_t pointer, std::optional<NodeId> mask, bool streams) {
    if (mask && node(*mask).op == Op::kLiteral && node(*mask).value != 0) mask.reset();
    const par_type type = node(value).type;
    for (size_t part = 0; part < (is_wide(value) ? 2 : 1); ++part) {
        std::vector operands{parts_[value][part]};
        if (mask) tree_.has_avx512 ? set_k1(*mask, part) : operands.push_back(parts_[*mask][part]);
        perform(Form::kInRegisters, std::move(operands),
                [=, this, elements = stream_part(pointer, type, part)](const Site& at) {
                    const Xbyak::Address place = address_of(elements, at.strip);
                    if (size_of(type) < sizeof(uint32_t)) return store_narrow(place, at.in[0], type);
                    if (!mask) return streams ? vmovntps(place, at.in[0]) : vmovups(place, at.in[0]);
                    if (!tree_.has_avx512) return vmaskmovps(place, at.in[1], at.in[0]);
                    is_wide(value) ? vmovupd(place | k1, at.in[0]) : vmovups(place | k1, at.in[0]);
                });
        instructions_.back().joins_next = is_wide(value) && part == 0;
    }
}

// The lanes are in the type's range, so packing them saturates none.
void VectorWriter::store_narrow(const Xbyak::Address& place, const Xmm& lanes, par_type type) {
    const bool is_byte = size_of(type) == 1;
    if (tree_.has_avx512) return is_byte ? vpmovdb(place, lanes) : vpmovdw(place, lanes);
    const Xmm packed = half(scratch(1));
    vextractf128(packed, Xbyak::Ymm(lanes.getIdx()), 1);
    is_signed(type) ? vpackssdw(packed, half(lanes), packed) : vpackusdw(packed, half(lanes), packed);
    if (!is_byte) return vmovups(place, packed);
    is_signed(type) ? vpacksswb(packed, packed, packed) : vpackuswb(packed, packed, packed);
    vmovq(place, packed);
}

// No mask register is allocated. A comparison is repeated for each use, which costs what a move would.
void VectorWriter::set_k1(NodeId mask, size_t part) {
    const auto is_comparison = [&](NodeId id) { return expr::is_comparison(node(id).op) && !is_uniform(id); };
    const Node& own = node(mask);
    if (own.op == Op::kConvert && is_comparison(own.operands[0])) {
        // The first part's bits are the low ones.
        set_k1(own.operands[0], 0);
        if (!is_wide(mask)) {
            perform(Form::kInRegisters, {}, [this](const Site& /*at*/) { kmovb(k2, k1); });
            instructions_.back().joins_next = true;
            set_k1(own.operands[0], 1);
            perform(Form::kInRegisters, {}, [this](const Site& /*at*/) { kunpckbw(k1, k1, k2); });
        } else if (part != 0) {
            perform(Form::kInRegisters, {}, [this](const Site& /*at*/) { kshiftrw(k1, k1, 8); });
        }
    } else if (is_comparison(mask)) {
        perform(Form::kLastFromMemory, {parts_[own.operands[0]][part], parts_[own.operands[1]][part]},
                [this, op = own.op, type = node(own.operands[0]).type](const Site& at) {
                    write_mask_comparison(*this, op, type, at.in[0], *at.last);
                });
    } else {
        perform(Form::kInRegisters, {parts_[mask][part]}, [this, mask](const Site& at) {
            is_wide(mask) ? vpmovq2m(k1, at.in[0]) : vpmovd2m(k1, at.in[0]);
        });
    }
    instructions_.back().joins_next = true;
}

VectorId VectorWriter::constant(const std::array<uint64_t, kSlotBytes / sizeof(uint64_t)>& words) {
    const auto position = static_cast<uint32_t>(std::ranges::find(constants_, words) - constants_.begin());
    if (position == constants_.size()) constants_.push_back(words);
    const auto known = std::ranges::find_if(vectors_, [&](const Vector& vector) {
        return vector.kind == Kind::kConstant && vector.slot == position;
    });
    return known != vectors_.end() ? static_cast<VectorId>(known - vectors_.begin())
                                   : add_vector({Kind::kConstant, position});
}

// Limits the last instruction, which has made that value, to one in so many strips.
VectorId VectorWriter::in_strips(size_t step, VectorId value) {
    instructions_.back().strip_step = static_cast<uint8_t>(step);
    return value;
}

// The second of the pair is so many strips ahead. Where the order matters, neighbouring lanes are combined.
VectorId VectorWriter::fold_pair(const Node& combine, Parts pair, size_t step, size_t ahead) {
    const auto of_pair = [&](size_t first, Write write) {
        const VectorId made =
            compute(Form::kLastFromMemory, {pair[first], pair[1 - first]}, std::move(write));
        instructions_.back().strips_ahead[1 - first] = static_cast<uint8_t>(ahead);
        return in_strips(step, made);
    };
    const auto writer_of = [this](Node own) -> Write {
        return [this, own](const Site& at) { write_binary(*this, own, at.to, at.in[0], *at.last); };
    };
    const auto join = [&](const Node& own, VectorId a, VectorId b) {
        return in_strips(step, compute(Form::kCommutative, {a, b}, writer_of(own)));
    };
    if (!is_float(combine.type)) return of_pair(0, writer_of(combine));
    if (combine.op == Op::kMin) {
        const VectorId one_way = of_pair(0, writer_of(combine));
        return join({Op::kBitOr, 2, combine.type}, one_way, of_pair(1, writer_of(combine)));
    }
    const auto siblings = [&](bool are_right) {
        return of_pair(0, [=, this](const Site& at) {
            combine.type == PAR_F32
                ? vshufps(at.to, at.in[0], *at.last, are_right ? 0b11'01'11'01 : 0b10'00'10'00)
                : vshufpd(at.to, at.in[0], *at.last, are_right ? UINT8_MAX : 0);
        });
    };
    const VectorId lefts = siblings(false);
    const VectorId parents = join(combine, lefts, siblings(true));
    // Those shuffles stay within 16 bytes, which leaves the two vectors' parents alternating by eight.
    if (!tree_.has_avx512) {
        return in_strips(step, compute(Form::kLastFromMemory, {parents}, [this](const Site& at) {
                             vpermpd(Xbyak::Ymm(at.to.getIdx()), *at.last, 0b11'01'10'00);
                         }));
    }
    return in_strips(
        step,
        compute(Form::kLastFromMemory, {constant({0, 2, 4, 6, 1, 3, 5, 7}), parents}, [this](const Site& at) {
            vpermpd(Xbyak::Zmm(at.to.getIdx()), Xbyak::Zmm(at.in[0].getIdx()), *at.last);
        }));
}

// Only the first strip has `nodes`. rdx walks up the stack's levels, and rax has the count's bits from there.
void VectorWriter::push_nodes(uint32_t k, const Node& combine, VectorId nodes, size_t strips) {
    const auto once = [&](std::vector<VectorId> operands, Write write) {
        perform(Form::kInRegisters, std::move(operands), std::move(write));
        in_strips(strips, nodes);
    };
    Label& next_level = new_label();
    Label& found_room = new_label();
    const VectorId carry = in_strips(strips, compute(Form::kCopy, {nodes}));
    once({}, [this, k, &next_level, &found_room](const Site& /*at*/) {
        static_assert(offsetof(FoldStack, levels) == kSlotBytes);
        mov(rdx, ptr[slot(k)]);
        mov(rax, ptr[rdx]);
        inc(qword[rdx]);
        L(next_level);
        add(rdx, kSlotBytes);
        shr(rax, 1);
        jnc(found_room);
    });
    const VectorId earlier = in_strips(
        strips, compute(Form::kInRegisters, {}, [this](const Site& at) { vmovups(at.to, ptr[rdx]); }));
    instructions_.push_back({Form::kCopy, carry, {fold_pair(combine, {earlier, carry}, strips, 0)}});
    in_strips(strips, carry);
    once({}, [this, &next_level, &found_room](const Site& /*at*/) {
        jmp(next_level);
        L(found_room);
    });
    once({carry}, [this](const Site& at) { vmovups(ptr[rdx], at.in[0]); });
}

// As in expr::maximum, the greatest of floats is the least of their negations. The stack keeps those.
bool VectorWriter::fold(uint32_t k, size_t strips) {
    const NodeId value = tree_.results[k];
    Node combine{builtin_operation(mode_.fold_of(k)), 2, node(value).type};
    const bool needs_avx512 =
        is_wide(value) && is_integer(combine.type) &&
        (combine.op == Op::kMultiply || combine.op == Op::kMin || combine.op == Op::kMax);
    if (size_of(combine.type) < sizeof(uint32_t) || (needs_avx512 && !tree_.has_avx512)) return false;
    const bool negates = is_float(combine.type) && combine.op == Op::kMax;
    if (negates) combine.op = Op::kMin;
    const auto leaves = [&](size_t part) {
        if (!negates) return parts_[value][part];
        std::array<uint64_t, kSlotBytes / sizeof(uint64_t)> signs{};
        signs.fill(is_wide(value) ? 0x8000'0000'0000'0000 : 0x8000'0000'8000'0000);
        return compute(Form::kCommutative, {parts_[value][part], constant(signs)},
                       [this](const Site& at) { vxorps(at.to, at.in[0], *at.last); });
    };
    VectorId nodes = leaves(0);
    if (is_wide(value)) nodes = fold_pair(combine, {nodes, leaves(1)}, 1, 0);
    for (size_t step = 2; step <= strips; step *= 2)
        nodes = fold_pair(combine, {nodes, nodes}, step, step / 2);
    // One strip only shows how many registers each needs.
    strips > 1 ? push_nodes(k, combine, nodes, strips) : perform(Form::kInRegisters, {nodes}, {});
    return true;
}

// A fold that stops is done again without folding, so it must have no stores.
bool VectorWriter::deliver(size_t folded_strips) {
    const bool folds = mode_.delivery == Delivery::kFolded;
    for (const NodeId id : tree_.accesses) {
        if (node(id).op != Op::kStore) continue;
        if (folds) return false;
        store(node(id).operands[2], tree_.slots[id], node(id).operands[0], false);
    }
    for (uint32_t k = 0; k < tree_.results.size(); ++k) {
        if (folds && !fold(k, folded_strips)) return false;
        if (!folds && delivers(k)) store(tree_.results[k], k, {}, mode_.delivery == Delivery::kStreamed);
    }
    return true;
}

}  // namespace libpar::host::jit
