package worker

import "time"

var (
	epoch         = time.Now() // time.Since then reads the monotonic clock alone
	clockOverhead = leastReading()
)

// leastReading returns what two readings of the clock in a row differ by.
func leastReading() time.Duration {
	least := time.Hour
	for range 64 {
		start := time.Since(epoch)
		least = min(least, time.Since(epoch)-start)
	}
	return least
}

// nanoseconds returns the time that run takes.
func nanoseconds(run func()) int64 {
	start := time.Since(epoch)
	run()
	return max(time.Since(epoch)-start-clockOverhead, 0).Nanoseconds()
}

// canary holds the femtoseconds for each step of one chain of additions, and of three side by side.
// The chains are those of cmd/worker/canary.c, since fieldbench judges all workers by one ratio.
type canary struct {
	narrow, wide int64
}

// awaitQuiet returns a reading of the canary, after trying for a short while to get one whose wide
// step is at most quietRatio thousandths of its narrow one. A ratio of 0 tries once.
func awaitQuiet(quietRatio int64) canary {
	const tries = 32
	reading := readCanary()
	for i := 1; i < tries && quietRatio > 0 && 1000*reading.wide > quietRatio*reading.narrow; i++ {
		reading = readCanary()
	}
	return reading
}
