/* nres_*: Montgomery form, or plain residues in a build with MR_SPECIAL. */
#include "library.h"

static big sum, temporary;

const char *bench_init(bench_setup *setup) {
    start_miracl(setup);
    sum = mirvar(0);
    temporary = mirvar(0);
#if defined(MR_SPECIAL) || (defined(MR_COMBA) && defined(MR_NO_LAZY_REDUCTION))
    bench_label("unsupported.dot", "this build of MIRACL has no lazy reduction");
#endif
    return set_prime();
}

void bench_decode(void *r, const uint8_t *bytes) {
    read_number(temporary, bytes, field->bytes);
    nres(temporary, number(r));
}

void bench_encode(uint8_t *bytes, const void *a) {
    redc(number(a), temporary);
    encode_number(bytes, temporary);
}

void bench_add(void *r, const void *a, const void *b) {
    nres_modadd(number(a), number(b), number(r));
}

void bench_sub(void *r, const void *a, const void *b) {
    nres_modsub(number(a), number(b), number(r));
}

void bench_mul(void *r, const void *a, const void *b) {
    nres_modmult(number(a), number(b), number(r));
}

/* nres_modmult squares when its operands are the same object. */
void bench_sqr(void *r, const void *a) {
    nres_modmult(number(a), number(a), number(r));
}

void bench_inv(void *r, const void *a) {
    redc(number(a), temporary);
    REQUIRE(invmodp(temporary, instance->modulus, temporary) == 1);
    nres(temporary, number(r));
}

void bench_div(void *r, const void *a, const void *b) {
    bench_inv(&sum, b);
    nres_modmult(number(a), sum, number(r));
}

void bench_sqrt(void *r, const void *a) {
    REQUIRE(nres_sqroot(number(a), number(r)));
}

#ifdef MR_COMBA

void bench_imul(void *wide, const void *a, const void *b) {
    comba_mult(number(a), number(b), number(wide));
}

void bench_reduce(void *r, const void *wide) {
    comba_redc(number(wide), number(r));
}

#ifndef MR_NO_LAZY_REDUCTION
/* comba_double_modadd works modulo pR. nres_dotprod would not use the Comba code. */
void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const big *x = a;
    const big *y = b;
    comba_mult(x[0], y[0], sum);
    for (size_t i = 1; i < n; i++) {
        comba_mult(x[i], y[i], temporary);
        comba_double_modadd(sum, temporary, sum);
    }
    comba_redc(sum, number(r));
}
#endif

#else

void bench_imul(void *wide, const void *a, const void *b) {
    multiply(number(a), number(b), number(wide));
}

void bench_reduce(void *r, const void *wide) {
    redc(number(wide), number(r));
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    nres_dotprod((int)n, (big *)a, (big *)b, number(r));
}

#endif
