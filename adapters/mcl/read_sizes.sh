#!/bin/sh
# Writes $OUT/mcl_sizes.h. An adapter must be compiled with the MCL_FP_BIT and MCL_FR_BIT of the
# library, and no installed header records them. The mangled names of FpT<0, bits> (Fp) and
# FpT<1, bits> (Fr) in the library do. The manifest names one library, so $LIBRARIES is one path.
set -eu

bits_of() {
    LC_ALL=C grep -ahoE "_ZN3mcl3FpTILi$1EL[a-z][0-9]+EE3op_E" "$LIBRARIES" |
        sed -nE '1s/.*EL[a-z]([0-9]+)EE3op_E/\1/p'
}

fp=$(bits_of 0)
fr=$(bits_of 1)
if [ -z "$fp" ] || [ -z "$fr" ]; then
    echo "cannot read MCL_FP_BIT from $LIBRARIES: the adapter needs mcl 3" >&2
    exit 1
fi
printf '#define MCL_FP_BIT %s\n#define MCL_FR_BIT %s\n' "$fp" "$fr" >"$OUT/mcl_sizes.h"
