/* The contract between fieldbench and an implementation.
 *
 * Define the size, decode, encode, and any operations that you offer: fieldbench reads which ones
 * exist from the symbol table. docs/adapters.md has examples and the list of labels.
 *
 * Values live in pools that start on a 64-byte boundary, with a stride of the value's size. An
 * output never aliases an input, and nobody inverts zero, unless a label declares support. */
#ifndef FIELDBENCH_H
#define FIELDBENCH_H

#include <stddef.h>
#include <stdint.h>

/* Code that is compiled once per field (the default) also gets the field as macros:
 *
 *   BENCH_FIELD_NAME         "p256"
 *   BENCH_FIELD_P256         1; the name in capitals, with _ for any other sign
 *   BENCH_FAMILY             BENCH_PRIME, BENCH_BINARY, BENCH_EXTENSION or BENCH_QUADRATIC
 *   BENCH_BITS, BENCH_BYTES  as in bench_field below; likewise BENCH_DEGREE, BENCH_CONSTANT
 *   BENCH_MODULUS_HEX        "ffffffff00000001..."
 *   BENCH_MODULUS_BYTES      {0xff, 0xff, ...}, big-endian
 *   BENCH_MODULUS_WORDS64    {0xffffffffffffffff, ...}, lowest first; BENCH_WORDS64 of them
 *   BENCH_MODULUS_WORDS32    likewise; BENCH_WORDS32 of them
 *   BENCH_NON_RESIDUE_HEX    in an extension of degree 2; likewise BENCH_NON_RESIDUE_BYTES
 *
 * and for a curve BENCH_CURVE_NAME, BENCH_CURVE_P_256, BENCH_FORM, BENCH_POINT_BYTES,
 * BENCH_SCALAR_BITS, BENCH_SCALAR_BYTES, BENCH_GENUS, and
 * BENCH_CURVE_{A,B,GX,GY,ORDER}_{HEX,BYTES}. A hyperelliptic curve has F in place of A, B, GX and
 * GY, and a Kummer surface CONSTANTS and BASE. */
#ifdef BENCH_HAS_SUBJECT
#include <fieldbench_subject.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What is being measured ---- */

#define BENCH_PRIME 1     /* GF(p) */
#define BENCH_BINARY 2    /* GF(2^m); bit i of a number is the coefficient of z^i */
#define BENCH_EXTENSION 3 /* GF(p)[z] / (z^degree - constant), with p below 2^64 */
#define BENCH_QUADRATIC 4 /* GF(p)[z] / (z^2 - non_residue), with p above 2^64 */

#define BENCH_WEIERSTRASS 1   /* y^2 = x^3 + ax + b */
#define BENCH_BINARY_CURVE 2  /* y^2 + xy = x^3 + ax^2 + b */
#define BENCH_MONTGOMERY 3    /* by^2 = x^3 + ax^2 + x */
#define BENCH_HYPERELLIPTIC 4 /* the Jacobian of y^2 = f(x), f monic of degree 2 genus + 1 */
#define BENCH_EDWARDS 5       /* ax^2 + y^2 = 1 + bx^2y^2; b is what is usually called d */
#define BENCH_KUMMER 6        /* a Kummer surface of genus 2; docs/kummer.md has the formulas */

/* A non-negative integer, big-endian. It stays valid for the life of the process. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    const char *hex; /* the same bytes in lower-case hexadecimal */
} bench_number;

typedef struct {
    const char *name;
    int family;
    size_t bits;          /* of p; m for GF(2^m) */
    size_t bytes;         /* of an encoded element */
    bench_number modulus; /* p, or the binary field's polynomial; no leading zero byte */
    size_t degree;        /* over the prime field: 1, m, or the extension's degree */
    uint64_t constant;    /* in the family BENCH_EXTENSION only */
    /* The value of z^2, as long as the modulus, in an extension of degree 2 of either family. */
    bench_number non_residue;
} bench_field;

typedef struct {
    const char *name;
    int form;
    bench_number a, b, gx, gy; /* encoded field elements */
    bench_number order;        /* of the base point (gx, gy) */
    bench_number cofactor;
    size_t point_bytes;
    size_t scalar_bits; /* every scalar is below 2^scalar_bits */
    size_t scalar_bytes;
    size_t genus;
    /* A hyperelliptic curve has no a, b, base point or cofactor: their sizes are 0. Its order is
     * the whole group's, or zero if unknown. f is 2 genus + 2 encoded elements, highest first. */
    bench_number f;
    /* A Kummer surface has no a, b, gx or gy, but these, of four encoded elements each. The
     * constants are its neutral point or, in characteristic 2, the factors of a doubling. */
    bench_number constants, base;
} bench_curve;

/* ---- Set-up, labels and errors: all optional ---- */

typedef struct {
    const bench_field *field;
    const bench_curve *curve; /* NULL when field operations are measured */

    /* These start as the constants of the same names. Code whose modulus is set at run time may
     * leave the constants undefined and set the sizes here. */
    size_t element_size, wide_size, point_size, lanes;
} bench_setup;

/* Provided by fieldbench: sets one label from within bench_init. */
void bench_label(const char *key, const char *value);

/* Provided by fieldbench: gives up, say on a library's error code. The row gets the reason and no
 * figure; it is `unsupported` from within bench_init and `crashed` after that. */
__attribute__((noreturn)) void bench_fail(const char *reason);

/* CUDA source defines the names below without these declarations. Its operations, decode and encode
 * are __device__ functions, its sizes are constants, and bench_init runs on the host. It may also
 * define bench_threads, the number of threads that share a value. docs/gpu.md has the details. */
#ifndef __CUDACC__

/* Called once, first. Returns NULL, or the reason why this field or curve is unsupported. */
const char *bench_init(bench_setup *setup);

/* Labels and declared limits, with the keys of a manifest: "constant_time=yes; canonical=yes". */
extern const char bench_labels[];

/* Called once on each zeroed value before its first use. Values are never moved or destroyed. */
void bench_construct(void *element);
void bench_wide_construct(void *wide);
void bench_point_construct(void *point);

/* ---- Field elements ---- */

extern const size_t bench_element_size; /* any representation you like */

/* SIMD code holds this many values in an element (default 1). Decode and encode then take that
 * many encodings in a row, and every operation works on each lane. */
extern const size_t bench_lanes;

/* Big-endian in ceil(bits / 8) bytes. An extension field's element is `degree` such numbers,
 * highest coefficient first. Decode is given reduced values; encode must return them. */
void bench_decode(void *r, const uint8_t *bytes);
void bench_encode(uint8_t *bytes, const void *a);

void bench_add(void *r, const void *a, const void *b);
void bench_sub(void *r, const void *a, const void *b);
void bench_mul(void *r, const void *a, const void *b);
void bench_div(void *r, const void *a, const void *b);
void bench_sqr(void *r, const void *a);
void bench_inv(void *r, const void *a);
void bench_sqrt(void *r, const void *a); /* a is a square; either root passes */

/* The two halves of bench_mul, offered and judged together. */
extern const size_t bench_wide_size;
void bench_imul(void *wide, const void *a, const void *b);
void bench_reduce(void *r, const void *wide);

/* r = a[0] b[0] + ... + a[n-1] b[n-1] over arrays of elements, for 1 <= n <= BENCH_DOT_MAX. */
#define BENCH_DOT_MAX 64
#define BENCH_DOT_TIMED 4 /* the n that is timed */
void bench_dot(void *r, const void *a, const void *b, size_t n);

/* r[i] = 1/a[i] over arrays of elements, for 1 <= n <= BENCH_BATCH_MAX, which is the n that is
 * timed. Under the label inverts_zero, a zero among them gives zero. */
#define BENCH_BATCH_MAX 64
void bench_inv_batch(void *r, const void *a, size_t n);

/* ---- Points ---- */

extern const size_t bench_point_size;

/* One byte, 1 for a finite point and 0 for infinity, then x and y as encoded elements (zero for
 * infinity). Code labelled x_only ignores y and writes it as zero.
 *
 * An Edwards curve's neutral point (0, 1) comes as a finite point, so decode may ignore the first
 * byte. Encode may write it so too, or as infinity.
 *
 * In genus g > 1, the first byte is the weight w of a reduced divisor (u, v). Then come u - x^w
 * and v, each as g encoded elements, highest coefficient first. Infinity is all zeros here too.
 *
 * On a Kummer surface the first byte is always 1. Then come x, y, z and t, scaled so that the first
 * of them other than zero is 1, which is what affine means there. It has only pdbl and pmul. */
void bench_point_decode(void *r, const uint8_t *bytes);
void bench_point_encode(uint8_t *bytes, const void *p);

/* In any coordinates. The inputs may be results of other calls, equal, opposite or infinity. */
void bench_padd(void *r, const void *p, const void *q);
void bench_pdbl(void *r, const void *p);

/* r = kp, where p comes straight from decode and k is big-endian in scalar_bytes bytes. All work
 * that depends on p belongs inside, and so does making r affine. */
void bench_pmul(void *r, const void *p, const uint8_t *k);

/* r = kG, affine. Tables for the base point G may be built in bench_init. */
void bench_pmul_base(void *r, const uint8_t *k);

/* ---- Counting ---- */

/* Under `--metric operations` code is compiled with BENCH_COUNTING defined. Code labelled
 * counts=yes then adds each field operation that it executes to this array. */
enum { BENCH_COUNT_MUL, BENCH_COUNT_SQR, BENCH_COUNT_INV, BENCH_COUNT_REDUCE, BENCH_COUNT_KINDS };
extern uint64_t bench_counts[BENCH_COUNT_KINDS];

#endif

#ifdef __cplusplus
}
#endif

#endif
