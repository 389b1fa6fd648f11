#include "textflag.h"

// The addend is a register, since some cores fold additions of a constant while renaming.
#define ONE ADDQ SI, AX
#define THREE ADDQ SI, AX; ADDQ SI, DX; ADDQ SI, DI

#define TIMES4(step) step; step; step; step
#define TIMES16(step) TIMES4(step); TIMES4(step); TIMES4(step); TIMES4(step)
#define TIMES64(step) TIMES16(step); TIMES16(step); TIMES16(step); TIMES16(step)

// func oneChain()
TEXT ·oneChain(SB), NOSPLIT, $0-0
	MOVL $5, SI
	MOVL $256, CX
	PCALIGN $64

round:
	TIMES64(ONE)
	DECL CX
	JNE  round
	RET

// func threeChains()
TEXT ·threeChains(SB), NOSPLIT, $0-0
	MOVL $5, SI
	MOVL $256, CX
	PCALIGN $64

round:
	TIMES64(THREE)
	DECL CX
	JNE  round
	RET
