// Instruction selection.
#include "host/jit/x86_vectors.h"

#include <memory>
#include <set>

#include "host/jit/vector_rewriter.h"
#include "host/jit/x86_vector_tables.h"
#include "host/jit/x86_vector_writer.h"

namespace libpar::host::jit {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Op;

class InstructionSelector final : VectorWriter {
public:
    InstructionSelector(const VectorTree& tree, const VectorMode& mode)
        : VectorWriter(tree, mode), users_(tree.nodes.size()) {}

    // A fold must know its strips beforehand. It returns false if an operation has no instruction.
    bool select_all(size_t folded_strips) {
        count_users();
        for (NodeId id = 0; id < tree_.nodes.size(); ++id) {
            const Node& own = node(id);
            if (users_[id].count == 0 && !expr::is_pinned(own.op)) continue;
            if (own.op == Op::kDivide && is_integer(own.type) && !is_uniform(id)) return false;
            parts_[id] = is_uniform(id) ? twice(add_vector({Kind::kUniform, tree_.slots[id]})) : select(id);
        }
        if (!deliver(folded_strips)) return false;
        drop_dead_instructions();
        return true;
    }

    using VectorLoop::strip_count, VectorLoop::write_function;

private:
    struct Users {
        size_t count = 0;
        bool are_arithmetic = true;
    };

    bool skips_rare(const Node& own) const {
        return own.op == Op::kSelect && own.value == expr::kRarely && !mode_.has_rare_paths;
    }
    static Parts twice(VectorId id) { return {id, id}; }

    void count_users() {
        for (size_t k = 0; k < tree_.results.size(); ++k) {
            if (delivers(k)) users_[tree_.results[k]] = {users_[tree_.results[k]].count + 1, false};
        }
        for (auto id = static_cast<NodeId>(tree_.nodes.size()); id-- > 0;) {
            const Node& own = node(id);
            if (users_[id].count == 0 && !expr::is_pinned(own.op)) continue;
            for (size_t k = 0; k < own.operand_count; ++k) {
                if (k == 1 && skips_rare(own)) continue;
                Users& users = users_[own.operands[k]];
                ++users.count;
                users.are_arithmetic &= own.op >= Op::kNegate && !skips_rare(own);
            }
        }
    }

    template <class Make>
    Parts for_parts(NodeId id, const Make& make) {
        const size_t before = instructions_.size();
        const VectorId first = make(0);
        if (!is_wide(id)) return twice(first);
        if (instructions_.size() != before) instructions_.back().joins_next = true;
        return {first, make(1)};
    }

    Parts lanewise(NodeId id, Form form, std::span<const NodeId> operands, const Write& write) {
        return for_parts(id, [&](size_t part) {
            std::vector<VectorId> own;
            for (const NodeId operand : operands) own.push_back(parts_[operand][part]);
            return compute(form, std::move(own), write);
        });
    }

    Parts select(NodeId id) {
        const Node& own = node(id);
        const auto [a, b, c, d] = own.operands;
        if (expr::is_comparison(own.op)) return for_parts(id, [&](size_t part) { return compare(id, part); });
        switch (own.op) {
            case Op::kParameter: return load(id);
            case Op::kIndexedRead: return gather(id);
            case Op::kIndex:
                return twice(compute(Form::kInRegisters, {}, [this, id](const Site& at) {
                    const Xbyak::Address counter = ptr[slot(tree_.slots[id])];
                    is_wide(id) ? vpbroadcastq(at.to, counter) : vpbroadcastd(at.to, counter);
                }));
            case Op::kCoordinate: return twice(add_vector({Kind::kTable, tree_.slots[id]}));
            case Op::kCheck: exit_if(a); return {};
            case Op::kStore:
            case Op::kNext: return {};
            case Op::kCarried: return lanewise(id, Form::kCopy, {&a, 1}, {});
            case Op::kLoop: perform(Form::kLoop, {parts_[a][0]}, {}); return {};
            case Op::kRepeat: repeat(a); return {};
            case Op::kResult:
            case Op::kReinterpret: return parts_[a];
            case Op::kConvert: return convert(a, own.type);
            case Op::kSelect:
                if (!skips_rare(own)) return for_parts(id, [&](size_t part) { return blend(own, part); });
                exit_if(a);
                return parts_[c];
            case Op::kFma: return multiply_add(id);
            case Op::kSqrt:
            case Op::kFloor:
            case Op::kCeil:
            case Op::kTrunc:
                return lanewise(id, Form::kLastFromMemory, {&a, 1}, [this, &own](const Site& at) {
                    write_unary(*this, own, tree_.has_avx512, at.to, *at.last);
                });
            default: return binary(id);
        }
    }

    // One arithmetic instruction takes the elements straight from memory. But a store may have overwritten
    // them by the time of another store, or of the comparison that is repeated for that one's mask.
    Parts load(NodeId id) {
        const par_type type = node(id).type;
        const auto overwrites = [&](NodeId other) {
            return node(other).op == Op::kStore && node(other).value == node(id).value;
        };
        const bool stays_in_memory = users_[id].count == 1 && users_[id].are_arithmetic &&
                                     std::ranges::none_of(tree_.accesses, overwrites);
        return for_parts(id, [&](size_t part) {
            const VectorId elements = add_vector(stream_part(tree_.slots[id], type, part));
            if (size_of(type) < sizeof(uint32_t))
                return compute(Form::kLastFromMemory, {elements},
                               unary(conversion_instruction(type, PAR_I32)));
            return stays_in_memory ? elements : compute(Form::kCopy, {elements});
        });
    }

    Parts gather(NodeId id) {
        const auto [index, mask, c, d] = node(id).operands;
        scratch_count_ = 3;
        return for_parts(id, [&, index = index, mask = mask](size_t part) {
            std::vector operands{parts_[index][part]};
            tree_.has_avx512 ? set_k1(mask, part) : operands.push_back(parts_[mask][part]);
            return compute(Form::kInRegisters, std::move(operands), [this, id](const Site& at) {
                const Xmm loaded = scratch(2);
                const Xbyak::Address place = ptr[rax + at.in[0] * (is_wide(id) ? 8 : 4)];
                mov(rax, ptr[slot(tree_.slots[id])]);
                vxorps(loaded, loaded, loaded);
                if (tree_.has_avx512) {
                    is_wide(id) ? vpgatherqq(loaded | k1, place) : vpgatherdd(loaded | k1, place);
                } else {
                    vmovaps(scratch(1), at.in[1]);
                    is_wide(id) ? vpgatherqq(loaded, place, scratch(1))
                                : vpgatherdd(loaded, place, scratch(1));
                }
                vmovaps(at.to, loaded);
            });
        });
    }

    VectorId compare(NodeId id, size_t part) {
        if (tree_.has_avx512) {
            set_k1(id, part);
            return compute(Form::kInRegisters, {}, [this, id](const Site& at) {
                is_wide(id) ? vpmovm2q(at.to, k1) : vpmovm2d(at.to, k1);
            });
        }
        const Node& own = node(id);
        const par_type type = node(own.operands[0]).type;
        std::vector operands{parts_[own.operands[0]][part], parts_[own.operands[1]][part]};
        if (is_integer(type)) std::swap(operands[0], operands[1]);
        return compute(Form::kLastFromMemory, std::move(operands), [this, &own, type](const Site& at) {
            write_vector_comparison(*this, own.op, type, at.to, at.in[0], *at.last);
        });
    }

    VectorId blend(const Node& own, size_t part) {
        const auto [mask, a, b, unused] = own.operands;
        if (!tree_.has_avx512) {
            return compute(Form::kLastFromMemory, {parts_[mask][part], parts_[b][part], parts_[a][part]},
                           [this](const Site& at) { vblendvps(at.to, at.in[1], *at.last, at.in[0]); });
        }
        set_k1(mask, part);
        return compute(Form::kLastFromMemory, {parts_[b][part], parts_[a][part]},
                       [this, &own](const Site& at) {
                           size_of(own.type) == sizeof(uint64_t) ? vblendmpd(at.to | k1, at.in[0], *at.last)
                                                                 : vblendmps(at.to | k1, at.in[0], *at.last);
                       });
    }

    void exit_if(NodeId mask) {
        while (node(mask).op == Op::kConvert && !is_uniform(mask)) mask = node(mask).operands[0];
        if (!exits_.insert(mask).second) return;
        for (size_t part = 0; part < (is_wide(mask) ? 2 : 1); ++part) {
            std::vector<VectorId> operands;
            tree_.has_avx512 ? set_k1(mask, part) : operands.push_back(parts_[mask][part]);
            perform(Form::kInRegisters, std::move(operands), [this](const Site& at) {
                tree_.has_avx512 ? kortestw(k1, k1) : vtestps(at.in[0], at.in[0]);
                jnz(exit_);
            });
        }
    }

    // Each next value is a new one, so no copy overwrites what another reads. The last variable is the mask.
    void repeat(NodeId last) {
        for (NodeId link = last; node(link).op == Op::kNext; link = node(link).operands[2]) {
            const auto [variable, next, c, d] = node(link).operands;
            for (size_t part = 0; variable != next && part < (is_wide(link) ? 2 : 1); ++part)
                instructions_.push_back({Form::kCopy, parts_[variable][part], {parts_[next][part]}});
        }
        perform(Form::kRepeat, {parts_[node(last).operands[0]][0]}, {});
        exits_.clear();
    }

    Write unary(UnaryInstruction instruction) {
        return [this, instruction](const Site& at) { (this->*instruction)(at.to, *at.last); };
    }

    Parts convert(NodeId value, par_type to) {
        const par_type given = node(value).type;
        const par_type from = size_of(given) < sizeof(uint32_t) ? par_type{PAR_I32} : given;
        const Parts in = parts_[value];
        if (size_of(from) == size_of(to) && is_integer(from) && is_integer(to)) return in;
        if (size_of(from) > size_of(to)) return twice(narrow(in, from, to));
        const UnaryInstruction instruction = conversion_instruction(from, to);
        if (size_of(from) == size_of(to))
            return lanewise(value, Form::kLastFromMemory, {&value, 1}, unary(instruction));
        const VectorId upper = compute(Form::kInRegisters, {in[0]}, [this](const Site& at) {
            tree_.has_avx512 ? vextractf64x4(half(at.to), Xbyak::Zmm(at.in[0].getIdx()), 1)
                             : vextractf128(half(at.to), Xbyak::Ymm(at.in[0].getIdx()), 1);
        });
        const Write widen = [this, instruction](const Site& at) {
            (this->*instruction)(at.to, half(at.in[0]));
        };
        return {compute(Form::kInRegisters, {in[0]}, widen), compute(Form::kInRegisters, {upper}, widen)};
    }

    VectorId narrow(Parts in, par_type from, par_type to) {
        if (is_integer(from) && is_integer(to) && !tree_.has_avx512) {
            return compute(Form::kLastFromMemory, {in[0], in[1]}, [this](const Site& at) {
                const Xbyak::Ymm lanes(at.to.getIdx());
                vshufps(lanes, at.in[0], *at.last, 0b10'00'10'00);
                vpermpd(lanes, lanes, 0b11'01'10'00);
            });
        }
        const Write halve = [=, this](const Site& at) {
            is_integer(from) && is_integer(to)
                ? vpmovqd(half(at.to), at.in[0])
                : (this->*conversion_instruction(from, to))(half(at.to), at.in[0]);
        };
        const Parts halves{compute(Form::kInRegisters, {in[0]}, halve),
                           compute(Form::kInRegisters, {in[1]}, halve)};
        return compute(Form::kInRegisters, {halves[0], halves[1]}, [this](const Site& at) {
            const int joined = at.to.getIdx();
            const int lower = at.in[0].getIdx();
            tree_.has_avx512 ? vinsertf64x4(Xbyak::Zmm(joined), Xbyak::Zmm(lower), half(at.in[1]), 1)
                             : vinsertf128(Xbyak::Ymm(joined), Xbyak::Ymm(lower), half(at.in[1]), 1);
        });
    }

    Parts multiply_add(NodeId id) {
        return lanewise(id, Form::kDestructive, node(id).used_operands(), [this, id](const Site& at) {
            const auto addend = static_cast<size_t>(std::ranges::find(at.order, 2) - at.order.begin());
            (this->*multiply_add_instruction(node(id).type, addend))(at.to, at.in[1], *at.last);
        });
    }

    static bool is_bitwise(Op op) { return op >= Op::kBitAnd && op <= Op::kBitXor; }

    // AVX-512 does two bitwise operations in one, from their truth table.
    Parts fuse_bitwise(NodeId id, const Node& inner, NodeId other) {
        const std::array operands{inner.operands[0], inner.operands[1], other};
        return lanewise(id, Form::kDestructive, operands, [this, id, &inner](const Site& at) {
            const auto apply = [](Op op, int x, int y) {
                return op == Op::kBitAnd ? x & y : op == Op::kBitOr ? x | y : x ^ y;
            };
            std::array<int, 3> columns{};
            for (size_t position = 0; const int column : {0xf0, 0xcc, 0xaa})
                columns[at.order[position++]] = column;
            const int table = apply(node(id).op, apply(inner.op, columns[0], columns[1]), columns[2]);
            vpternlogd(at.to, at.in[1], *at.last, static_cast<uint8_t>(table));
        });
    }

    Parts binary(NodeId id) {
        const Node& own = node(id);
        for (size_t k = 0; tree_.has_avx512 && is_bitwise(own.op) && k < 2; ++k) {
            const NodeId inner = own.operands[k];
            if (is_bitwise(node(inner).op) && !is_uniform(inner) && users_[inner].count == 1 &&
                !fused_.contains(inner)) {
                fused_.insert(id);
                return fuse_bitwise(id, node(inner), own.operands[1 - k]);
            }
        }
        const Node& count = node(own.operands[1]);
        if ((own.op == Op::kShiftLeft || own.op == Op::kShiftRight) && count.op == Op::kLiteral) {
            return lanewise(
                id, Form::kInRegisters, own.used_operands().first(1), [this, &own, &count](const Site& at) {
                    (this->*shift_instruction(own))(at.to, at.in[0], static_cast<uint8_t>(count.value));
                });
        }
        const bool commutes = own.op == Op::kAdd || own.op == Op::kMultiply || is_bitwise(own.op) ||
                              ((own.op == Op::kMin || own.op == Op::kMax) && is_integer(own.type));
        return lanewise(
            id, commutes ? Form::kCommutative : Form::kLastFromMemory, own.used_operands(),
            [this, &own](const Site& at) { write_binary(*this, own, at.to, at.in[0], *at.last); });
    }

    std::vector<Users> users_;
    std::set<NodeId> exits_;
    std::set<NodeId> fused_;
};

}  // namespace

VectorCode compile_vectors(const VectorTree& tree, const VectorMode& mode) {
    auto selector = std::make_unique<InstructionSelector>(tree, mode);
    if (!selector->select_all(1)) return {};
    if (mode.delivery != Delivery::kFolded) return {selector->write_function(selector->strip_count())};
    const size_t strips = std::max<size_t>(selector->strip_count(), 2);
    selector = std::make_unique<InstructionSelector>(tree, mode);
    selector->select_all(strips);
    return {selector->write_function(strips), strips};
}

}  // namespace libpar::host::jit
