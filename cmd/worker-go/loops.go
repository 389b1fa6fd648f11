package worker

// Step is one operation of a loop, which sets R from A and B. An operation of one operand ignores B.
type Step[V any] struct {
	R, A, B *V
}

var takesTwo = map[string]bool{"add": true, "sub": true, "mul": true, "div": true, "padd": true}

// ownLoop returns the implementation's loop over the steps that latency or throughput would take.
func (s *session[V]) ownLoop(name string, chained bool, a, b pool[V], size int) stretch {
	steps, alternates := s.steps[:0], takesTwo[name]
	for t := range size {
		step := Step[V]{&s.outputs[t%ring], a.value(t), b.value(t)}
		if chained {
			step.R, step.A = &s.outputs[1-t%2], &s.outputs[t%2]
			if alternates && t%2 == 1 {
				step.A, step.B = step.B, step.A
			}
		}
		steps = append(steps, step)
	}
	s.steps = steps // The next sample then allocates nothing.
	loop := s.Loops[name]
	return func(start, end int) { loop(steps[start:end]) }
}

// oneStep returns a loop as a single operation, so that the check runs the code that is timed.
func oneStep[V any](loop func([]Step[V])) anyOperation[V] {
	steps := make([]Step[V], 1)
	return func(r, a, b *V, _ []byte) {
		steps[0] = Step[V]{r, a, b}
		loop(steps)
	}
}
