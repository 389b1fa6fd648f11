// Package worker speaks fieldbench's worker protocol (docs/protocol.md) for an implementation in
// Go. The timing loops run in Go too, so no figure includes a call through cgo.
package worker

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
)

const (
	protocolVersion = 1

	// The collector waits until the heap has this many bytes, so that few samples meet it.
	heapLimit = 256 << 20
)

// Subject is the field or curve that is measured. Curve is empty for a field.
type Subject struct {
	Field, Curve            string
	valueBytes, scalarBytes int
}

// Implementation is arithmetic on field elements or points of type V. The keys of its maps are the
// names of operations, such as "mul". As in math/big, a function sets its first argument, and what
// it returns is ignored. The result never aliases an operand.
type Implementation[V any] struct {
	// Lanes is the number of values in a V, where 0 stands for 1.
	Lanes int

	// Decode and Encode take the encodings of fieldbench.h, one for each lane. Encode's
	// bytes start as zeros.
	Decode func(r *V, bytes []byte)
	Encode func(bytes []byte, a *V)

	Unary  map[string]func(r, a *V) *V
	Binary map[string]func(r, a, b *V) *V

	// InvBatch sets each r[i] to the inverse of a[i]. The slices have one length, from 1 to 64.
	InvBatch func(r, a []V)

	// Loops takes the place of Unary or Binary for a short operation, since Go can inline the call
	// in a loop, as it does in a testing.B benchmark. A loop takes its steps in
	// turn, since an operand may be the result before it.
	Loops map[string]func(steps []Step[V])

	// Scalar holds "pmul" and "pmul-base", which ignores p. The scalar is big-endian.
	Scalar map[string]func(r, p *V, k []byte) *V
}

// Served is an Implementation of any type.
type Served interface {
	start(Subject) responder
}

type responder interface {
	offer() string
	respond(name string, r *request) reply
}

// request holds what has not yet been read of a request's words and bytes.
type request struct {
	words []string
	bytes []byte
}

type reply struct {
	numbers []int64
	bytes   []byte
}

func (r *request) word() string {
	word := r.words[0]
	r.words = r.words[1:]
	return word
}

func (r *request) number() int {
	return decimal(r.word())
}

func (r *request) take(size int) []byte {
	taken := r.bytes[:size]
	r.bytes = r.bytes[size:]
	return taken
}

func decimal(text string) int {
	number, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return number
}

// Serve answers requests until standard input ends. choose returns the implementation for a
// subject, or nil if there is none. labels have the keys of docs/adapters.md. A panic ends the
// worker, and its message becomes the row's reason.
func Serve(choose func(Subject) Served, labels map[string]string) {
	runtime.LockOSThread()
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(heapLimit)
	defer func() {
		if cause := recover(); cause != nil {
			send("fail", reply{bytes: fmt.Append(nil, cause)})
		}
	}()

	input := bufio.NewReader(os.Stdin)
	_, hello := receive(input)
	if hello == nil {
		return
	}
	subject := readSubject(hello)
	served := choose(subject)
	if served == nil {
		send("unsupported", reply{bytes: []byte("it has no code for this field or curve")})
		return
	}
	session := served.start(subject)
	offer := []byte(session.offer())
	for key, value := range labels {
		offer = fmt.Appendf(offer, "%s=%s\n", key, value)
	}
	send("ok", reply{[]int64{protocolVersion}, offer})

	for name, r := receive(input); r != nil; name, r = receive(input) {
		send("ok", session.respond(name, r))
	}
}

// receive returns the next request and its name, or nil at the end of the input.
func receive(input *bufio.Reader) (string, *request) {
	line, err := input.ReadString('\n')
	if err != nil {
		return "", nil
	}
	words := strings.Fields(line)
	last := len(words) - 1
	bytes := make([]byte, decimal(words[last]))
	if _, err := io.ReadFull(input, bytes); err != nil {
		panic(err)
	}
	return words[0], &request{words[1:last], bytes}
}

func send(status string, r reply) {
	message := []byte(status)
	for _, number := range r.numbers {
		message = fmt.Appendf(message, " %d", number)
	}
	message = fmt.Appendf(message, " %d\n", len(r.bytes))
	if _, err := os.Stdout.Write(append(message, r.bytes...)); err != nil {
		os.Exit(1)
	}
}

func readSubject(hello *request) Subject {
	if hello.number() != protocolVersion {
		panic(fmt.Sprintf("this worker speaks version %d of the protocol", protocolVersion))
	}
	facts := map[string]string{}
	for _, line := range strings.Split(string(hello.bytes), "\n") {
		key, value, _ := strings.Cut(line, "=")
		facts[key] = value
	}
	if facts["curve"] == "" {
		return Subject{Field: facts["field"], valueBytes: decimal(facts["bytes"])}
	}
	return Subject{
		facts["field"], facts["curve"], decimal(facts["point_bytes"]), decimal(facts["scalar_bytes"]),
	}
}
