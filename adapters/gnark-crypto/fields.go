package main

import "fieldbench/worker"

// fields is filled by field.go and its copies.
var fields = map[string]worker.Served{}

// element is what the Element types of all fields have in common.
type element[E any] interface {
	*E
	SetBytes([]byte) *E
	Marshal() []byte
}
