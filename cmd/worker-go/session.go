package worker

import (
	"fmt"
	"slices"
	"strings"
)

const (
	registerCount = 130
	poolCount     = 8
)

// pool holds values or scalars.
type pool[V any] struct {
	values  []V
	scalars [][]byte
}

// session answers the requests that follow hello.
type session[V any] struct {
	Implementation[V]
	valueBytes, scalarBytes int // of all lanes together
	registers               []V
	pools                   [poolCount]pool[V]
	outputs, batchOutputs   []V
	steps                   []Step[V]
}

func (impl Implementation[V]) start(subject Subject) responder {
	impl.Lanes = max(impl.Lanes, 1)
	return &session[V]{
		Implementation: impl,
		valueBytes:     impl.Lanes * subject.valueBytes,
		scalarBytes:    impl.Lanes * subject.scalarBytes,
		registers:      make([]V, registerCount),
		outputs:        make([]V, ring),
		batchOutputs:   make([]V, ring*batchLength),
	}
}

func (s *session[V]) offer() string {
	var inlined []string
	for name := range s.Loops {
		inlined = append(inlined, name)
	}
	slices.Sort(inlined)
	names := slices.Clone(inlined)
	for name := range s.Unary {
		names = append(names, name)
	}
	for name := range s.Binary {
		names = append(names, name)
	}
	for name := range s.Scalar {
		names = append(names, name)
	}
	if s.InvBatch != nil {
		names = append(names, invBatch)
	}
	offer := fmt.Sprintf("ops=%s\nlanes=%d\n", strings.Join(names, ","), s.Lanes)
	if len(inlined) > 0 {
		offer += "note=may be inlined into the timing loop: " + strings.Join(inlined, ", ") + "\n"
	}
	return offer
}

func (s *session[V]) respond(name string, r *request) reply {
	switch name {
	case "eval":
		return s.eval(r)
	case "load":
		return s.load(r)
	case "derive":
		return s.derive(r)
	case "time":
		return s.time(r)
	}
	panic("unexpected request " + name)
}

// anyOperation takes every kind of operand, and ignores those that it does not have.
type anyOperation[V any] func(r, a, b *V, k []byte)

func (s *session[V]) operation(name string) anyOperation[V] {
	if loop := s.Loops[name]; loop != nil {
		return oneStep(loop)
	}
	if op := s.Unary[name]; op != nil {
		return func(r, a, _ *V, _ []byte) { op(r, a) }
	}
	if op := s.Binary[name]; op != nil {
		return func(r, a, b *V, _ []byte) { op(r, a, b) }
	}
	if op := s.Scalar[name]; op != nil {
		return func(r, a, _ *V, k []byte) { op(r, a, k) }
	}
	panic("no operation " + name + " is offered")
}

// appendEncoded returns bytes with the encoding of value after them.
func (s *session[V]) appendEncoded(bytes []byte, value *V) []byte {
	bytes = append(bytes, make([]byte, s.valueBytes)...)
	s.Encode(bytes[len(bytes)-s.valueBytes:], value)
	return bytes
}

func (s *session[V]) eval(r *request) reply {
	type step struct {
		op      anyOperation[V]
		r, a, b *V
	}
	cases, values, scalars := r.number(), r.number(), r.number()
	if len(r.words) > 0 && r.words[0] == invBatch {
		return s.evalBatches(r, cases, values)
	}
	register := func() *V { return &s.registers[r.number()] }
	var steps []step
	result := &s.registers[0]
	for len(r.words) > 0 {
		next := step{s.operation(r.word()), register(), register(), register()}
		steps, result = append(steps, next), next.r
	}

	var results []byte
	for range cases {
		for i := range values {
			s.Decode(&s.registers[i], r.take(s.valueBytes))
		}
		scalar := r.take(scalars * s.scalarBytes)
		for _, step := range steps {
			step.op(step.r, step.a, step.b, scalar)
		}
		results = s.appendEncoded(results, result)
	}
	return reply{bytes: results}
}

func (s *session[V]) load(r *request) reply {
	number, kind, count := r.number(), r.word(), r.number()
	var loaded pool[V]
	if kind == "scalars" {
		for range count {
			loaded.scalars = append(loaded.scalars, r.take(s.scalarBytes))
		}
	} else {
		loaded.values = make([]V, count)
		for i := range loaded.values {
			s.Decode(&loaded.values[i], r.take(s.valueBytes))
		}
	}
	s.pools[number] = loaded
	return reply{}
}

func (s *session[V]) derive(r *request) reply {
	number, op := r.number(), s.operation(r.word())
	a, b := s.pools[r.number()], s.pools[r.number()]
	derived := make([]V, r.number())
	for i := range derived {
		op(&derived[i], a.value(i), b.value(i), b.scalar(i))
	}
	s.pools[number] = pool[V]{values: derived}
	return reply{}
}

// value returns an entry, or nil: an operand that an operation does not have may name any pool.
func (p pool[V]) value(i int) *V {
	if i >= len(p.values) {
		return nil
	}
	return &p.values[i]
}

// scalar returns an entry, or nil likewise.
func (p pool[V]) scalar(i int) []byte {
	if i >= len(p.scalars) {
		return nil
	}
	return p.scalars[i]
}
