package home

import "testing"

func TestPathsWithATilde(t *testing.T) {
	t.Setenv("HOME", "/home/a")
	for path, want := range map[string]string{"~": "/home/a/", "~/x": "/home/a/x", "~b/x": "/p/~b/x", "/x": "/x", "l/../x": "/p/l/../x"} {
		if got := Resolve("/p", path); got != want {
			t.Errorf("Resolve(%q) = %q, want %q", path, got, want)
		}
	}
	for path, want := range map[string]string{"/home/a": "~", "/home/a/x": "~/x", "/home/ab": "/home/ab"} {
		if got := Shorten(path); got != want {
			t.Errorf("Shorten(%q) = %q, want %q", path, got, want)
		}
	}
}
