// The worker for gnark-crypto. Its argument is the variant: element or vector.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"fieldbench/worker"
)

const module = "github.com/consensys/gnark-crypto"

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range info.Deps {
			if dependency.Path == module {
				return dependency.Version[len("v"):]
			}
		}
	}
	return ""
}

func choose(subject worker.Subject) worker.Served {
	switch {
	case subject.Curve != "":
		return curves[subject.Curve]
	case os.Args[1] == "vector":
		return vectors[subject.Field]
	}
	return fields[subject.Field]
}

func main() {
	worker.Serve(choose, map[string]string{"version": version(), "options": runtime.Version()})
}
