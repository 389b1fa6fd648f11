package worker

// canarySteps is the length of each chain in canary_amd64.s.
const canarySteps = 256 * 64

func oneChain()
func threeChains()

func readCanary() canary {
	const femtoseconds = 1_000_000
	narrow := nanoseconds(oneChain) * femtoseconds / canarySteps
	return canary{narrow, nanoseconds(threeChains) * femtoseconds / canarySteps}
}
