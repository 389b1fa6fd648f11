#!/bin/sh
# Builds the worker with a copy of field.go for each other field, which an overlay adds to this folder.
set -eu

copies=
for pair in bn254-fr:ecc/bn254/fr bls12-381-fp:ecc/bls12-381/fp bls12-381-fr:ecc/bls12-381/fr \
    goldilocks:field/goldilocks babybear:field/babybear; do
    name=${pair%:*}
    sed "s|bn254-fp|$name|; s|ecc/bn254/fp|${pair#*:}|" field.go >"$OUT/$name.go"
    copies="$copies${copies:+,} \"$name.go\": \"$OUT/$name.go\""
done
echo "{\"Replace\": {$copies}}" >"$OUT/overlay.json"
exec sh ../../cmd/worker-go/build.sh -overlay "$OUT/overlay.json"
