/* Each file here is right unless it is compiled with -DFAULT=NAME. */
#ifndef PLANTED_FAULTS_H
#define PLANTED_FAULTS_H

enum fault {
    NONE,
    MUL_CARRY,
    SQR_CARRY,
    LAST_FOLD,
    LAST_SUBTRACTION,
    COMPARISON_BORROW,
    ADD_SECOND_CARRY,
    SUB_SECOND_BORROW,
    FULL_TOP_WORD,
    INVERSE_PLUS_P,
    INVERSE_OF_ONE,
    INVERSE_OF_MINUS_ONE,
    INVERSE_OF_POWER_OF_TWO,
    INVERSE_HANGS_ON_ZERO_WORD,
    LIMB_OVERLAP,
    LAZY_ADDITION,
    WRONG_LANE,
    SKIPS_WHEN_TIMED,
    SKIPS_EVERY_OTHER_WHEN_TIMED,
    CRASHES_WHEN_TIMED,
    CRASHES,
    EXITS,
    GIVES_UP,
    PRINTS,
    FLOODS,
    REFUSES,
    HANGS_AT_START,
    OVERRUNS,
    ALIASING,
};

#ifndef FAULT
#define FAULT NONE
#endif

static inline int planted(enum fault kind) {
    return kind == FAULT;
}

#endif
