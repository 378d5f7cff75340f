package accounts

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// WithoutKeys leaves of an environment what a person has who has set up no provider yet.
func WithoutKeys(env []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(name, "_API_KEY") || slices.Contains([]string{"OLLAMA_BASE_URL", "LLAMACPP_BASE_URL", "LMSTUDIO_BASE_URL"}, name)
	})
}

// Browser installs one that only writes down the page that it is given, and returns the variable that names it.
func Browser(home string) (string, error) {
	path := filepath.Join(home, "browser")
	return "BROWSER=" + path, os.WriteFile(path, []byte("#!/bin/sh\nprintf %s \"$1\" > \"$HOME/opening\" && mv \"$HOME/opening\" \"$HOME/page\"\n"), 0o755)
}

// Opened waits for the next page that the browser is given.
func Opened(home string) (string, error) {
	path := filepath.Join(home, "page")
	for start := time.Now(); time.Since(start) < 2*time.Minute; time.Sleep(5 * time.Millisecond) {
		if page, err := os.ReadFile(path); err == nil {
			return string(page), os.Remove(path)
		}
	}
	return "", errors.New("the browser was never opened")
}

// Visit asks for a page on loopback, and gives its status and where it sends the browser next.
func Visit(address string) (status int, next string, err error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil || request.URL.Hostname() != "127.0.0.1" {
		return 0, "", errors.New("not an address on loopback: " + address)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, "", err
	}
	return response.StatusCode, response.Header.Get("Location"), response.Body.Close()
}
