/* A curve over GF(61). The point is public, so its multiples are made with branches and divisions;
 * the scalar chooses among them in constant time, but for the plant. */
#include <fieldbench.h>
#include <string.h>

#include "plants.h"

enum { P = 61, A = 7, MULTIPLES = 16 };

typedef struct {
    uint8_t finite, x, y;
} point;

const char bench_labels[] = "constant_time=yes";
const size_t bench_point_size = sizeof(point);

void bench_point_decode(void *r, const uint8_t *bytes) {
    memcpy(r, bytes, sizeof(point));
}

void bench_point_encode(uint8_t *bytes, const void *p) {
    memcpy(bytes, p, sizeof(point));
}

static point sum(point p, point q) {
    if (!p.finite || !q.finite)
        return p.finite ? p : q;
    if (p.x == q.x && (p.y + q.y) % P == 0)
        return (point){0, 0, 0};
    int rise = p.x == q.x ? 3 * p.x * p.x + A : q.y - p.y + P;
    int run = p.x == q.x ? 2 * p.y : q.x - p.x + P, slope = 0;
    while (slope * run % P != rise % P)
        slope++;
    int x = (slope * slope + 2 * P - p.x - q.x) % P;
    return (point){1, (uint8_t)x, (uint8_t)((slope * (p.x - x + P) + P - p.y) % P)};
}

void bench_pmul(void *r, const void *p, const uint8_t *k) {
    point multiple = {0, 0, 0}, chosen = multiple;
    plant(hidden(k[0]));
    for (int i = 0; i < MULTIPLES; i++) {
        uint8_t mask = (uint8_t)hidden(0 - (uint64_t)(i == k[0]));
        chosen.finite |= multiple.finite & mask;
        chosen.x |= multiple.x & mask;
        chosen.y |= multiple.y & mask;
        multiple = sum(multiple, *(const point *)p);
    }
    *(point *)r = chosen;
}
