package config

import (
	"net/url"
	"slices"
	"strings"

	"stet/internal/llm"
)

// displacedBy reports whether a table describes a provider of the person's own that only shares its name with this one.
// People gave their own such names before these were built in.
func (p provider) displacedBy(spec providerSpec) bool {
	switch {
	case spec.BaseURL == "" || !p.lastResort && !p.onPlan:
		return false
	case p.onPlan: // its sign-in is for its vendor alone
		return true
	case spec.Wire != "":
		return spec.Wire != p.Wire
	}
	return p.Wire != string(llm.WireChat) && spec.Region+spec.Project+spec.Resource+spec.Profile == "" && servesChat(spec.BaseURL)
}

// servesChat reports whether an address is a base for Chat Completions, and not one of a cloud's own routes.
func servesChat(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	path := strings.TrimRight(u.Path, "/")
	endsIn := func(ends ...string) bool {
		return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(path, end) })
	}
	if endsIn("/v1") {
		return !endsIn("/anthropic/v1", "/openai/v1") && !strings.HasSuffix(u.Host, ".googleapis.com")
	}
	return endsIn("/endpoints/openapi", "/models") || strings.Contains(path, "/openai/deployments/") && !endsIn("/chat/completions")
}

// movedByTable reports whether a table has sent one of the later providers to another host, which may need no key.
func (p provider) movedByTable() bool {
	given, err := url.Parse(p.BaseURL)
	return p.lastResort && p.cloud == nil && err == nil && given.Host != "" && !strings.Contains(p.vendorURL, "//"+given.Host+"/")
}
