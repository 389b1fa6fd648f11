/* Numbers the carries of an implementation, so that one build can lose any one of them.
 *
 * The including file first defines CHAINS(X), with X(name, rounds, words) for each carry chain, and
 * PER_WORD, the number of carries that leave a word. The note of the worker lists the chains. The
 * environment variable LOST gives the number of the carry to lose. With -DCENSUS, each carry that
 * is not zero sets its byte in the file that the variable FIRED names. */
#ifndef MUTATION_CARRIES_H
#define MUTATION_CARRIES_H

#include <fcntl.h>
#include <fieldbench.h>
#include <stdlib.h>
#include <sys/mman.h>

typedef uint64_t word;
typedef unsigned __int128 wide;

#define NUMBERED(name, rounds, words)                                                              \
    name, name##_LAST = (name) + PER_WORD * (rounds) * (words) - 1,
#define LISTED(name, rounds, words) " " #name "," #rounds "," #words
enum { CHAINS(NUMBERED) CARRIES };

static int lost = -1;
static uint8_t *fired;

/* Returns the carry, or zero if it is the one to lose. */
static inline word kept(int number, word carry) {
#ifdef CENSUS
    fired[number] |= carry != 0;
#endif
    return number == lost ? 0 : carry;
}

static void choose_carry(void) {
    const char *number = getenv("LOST"), *path = getenv("FIRED");
    static uint8_t unread[CARRIES];
    lost = number ? (int)strtol(number, NULL, 10) : -1;
    fired = path ? mmap(NULL, CARRIES, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0)
                 : unread;
    if (fired == MAP_FAILED)
        bench_fail("cannot map the file that FIRED names");
    bench_label("note", CHAINS(LISTED));
}

/* Returns bit i of a big-endian number of `size` bytes. */
static inline int bit_of(const uint8_t *bytes, size_t size, size_t i) {
    return bytes[size - 1 - i / 8] >> i % 8 & 1;
}

#endif
