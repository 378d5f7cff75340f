// Package weburl checks and completes the addresses of web servers.
package weburl

import (
	"net/url"
	"strings"
)

// Is reports whether an address has a host, and starts with http or https.
func Is(u *url.URL) bool { return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") }

// Valid is Is for an address that has yet to be parsed.
func Valid(text string) bool {
	u, err := url.Parse(text)
	return err == nil && Is(u)
}

// Base gives the address to which a path such as /v1/traces is to be added. People copy one that ends in the start of
// the path, or in all of it, as often as one that does not.
func Base(address, path string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	u.Path = strings.TrimRight(u.Path, "/")
	for ; path != ""; path = path[:strings.LastIndexByte(path, '/')] {
		if rest, ok := strings.CutSuffix(u.Path, path); ok {
			u.Path = rest
			break
		}
	}
	return u.String()
}
