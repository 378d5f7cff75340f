// Package property runs property tests from a fixed seed, so that a run can be repeated. To look for new failures, set
// RAPID_SEED=0 for a random one, and RAPID_CHECKS to try more cases. It is not linked into stet.
package property

import (
	"flag"
	"os"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var fixSeed = sync.OnceValue(func() error {
	const name = "rapid.seed"
	if _, chosen := os.LookupEnv("RAPID_SEED"); chosen || flag.Lookup(name).Value.String() != "0" {
		return nil
	}
	return flag.Set(name, "1")
})

// Check fails the test if the property does not hold for some case.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, holds)
}
