package worker

// ring is the number of outputs that a throughput loop writes in turn. It divides a pool's size.
const ring = 16

// stretch runs the operations on the entries from start to end of the pools.
type stretch func(start, end int)

// throughput returns a loop of independent operations. Each is one indirect call.
func (s *session[V]) throughput(name string, a, b pool[V]) stretch {
	if name == invBatch {
		return s.batches(a)
	}
	outputs := (*[ring]V)(s.outputs)
	if op := s.Unary[name]; op != nil {
		return func(start, end int) {
			x := a.values[:end]
			for i := uint(start); i < uint(len(x)); i++ {
				op(&outputs[i%ring], &x[i])
			}
		}
	}
	if op := s.Binary[name]; op != nil {
		return func(start, end int) {
			x, y := a.values[:end], b.values[:end]
			for i := uint(start); i < uint(len(x)); i++ {
				op(&outputs[i%ring], &x[i], &y[i])
			}
		}
	}
	op := s.operation(name)
	return func(start, end int) {
		for i := start; i < end; i++ {
			op(&outputs[i%ring], a.value(i), nil, b.scalars[i])
		}
	}
}

// latency returns a dependent chain between the first two outputs. Its start and end are even.
func (s *session[V]) latency(name string, b pool[V]) stretch {
	u, v := &s.outputs[0], &s.outputs[1]
	if op := s.Unary[name]; op != nil {
		return func(start, end int) {
			for i := start; i < end; i += 2 {
				op(v, u)
				op(u, v)
			}
		}
	}
	op := s.Binary[name]
	return func(start, end int) {
		for i := start; i < end; i += 2 {
			op(v, u, &b.values[i])
			op(u, &b.values[i+1], v)
		}
	}
}

// around runs count operations from start on, over cyclic pools of this size.
func (run stretch) around(size, start, count int) {
	for count > 0 {
		end := min(size, start+count)
		run(start, end)
		start, count = 0, count-(end-start)
	}
}

func (s *session[V]) time(r *request) reply {
	name, chained := r.word(), r.word() == "latency"
	a, b := s.pools[r.number()], s.pools[r.number()]
	size, start, count, warm, shown := r.number(), r.number(), r.number(), r.number(), r.number()
	quietRatio := 0
	if len(r.words) > 0 {
		quietRatio = r.number()
	}
	rubbish := r.take(s.valueBytes)

	var run stretch
	switch {
	case s.Loops[name] != nil:
		run = s.ownLoop(name, chained, a, b, size)
	case chained:
		run = s.latency(name, b)
	default:
		run = s.throughput(name, a, b)
	}
	if chained {
		s.Decode(&s.outputs[0], rubbish)
	}
	// Warm up on the operands just before the sample's, so that no branch is learnt.
	run.around(size, (start+size-warm)%size, warm)

	var results []*V
	if chained {
		s.Decode(&s.outputs[0], r.take(s.valueBytes))
		s.Decode(&s.outputs[1], rubbish)
		results = []*V{&s.outputs[0]}
	} else {
		for t := start + count - shown; t < start+count; t++ {
			output := &s.outputs[t%ring]
			if name == invBatch {
				output = &s.batchOutput(t)[t%batchLength]
			}
			s.Decode(output, rubbish)
			results = append(results, output)
		}
	}

	before := awaitQuiet(int64(quietRatio))
	taken := nanoseconds(func() { run.around(size, start, count) })
	after := readCanary()

	const noCycles = 0 // from a hardware counter
	answer := reply{numbers: []int64{
		max(taken, 1), noCycles, before.narrow, before.wide, after.narrow, after.wide,
	}}
	for _, result := range results[:shown] {
		answer.bytes = s.appendEncoded(answer.bytes, result)
	}
	return answer
}
