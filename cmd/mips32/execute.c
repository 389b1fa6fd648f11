/* The integer pipeline: one instruction a cycle, and one more if it needs a late result.
 *
 * Release 2's few additions are here too, since Debian's C library and GMP use them. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

#define INLINE static inline __attribute__((always_inline))

enum { SPECIAL, REGIMM, COP1 = 0x11, COP1X = 0x13, SPECIAL2 = 0x1c, SPECIAL3 = 0x1f, LOADS = 0x20 };
enum { FIRST_EXTENSION = 0x10, THREAD_POINTER = 29 };

/* ---- Fields and operands ---- */

INLINE unsigned rs_of(uint32_t word) {
    return word >> 21 & 31;
}

INLINE unsigned rt_of(uint32_t word) {
    return word >> 16 & 31;
}

INLINE unsigned rd_of(uint32_t word) {
    return word >> 11 & 31;
}

INLINE unsigned shift_of(uint32_t word) {
    return word >> 6 & 31;
}

INLINE uint32_t offset_of(uint32_t word) {
    return (uint32_t)(int16_t)word;
}

INLINE uint32_t operand(machine *m, unsigned number) {
    if (number == m->late) {
        m->cycles++;
        m->late = NO_REGISTER;
    }
    return m->r[number];
}

INLINE void set_late(machine *m, unsigned number, uint32_t value) {
    m->r[number] = value;
    m->next_late = number ? number : NO_REGISTER;
}

#define RS operand(m, rs_of(word))
#define RT operand(m, rt_of(word))

/* ---- Stopping ---- */

static _Noreturn void unknown(const machine *m, uint32_t word) {
    char cause[40];
    snprintf(cause, sizeof cause, "unknown instruction 0x%08x", word);
    stop(m, SIGILL, cause);
}

static _Noreturn void no_floating_point(const machine *m) {
    fprintf(stderr, "\nfieldbench-unsupported the simulated core has no floating point\n");
    stop(m, SIGILL, "floating-point instruction");
}

INLINE void trap_if(const machine *m, bool condition) {
    if (condition)
        stop(m, SIGTRAP, "trap");
}

INLINE uint32_t exact(const machine *m, int64_t sum) {
    trap_if(m, sum != (int32_t)sum);
    return (uint32_t)sum;
}

/* ---- Helpers ---- */

INLINE uint32_t rotated(uint32_t x, unsigned count) {
    return x >> count | x << (-count & 31);
}

INLINE uint32_t low_ones(unsigned count) {
    return (uint32_t)(((uint64_t)1 << count) - 1);
}

INLINE uint32_t merged(uint32_t kept, uint32_t fresh, uint32_t mask) {
    return (kept & ~mask) | (fresh & mask);
}

INLINE uint32_t leading_zeros(uint32_t x) {
    return x ? (uint32_t)__builtin_clz(x) : 32;
}

/* A `likely` branch that is not taken annuls its delay slot, which still counts, as in QEMU. */
INLINE void branch(machine *m, uint32_t word, bool taken, bool likely) {
    if (taken) {
        m->after = m->next + (offset_of(word) << 2);
    } else if (likely) {
        m->next = m->after;
        m->after += 4;
        m->instructions++;
        m->cycles++;
    }
}

INLINE uint32_t multiply(machine *m, multiplier_op op, uint32_t word) {
    uint32_t rs = RS, rt = RT;
    return multiplier_run(m, op, rs, rt);
}

INLINE uint8_t *place(const machine *m, uint32_t address, uint32_t size) {
    if (address % size)
        stop(m, SIGBUS, "misaligned access by the instruction");
    return m->memory + address;
}

INLINE uint32_t load(const machine *m, uint32_t address, uint32_t size) {
    uint32_t value = 0;
    memcpy(&value, place(m, address, size), size);
    return value;
}

INLINE void store(const machine *m, uint32_t address, uint32_t size, uint32_t value) {
    memcpy(place(m, address, size), &value, size);
}

/* ---- The opcode tables ---- */

/* clang-format off */
INLINE void special(machine *m, uint32_t word) {
    uint32_t s = RS, t = RT, *d = &m->r[rd_of(word)];
    unsigned shift = shift_of(word);
    switch (word & 63) {
    case 0x00: /* sll   */ *d = t << shift; break;
    case 0x02: /* srl   */ *d = rs_of(word) ? rotated(t, shift) : t >> shift; break;
    case 0x03: /* sra   */ *d = (uint32_t)((int32_t)t >> shift); break;
    case 0x04: /* sllv  */ *d = t << (s & 31); break;
    case 0x06: /* srlv  */ *d = shift ? rotated(t, s & 31) : t >> (s & 31); break;
    case 0x07: /* srav  */ *d = (uint32_t)((int32_t)t >> (s & 31)); break;
    case 0x08: /* jr    */ m->after = s; break;
    case 0x09: /* jalr  */ *d = m->pc + 8; m->after = s; break;
    case 0x0a: /* movz  */ *d = t ? *d : s; break;
    case 0x0b: /* movn  */ *d = t ? s : *d; break;
    case 0x0c: /* syscall */ linux_call(m); break;
    case 0x0d: /* break */ trap_if(m, true); break;
    case 0x0f: /* sync  */ break;
    case 0x10: set_late(m, rd_of(word), multiplier_run(m, MFHI, s, t)); break;
    case 0x11: multiplier_run(m, MTHI, s, t); break;
    case 0x12: set_late(m, rd_of(word), multiplier_run(m, MFLO, s, t)); break;
    case 0x13: multiplier_run(m, MTLO, s, t); break;
    case 0x18: multiplier_run(m, MULT, s, t); break;
    case 0x19: multiplier_run(m, MULTU, s, t); break;
    case 0x1a: multiplier_run(m, DIV, s, t); break;
    case 0x1b: multiplier_run(m, DIVU, s, t); break;
    case 0x20: /* add   */ *d = exact(m, (int64_t)(int32_t)s + (int32_t)t); break;
    case 0x21: /* addu  */ *d = s + t; break;
    case 0x22: /* sub   */ *d = exact(m, (int64_t)(int32_t)s - (int32_t)t); break;
    case 0x23: /* subu  */ *d = s - t; break;
    case 0x24: /* and   */ *d = s & t; break;
    case 0x25: /* or    */ *d = s | t; break;
    case 0x26: /* xor   */ *d = s ^ t; break;
    case 0x27: /* nor   */ *d = ~(s | t); break;
    case 0x2a: /* slt   */ *d = (int32_t)s < (int32_t)t; break;
    case 0x2b: /* sltu  */ *d = s < t; break;
    case 0x34: /* teq   */ trap_if(m, s == t); break;
    case 0x36: /* tne   */ trap_if(m, s != t); break;
    default: unknown(m, word);
    }
}

/* bltz and bgez, with their likely and linking forms. */
INLINE void regimm(machine *m, uint32_t word) {
    unsigned form = rt_of(word);
    if (form & 0x0c)
        unknown(m, word);
    bool taken = ((int32_t)RS >= 0) == (form & 1);
    if (form & 0x10)
        m->r[RA] = m->pc + 8;
    branch(m, word, taken, form & 2);
}

INLINE void special2(machine *m, uint32_t word) {
    unsigned extension = (word & 63) - FIRST_EXTENSION;
    switch (word & 63) {
    case 0x00: multiply(m, MADD, word); break;
    case 0x01: multiply(m, MADDU, word); break;
    case 0x02: set_late(m, rd_of(word), multiply(m, MUL, word)); break;
    case 0x04: multiply(m, MSUB, word); break;
    case 0x05: multiply(m, MSUBU, word); break;
    case 0x20: /* clz */ m->r[rd_of(word)] = leading_zeros(RS); break;
    case 0x21: /* clo */ m->r[rd_of(word)] = leading_zeros(~RS); break;
    default:
        if (!m->has_extensions || extension > MADDGF2 - M2ADDU)
            unknown(m, word);
        multiply(m, (multiplier_op)(M2ADDU + extension), word);
    }
}

INLINE void special3(machine *m, uint32_t word) {
    uint32_t *t = &m->r[rt_of(word)], *d = &m->r[rd_of(word)];
    unsigned low = shift_of(word), high = rd_of(word), function = word & 63;
    if (function == 0x00) /* ext */
        *t = RS >> low & low_ones(high + 1);
    else if (function == 0x04) /* ins */
        *t = merged(RT, RS << low, low_ones(high + 1) & ~low_ones(low));
    else if (function == 0x20 && low == 0x02) /* wsbh */
        *d = rotated(__builtin_bswap32(RT), 16);
    else if (function == 0x20 && low == 0x10) /* seb */
        *d = (uint32_t)(int8_t)RT;
    else if (function == 0x20 && low == 0x18) /* seh */
        *d = (uint32_t)(int16_t)RT;
    else if (function == 0x3b && high == THREAD_POINTER) /* rdhwr */
        *t = m->thread_pointer;
    else
        unknown(m, word);
}

/* The unaligned forms move the bytes of one word that lie below the address, or from it on. */
INLINE void memory_access(machine *m, uint32_t word) {
    uint32_t at = RS + offset_of(word), whole = at & ~3u;
    unsigned t = rt_of(word), below = 8 * (at & 3), above = 24 - below;
    switch (word >> 26) {
    case 0x20: /* lb  */ set_late(m, t, (uint32_t)(int8_t)load(m, at, 1)); break;
    case 0x21: /* lh  */ set_late(m, t, (uint32_t)(int16_t)load(m, at, 2)); break;
    case 0x22: /* lwl */ set_late(m, t, merged(m->r[t], load(m, whole, 4) << above, ~0u << above)); break;
    case 0x30: /* ll  */
    case 0x23: /* lw  */ set_late(m, t, load(m, at, 4)); break;
    case 0x24: /* lbu */ set_late(m, t, load(m, at, 1)); break;
    case 0x25: /* lhu */ set_late(m, t, load(m, at, 2)); break;
    case 0x26: /* lwr */ set_late(m, t, merged(m->r[t], load(m, whole, 4) >> below, ~0u >> below)); break;
    case 0x28: /* sb  */ store(m, at, 1, RT); break;
    case 0x29: /* sh  */ store(m, at, 2, RT); break;
    case 0x2a: /* swl */ store(m, whole, 4, merged(load(m, whole, 4), RT >> above, ~0u >> above)); break;
    case 0x2b: /* sw  */ store(m, at, 4, RT); break;
    case 0x2e: /* swr */ store(m, whole, 4, merged(load(m, whole, 4), RT << below, ~0u << below)); break;
    case 0x33: /* pref */ break;
    case 0x35: /* ldc1 */ memcpy(&m->float_registers[t], place(m, at, 8), 8); break;
    case 0x38: /* sc  */ store(m, at, 4, RT); m->r[t] = 1; break;
    case 0x3d: /* sdc1 */ memcpy(place(m, at, 8), &m->float_registers[t], 8); break;
    case 0x31: /* lwc1 */
    case 0x39: /* swc1 */ no_floating_point(m);
    default: unknown(m, word);
    }
}

INLINE void dispatch(machine *m, uint32_t word) {
    uint32_t opcode = word >> 26, *t = &m->r[rt_of(word)];
    bool likely = opcode & 0x10;
    switch (opcode) {
    case SPECIAL: special(m, word); break;
    case REGIMM: regimm(m, word); break;
    case 0x03: /* jal   */ m->r[RA] = m->pc + 8; /* fall through */
    case 0x02: /* j     */ m->after = merged(m->next, word << 2, low_ones(28)); break;
    case 0x04: case 0x14: /* beq  */ branch(m, word, RS == RT, likely); break;
    case 0x05: case 0x15: /* bne  */ branch(m, word, RS != RT, likely); break;
    case 0x06: case 0x16: /* blez */ branch(m, word, (int32_t)RS <= 0, likely); break;
    case 0x07: case 0x17: /* bgtz */ branch(m, word, (int32_t)RS > 0, likely); break;
    case 0x08: /* addi  */ *t = exact(m, (int64_t)(int32_t)RS + (int16_t)word); break;
    case 0x09: /* addiu */ *t = RS + offset_of(word); break;
    case 0x0a: /* slti  */ *t = (int32_t)RS < (int16_t)word; break;
    case 0x0b: /* sltiu */ *t = RS < offset_of(word); break;
    case 0x0c: /* andi  */ *t = RS & (uint16_t)word; break;
    case 0x0d: /* ori   */ *t = RS | (uint16_t)word; break;
    case 0x0e: /* xori  */ *t = RS ^ (uint16_t)word; break;
    case 0x0f: /* lui   */ *t = word << 16; break;
    case COP1:
    case COP1X: no_floating_point(m);
    case SPECIAL2: special2(m, word); break;
    case SPECIAL3: special3(m, word); break;
    default:
        if (opcode < LOADS)
            unknown(m, word);
        memory_access(m, word);
    }
}
/* clang-format on */

void execute(machine *m) {
    for (m->next_late = NO_REGISTER;; m->r[0] = 0) {
        m->pc = m->next;
        m->next = m->after;
        m->after += 4;
        m->late = m->next_late;
        m->next_late = NO_REGISTER;
        m->instructions++;
        m->cycles++;
        dispatch(m, load(m, m->pc, 4));
    }
}
