/* The multiply/divide unit of the 4Km, with five more instructions after Großschädl and Savaş.
 *
 * It works beside the integer pipeline, which waits only when it needs the unit again too soon.
 * docs/mips32.md has the timings and the extensions' definitions. */
#include "machine.h"

static bool fits(uint32_t x, bool is_signed, unsigned bits) {
    return bits == 32 || (is_signed ? x + (1u << (bits - 1)) : x) >> bits == 0;
}

/* The array is 32 by 16 bits, so a long rt takes a second pass. */
static unsigned passes(uint32_t rt, bool is_signed) {
    return fits(rt, is_signed, 16) ? 1 : 2;
}

/* A bit a cycle, skipping the dividend's leading bytes if they are empty. */
static unsigned division_cycles(uint32_t rs, bool is_signed) {
    unsigned bits = 8;
    while (!fits(rs, is_signed, bits))
        bits += 8;
    return bits + 1 + is_signed;
}

static unsigned busy_cycles(multiplier_op op, uint32_t rs, uint32_t rt) {
    switch (op) {
    case MULT:
    case MADD:
    case MSUB:
    case MUL:
        return passes(rt, true);
    case MULTU:
    case MADDU:
    case MSUBU:
    case M2ADDU:
    case MULGF2:
    case MADDGF2:
        return passes(rt, false);
    case DIV:
    case DIVU:
        return division_cycles(rs, op == DIV);
    default:
        return 1;
    }
}

static uint64_t carryless_product(uint32_t a, uint32_t b) {
    uint64_t once = a, multiples[4] = {0, once, once << 1, once ^ once << 1}, product = 0;
    for (int i = 0; i < 32; i += 2)
        product ^= multiples[b >> i & 3] << i;
    return product;
}

static void accumulate(accumulator *acc, uint64_t term) {
    acc->low += term;
    acc->guard += acc->low < term;
}

static accumulator holding(uint64_t hi_lo) {
    return (accumulator){hi_lo, 0};
}

/* The architecture leaves a division by zero open; this one changes nothing. */
static accumulator divided(accumulator acc, int64_t a, int64_t b) {
    return b ? holding((uint64_t)(a % b) << 32 | (uint32_t)(a / b)) : acc;
}

static void operate(accumulator *acc, multiplier_op op, uint32_t rs, uint32_t rt) {
    uint64_t product = (uint64_t)rs * rt;
    uint64_t signed_product = (uint64_t)((int64_t)(int32_t)rs * (int32_t)rt);
    /* clang-format off */
    switch (op) {
    case MULT:    *acc = holding(signed_product); break;
    case MULTU:   *acc = holding(product); break;
    case MADD:    *acc = holding(acc->low + signed_product); break;
    case MSUB:    *acc = holding(acc->low - signed_product); break;
    case MSUBU:   *acc = holding(acc->low - product); break;
    case DIV:     *acc = divided(*acc, (int32_t)rs, (int32_t)rt); break;
    case DIVU:    *acc = divided(*acc, rs, rt); break;
    case MTHI:    *acc = holding((uint64_t)rs << 32 | (uint32_t)acc->low); break;
    case MTLO:    acc->low = acc->low >> 32 << 32 | rs; break;
    case MADDU:   accumulate(acc, product); break;
    case M2ADDU:  accumulate(acc, product), accumulate(acc, product); break;
    case ADDAU:   accumulate(acc, (uint64_t)rs + rt); break;
    case SHA:     *acc = holding((uint64_t)acc->guard << 32 | acc->low >> 32); break;
    case MULGF2:  *acc = holding(carryless_product(rs, rt)); break;
    case MADDGF2: acc->low ^= carryless_product(rs, rt); break;
    default:      break;
    }
    /* clang-format on */
}

uint32_t multiplier_run(machine *m, multiplier_op op, uint32_t rs, uint32_t rt) {
    unsigned busy = busy_cycles(op, rs, rt);
    if (m->cycles < m->multiplier_free)
        m->cycles = m->multiplier_free;
    m->multiplier_free = m->cycles + busy;
    if (op == MUL) { /* it holds up the pipeline, to keep its turn at the register file */
        m->cycles += busy;
        return rs * rt;
    }
    operate(&m->acc, op, rs, rt);
    return (uint32_t)(op == MFHI ? m->acc.low >> 32 : m->acc.low);
}
