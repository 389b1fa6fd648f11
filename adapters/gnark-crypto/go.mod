module fieldbench/gnark-crypto

go 1.26.8

require (
	fieldbench/worker v0.0.0
	github.com/consensys/gnark-crypto v0.22.0
)

require (
	github.com/bits-and-blooms/bitset v1.25.0 // indirect
	golang.org/x/sys v0.48.0 // indirect
)

replace fieldbench/worker => ../../cmd/worker-go
