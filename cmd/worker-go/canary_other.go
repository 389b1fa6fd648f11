//go:build !amd64

package worker

// readCanary returns zeros, which stand for no canary.
func readCanary() canary {
	return canary{}
}
