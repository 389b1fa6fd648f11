"""Holds every constant by which the generator estimates time, and says where it came from.

The estimates only choose among programs that are all correct, so a wrong one costs speed alone.
A plain threshold, such as the size from which code is no longer unrolled, is beside its algorithm.
"""

from typing import NamedTuple

# Only AMD has the first, and its cores have the second from Zen 5 on.
ZEN_5_FEATURES = {"sse4a", "avx512_vp2intersect"}


class WordCosts(NamedTuple):
    """Each kind of word operation has a weight, and its results a latency, by default 1."""

    weights: dict[str, float]
    other_weight: float
    latencies: dict[str, tuple[int, ...]]
    per_cycle_of_path: float
    per_shared_factor: float = 0  # which x86-64 must move to rdx


# These were fitted on a Zen 3, to choose the faster forms of mul and sqr for 28 primes.
WITH_FLAGS = WordCosts(
    {"mul": 1.05, "mul_low": 0.16, "add": 0.7, "sub": 0.56, "funnel": 2.07, "select": 0.21},
    other_weight=0.52,
    latencies={"mul": (3, 4), "mul_low": (3,), "funnel": (2,)},
    per_cycle_of_path=0.1,
    per_shared_factor=0.35,
)
# This was fitted on a Zen 5, for 13 primes. Fused formulas choose by WITH_FLAGS even there.
WIDE_CORE = WITH_FLAGS._replace(per_cycle_of_path=1.3)
# A product of one word is too short to fill the core, so its chain counts as it does on a Zen 5.
ONE_WORD = WIDE_CORE
# These are estimates.
IN_C = WordCosts(
    {
        "mul": 1.4, "mul_low": 0.6, "mul_add": 3.5, "accumulate": 1, "add": 2.2, "sub": 2.2,
        "plain add": 0.7, "plain sub": 0.5, "funnel": 1.5, "select": 1.5,
    },
    other_weight=0.35,
    latencies=WITH_FLAGS.latencies
    | {"mul_add": (4, 5), "accumulate": (1, 2), "add": (1, 3), "sub": (1, 3), "select": (3,)},
    per_cycle_of_path=0.45,
)  # fmt: skip
REGISTERS, PER_SPILL = 12, 0.3
# From Zen 3 on, AMD's vector units are apart from the scalar ones and 256 bits wide. There a vector
# operation beside a word program weighs this much, as fitted on a Zen 3 for Fp2 in 3 to 8 words.
ZEN_3_FEATURES, VECTOR_ALONGSIDE = {"sse4a", "vpclmulqdq"}, 0.25
# An interleaved form keeps the multiplier and the adders busy at once, which the model cannot see.
INTERLEAVED = 0.98
# Nor can it see the order of issue, by which a square's lowest word lets a reduction start early.
LOW_FIRST = 0.99
# Nor that folding the top words' product ahead shortens the last row's wait, and spares registers.
TOP_AHEAD = 0.92

# A vector instruction's latency, its unit, and the slots that it takes there. These are Zen 3's and
# Zen 4's, where a carry-less product issues every other cycle at any width. Loads include the wait
# for the store that the previous operation made.
VECTOR_TIMINGS = {
    "load": (9, "memory", 1),
    "store": (0, "memory", 1),
    "clmul": (5, "multiplier", 2),
    "join": (2, "shuffle", 1),
    **dict.fromkeys(("xor", "and"), (1, "logic", 1)),
    **dict.fromkeys(("shift", "interleave", "pack"), (1, "shuffle", 1)),
    **dict.fromkeys(("nibbles", "lane"), (4, "shuffle", 1)),
}
SLOTS_PER_CYCLE = {"memory": 2, "logic": 4, "shuffle": 2, "multiplier": 1}
PEAK_ISSUE, SUSTAINED_ISSUE = 4, 3  # slots a cycle
# In shorter products, four lanes were measured to lose to two, whatever the estimate says.
WORDS_FOR_FOUR_LANES = 8
# A run of squarings stays in registers, and so saves this many cycles of an estimated latency.
THROUGH_MEMORY = 14
# `fast` loses to two products by P_imul when it needs more shifts than this for each word of f.
SHIFTS_WORTH_A_WORD = 24
FIRST_CACHE_BYTES, CACHE_LINE_BYTES, SECOND_CACHE_BYTES_PER_CYCLE = 32 << 10, 64, 24
LINEAR_MAP_CYCLES, PER_MAP_ROW = 25, 3  # to start a map, and instructions beside a row's own
# A map by parities takes about this many cycles for 128 bits of a row.
PER_PARITY_LIMB = 0.3

# The cycles of a lane program, as fitted on a Zen 3 to 27 products in limbs. The next call hides
# the first cycles of its longest chain.
PER_LANE_INSTRUCTION, PER_LANE_CYCLE_OF_PATH, LANE_PATH_HIDDEN = 0.34, 0.55, 40
LANE_LATENCIES = {"load": 0, "mul": 3, "if_below": 2}
# There a scalar product takes this long for each unit of its estimate, and a loop adds to that.
CYCLES_PER_WORD_COST, LOOP_CYCLES = 0.62, 1.4
# A curve takes lanes if their product is estimated to gain this much, which leaves a margin for
# converting. Of 13 curves the least estimate was 1.21, and that one gained 23%.
LANE_GAIN_FOR_CURVES = 1.1
# With a longer product a curve's formulas outgrow the caches: at 1,450 one ran at 0.97.
LONGEST_LANE_PRODUCT_FOR_CURVES = 1200
# A loop of lane programs up to this long stays decoded. On a Zen 3, one of 2,100 ran 8% faster than
# calls of a shared product, and one of 4,900 ran 25% slower.
LANE_LOOP_INSTRUCTIONS = 3000

# For a field operation: the time until the next can start, and until its result is there.
FIELD_STEPS = {"mul": (10, 16), "sqr": (8, 14), "imul": (6, 8), "isqr": (4, 6), "reduce": (4, 8)}
LINEAR_STEP = (2, 3)

# In field products: a square; on an elliptic curve an addition, making a table's entry, making one
# for a tau-adic NAF, and reading one in a constant-time scan.
SQUARE, POINT_ADDITION, TABLE_ENTRY, TAU_TABLE_ENTRY, SCANNED_ENTRY = 0.8, 12, 14, 26, 1 / 16
# An entry of a tau-adic window's table, as fitted on a Zen 3 to five curves in one lane and in two.
TAU_WINDOW_ENTRY = 21.25
# In additions on a Jacobian: a table's entry that also has to be made affine.
PROJECTIVE_TABLE_ENTRY = 1.5


def binary_cycles(words: int, shifts_per_word: int, accumulator: bool) -> tuple[float, float]:
    """Returns rough cycles for a binary field's mul and sqr, on a core that issues several."""
    folding = words * min(shifts_per_word, SHIFTS_WORTH_A_WORD * words) / 2
    mul, sqr = (words**2 + 2 * words, 3 * words) if accumulator else (50 * words**1.6, 10 * words)
    return mul + folding, sqr + folding


class GpuCosts(NamedTuple):
    """The cycles for which one instruction of a warp holds its unit."""

    per_half_product: float
    per_other: float
    share_not_overlapped: float  # of the less busy unit's time


# The multiplier and the other integer unit each take half a warp a cycle, and a wide product takes
# two turns. These are estimates, and have not been held against a GPU.
GPU = GpuCosts(per_half_product=2, per_other=2, share_not_overlapped=0.3)
# Each thread's table of points competes for the cache, so a window is narrower than on a CPU.
GPU_WINDOW = 4
