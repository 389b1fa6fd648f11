package worker

const (
	invBatch    = "inv-batch"
	batchLength = 64 // of a timed call
)

// evalBatches answers an eval request whose one step inverts all the values of each case.
func (s *session[V]) evalBatches(r *request, cases, length int) reply {
	operands, inverses := s.registers[:length], s.registers[length:2*length]
	var results []byte
	for range cases {
		for i := range operands {
			s.Decode(&operands[i], r.take(s.valueBytes))
		}
		s.InvBatch(inverses, operands)
		for i := range inverses {
			results = s.appendEncoded(results, &inverses[i])
		}
	}
	return reply{bytes: results}
}

// batchOutput returns the array that operation number t writes.
func (s *session[V]) batchOutput(t int) []V {
	return s.batchOutputs[t%ring*batchLength:][:batchLength]
}

// batches returns a loop in which each operation inverts the entries from its own on.
func (s *session[V]) batches(a pool[V]) stretch {
	return func(start, end int) {
		for t := start; t < end; t++ {
			s.InvBatch(s.batchOutput(t), a.values[t:t+batchLength])
		}
	}
}
