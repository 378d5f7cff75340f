package config

import (
	"os"
	"strings"
	"testing"
)

func TestManualListsEveryProvider(t *testing.T) {
	text, err := os.ReadFile("../../docs/providers.md")
	newFixture(t).must(err)
	for _, p := range builtInRows() {
		if p.cloud == nil {
			mentions(t, string(text), strings.Join([]string{p.name, p.Wire, p.vendorURL, p.DefaultModel}, " | "), p.vendorKey)
		}
	}
}
