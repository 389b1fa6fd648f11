"""Primality, small factors and seeded random primes."""

import hashlib
from functools import cache, lru_cache
from itertools import count, takewhile
from math import isqrt


@cache
def _small_primes() -> list[int]:
    sieve = bytearray([1]) * 10_000
    for n in range(2, 100):
        sieve[n * n :: n] = bytes(len(sieve[n * n :: n]))
    return [n for n in range(2, len(sieve)) if sieve[n]]


def small_factor(n: int) -> int | None:
    """Returns the least proper factor of n, if it is below 10,000."""
    candidates = takewhile(lambda q: q * q <= n, _small_primes())
    return next((q for q in candidates if n % q == 0), None)


def prime_factors(n: int) -> list[int]:
    """Returns the distinct prime factors of a number below 10,000."""
    return [q for q in _small_primes() if n % q == 0]


def jacobi(a: int, n: int) -> int:
    """Returns the Jacobi symbol (a/n), for an odd n."""
    a, n_low, flips = a % n, n & 7, 0  # Bit 1 of `flips` is the sign.
    while a:
        if not a & 1:
            twos = (a & -a).bit_length() - 1
            a >>= twos
            if twos & 1:
                flips ^= n_low ^ n_low >> 1  # (2/n) is -1 when n is 3 or 5 modulo 8.
        a_low = a & 7
        flips ^= a_low & n_low  # Reciprocity changes the sign when both are 3 modulo 4.
        a, n, n_low = n % a, a, a_low
    return 1 - (flips & 2) if n == 1 else 0


@lru_cache(maxsize=1 << 12)  # The cases of several operations solve for the same landmarks.
def lucas(trace: int, k: int, n: int) -> tuple[int, int]:
    """Returns V(k) and V(k+1) modulo n: V(0) = 2, V(1) = trace, V(i+1) = trace V(i) - V(i-1)."""
    low, high = 2, trace
    for bit in bin(k)[2:]:
        middle = (low * high - trace) % n
        low, high = (middle, (high * high - 2) % n) if bit == "1" else ((low * low - 2) % n, middle)
    return low, high


def odd_part(n: int) -> tuple[int, int]:
    """Returns the odd m and the e for which n = m 2^e."""
    twos = (n & -n).bit_length() - 1
    return n >> twos, twos


def _passes_miller_rabin(n: int) -> bool:
    odd, twos = odd_part(n - 1)
    x = pow(2, odd, n)
    if x == 1:
        return True
    for _ in range(twos):
        if x == n - 1:
            return True
        x = x * x % n
    return False


def _passes_lucas(n: int) -> bool:
    """Returns whether n, which is no square, passes the extra strong Lucas test."""
    trace = next(t for t in count(3) if jacobi(t * t - 4, n) == -1)
    odd, twos = odd_part(n + 1)
    v, following = lucas(trace, odd, n)
    if v in (2, n - 2) and (2 * following - trace * v) % n == 0:
        return True
    for _ in range(twos - 1):
        if v == 0:
            return True
        v = (v * v - 2) % n
    return False


@cache
def is_prime(n: int) -> bool:
    """Returns whether n passes the Baillie-PSW test, which no known composite passes."""
    if n < 2 or small_factor(n):
        return False
    return n < 10_000**2 or (_passes_miller_rabin(n) and isqrt(n) ** 2 != n and _passes_lucas(n))


def odd_prime_below(n: int) -> int | None:
    return next((m for m in range(n - 1 - n % 2, 2, -2) if is_prime(m)), None)


def random_prime(bits: int) -> int:
    """Returns a prime of exactly this many bits, the same on every machine and in every release."""
    for attempt in count():
        stream = hashlib.shake_256(f"fieldbench random-{bits} {attempt}".encode())
        drawn = int.from_bytes(stream.digest(-(-bits // 8))) % (1 << bits)
        candidate = drawn | 1 << (bits - 1) | 1
        if is_prime(candidate):
            return candidate
    raise AssertionError("unreachable")
