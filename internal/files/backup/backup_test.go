package backup

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
)

func TestEveryCopyLeadsToItsOriginal(t *testing.T) {
	forms := []string{
		".N.swp", "N.swp", ".N.swo", ".N.un~", ".N.kate-swp", "N~", "N.~12~", "#N#", ".#N", ".#N.1.4", "N.bak", "N.bak2", "N.save.1", "N.orig", "N.1",
		"N.bak.2027-01-02", "N-old", "N_backup_4711", "N copy", "N copy 2", "N (1)", "N (copy)", "N___jb_old___", ".N.bak.swp", "N.old~",
	}
	for _, name := range []string{".env", "prod.env", "id_ed25519", "secrets.toml", "server.p12", ".git-credentials"} {
		for _, form := range forms {
			copied := strings.Replace(form, "N", name, 1)
			if names := slices.Collect(Names(copied)); !slices.Contains(names, name) {
				t.Errorf("%q leads to %q", copied, names)
			}
		}
	}
}

func TestOrdinaryNamesStandAlone(t *testing.T) {
	for _, name := range []string{"main.go", "threshold", "renew", "a.mp3", "env.swift", ".swp", ".env"} {
		if names := slices.Collect(Names(name)); len(names) != 1 {
			t.Errorf("%q leads to %q", name, names)
		}
	}
}

func TestNamesArePartsOfTheName(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`([.#~ _(1]|env|swp|bak|un~){1,8}`).Draw(t, "name")
		for other := range Names(name) {
			if other == "" || !strings.Contains(name, other) {
				t.Fatalf("%q leads to %q", name, other)
			}
		}
	})
}
