/* GF(2^m) in a polynomial basis. */
#include "library.h"

static big sum, temporary;

const char *bench_init(bench_setup *setup) {
    start_miracl(setup);
    sum = mirvar(0);
    temporary = mirvar(0);
    return set_polynomial();
}

void bench_decode(void *r, const uint8_t *bytes) {
    read_number(number(r), bytes, field->bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    encode_number(bytes, number(a));
}

void bench_add(void *r, const void *a, const void *b) {
    add2(number(a), number(b), number(r));
}

void bench_sub(void *r, const void *a, const void *b) {
    add2(number(a), number(b), number(r));
}

void bench_mul(void *r, const void *a, const void *b) {
    modmult2(number(a), number(b), number(r));
}

void bench_sqr(void *r, const void *a) {
    modsquare2(number(a), number(r));
}

void bench_inv(void *r, const void *a) {
    REQUIRE(inverse2(number(a), number(r)));
}

void bench_div(void *r, const void *a, const void *b) {
    bench_inv(&temporary, b);
    modmult2(number(a), temporary, number(r));
}

void bench_sqrt(void *r, const void *a) {
    sqroot2(number(a), number(r));
}

void bench_imul(void *wide, const void *a, const void *b) {
    multiply2(number(a), number(b), number(wide));
}

void bench_reduce(void *r, const void *wide) {
    reduce2(number(wide), number(r));
}

void bench_dot(void *r, const void *a, const void *b, size_t n) {
    const big *x = a;
    const big *y = b;
    multiply2(x[0], y[0], sum);
    for (size_t i = 1; i < n; i++) {
        multiply2(x[i], y[i], temporary);
        add2(sum, temporary, sum);
    }
    reduce2(sum, number(r));
}
