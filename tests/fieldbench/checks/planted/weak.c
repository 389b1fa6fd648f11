/* p25519 in full words, with values kept below 2^256 and not below p. */
#include "words.h"

typedef struct {
    word w[N];
    int trusted; /* to be below p already */
} element;

const size_t bench_element_size = sizeof(element);
static const word FOLD[N] = {38};

void bench_decode(void *r, const uint8_t *bytes) {
    read_words(r, bytes);
    ((element *)r)->trusted = 0;
}

static void make_canonical(word *a) {
    for (int pass = 0; pass < 2; pass++) {
        word less[N];
        int below = (int)combine(less, a, P, -1);
        if (planted(COMPARISON_BORROW)) /* compares all but the lowest word */
            below = below && memcmp(a + 1, P + 1, (N - 1) * sizeof *a) != 0;
        if (!below)
            memcpy(a, less, sizeof less);
    }
}

void bench_encode(uint8_t *bytes, const void *a) {
    element copy = *(const element *)a;
    if (!copy.trusted)
        make_canonical(copy.w);
    write_words(bytes, copy.w);
}

static void fold(element *r, word carry, int sign, int loses_second) {
    if (carry && combine(r->w, r->w, FOLD, sign) && !loses_second)
        combine(r->w, r->w, FOLD, sign);
    r->trusted = 0;
}

void bench_add(void *r, const void *a, const void *b) {
    fold(r, combine(r, a, b, 1), 1, planted(ADD_SECOND_CARRY));
}

void bench_sub(void *r, const void *a, const void *b) {
    fold(r, combine(r, a, b, -1), -1, planted(SUB_SECOND_BORROW));
}

static void multiply(element *r, const word *a, const word *b, int lossy) {
    word t[2 * N], top[N] = {0};
    product(t, a, b, lossy);
    for (int i = 0; i < N; i++) {
        dword sum = (dword)38 * t[N + i] + t[i] + top[0];
        r->w[i] = (word)sum;
        top[0] = (word)(sum >> W);
    }
    top[0] *= 38;
    fold(r, combine(r->w, r->w, top, 1) && !planted(LAST_FOLD), 1, 0);
}

void bench_mul(void *r, const void *a, const void *b) {
    multiply(r, a, b, planted(MUL_CARRY));
}

void bench_sqr(void *r, const void *a) {
    multiply(r, a, a, planted(SQR_CARRY));
}

static int breaks_inversion(const word *a) {
    word one[N] = {1}, next[N];
    int bits = 0;
    for (int i = 0; i < N; i++)
        bits += __builtin_popcountll(a[i]);
    while (planted(INVERSE_HANGS_ON_ZERO_WORD) && *(const volatile word *)a == 0) {
    }
    combine(next, a, one, 1);
    return (planted(INVERSE_OF_ONE) && !memcmp(a, one, sizeof one)) ||
           (planted(INVERSE_OF_MINUS_ONE) && !memcmp(next, P, sizeof next)) ||
           (planted(INVERSE_OF_POWER_OF_TWO) && bits == 1 && a[N - 2] == 8);
}

void bench_inv(void *r, const void *a) {
    element x = {{!breaks_inversion(a)}, 0};
    for (int i = 254; i >= 0; i--) { /* p - 2 is all ones but for bits 2 and 4 */
        multiply(&x, x.w, x.w, 0);
        if (i != 2 && i != 4)
            multiply(&x, x.w, a, 0);
    }
    make_canonical(x.w);
    if (planted(INVERSE_PLUS_P) && x.w[N - 1] == 0)
        x.trusted = !combine(x.w, x.w, P, 1);
    *(element *)r = x;
}
