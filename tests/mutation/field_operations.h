/* Offers the including file's field arithmetic to fieldbench. */
#ifndef MUTATION_FIELD_OPERATIONS_H
#define MUTATION_FIELD_OPERATIONS_H

const size_t bench_element_size = sizeof(element);

void bench_decode(void *r, const uint8_t *bytes) {
    *(element *)r = from_bytes(bytes);
}

void bench_encode(uint8_t *bytes, const void *a) {
    to_bytes(bytes, *(const element *)a);
}

void bench_add(void *r, const void *a, const void *b) {
    *(element *)r = add(*(const element *)a, *(const element *)b);
}

void bench_sub(void *r, const void *a, const void *b) {
    *(element *)r = sub(*(const element *)a, *(const element *)b);
}

void bench_mul(void *r, const void *a, const void *b) {
    *(element *)r = mul(*(const element *)a, *(const element *)b);
}

void bench_sqr(void *r, const void *a) {
    *(element *)r = sqr(*(const element *)a);
}

#endif
