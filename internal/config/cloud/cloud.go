// Package cloud knows Amazon Bedrock, Google's Vertex AI and Microsoft's Azure: where they serve a model, what they call
// it, and how their own tools find a credential.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/weburl"
)

// Service is one cloud. Only Login runs a program or asks a server.
type Service interface {
	// ClaudeName is the cloud's name in Claude Code's variables, as in CLAUDE_CODE_USE_FOUNDRY.
	ClaudeName() string
	// Usual is the id, as its maker writes it, of the model to start with.
	Usual(s Settings) string
	// ID gives the cloud's id for one that its maker uses, and leaves any other alone. listed has the catalogue's ids
	// for the cloud. like is the id of a model in use, whose geography is kept.
	ID(s Settings, id, like string, listed []string) string
	// Wire is the format for a model, by its id or by the name of the model behind that.
	Wire(s Settings, name string) llm.Wire
	// Locate gives the address of a model.
	Locate(s Settings, id string, wire llm.Wire) (baseURL string, place llm.Cloud, err error)
	// PriceFactor is the cloud's price for a model over its maker's.
	PriceFactor(s Settings, name string, wire llm.Wire) float64
	// KeyVars are the vendor's variables for a key or token that is used as it is, the best for the wire first.
	KeyVars(wire llm.Wire) []string
	// Login finds a credential as the vendor's tools do. It asks the machine's metadata address last.
	Login(ctx context.Context, s Settings) (llm.Credential, error)
	// LoginVars are the variables with secrets that Login would use.
	LoginVars(s Settings) []string
}

// Settings are what the person has said of a cloud. The fields win over the vendor's variables.
type Settings struct {
	BaseURL, Region, Project, Resource, Profile string
	// Vars are set over the environment, also for the programs that a login runs.
	Vars map[string]string
	// Secret hears of each lasting secret that a login reads from a file.
	Secret func(values ...string)
}

// Var is the value of the first of the variables that has one.
func (s Settings) Var(names ...string) string {
	for _, name := range names {
		value, set := s.Vars[name]
		if !set {
			value = os.Getenv(name)
		}
		if value := strings.TrimSpace(value); value != "" {
			return value
		}
	}
	return ""
}

// On reports whether a variable that is a switch is on.
func (s Settings) On(name string) bool {
	switch strings.ToLower(s.Var(name)) {
	case "1", "true", "yes", "on":
		return true
	}
	return false
}

const usualClaude = "claude-sonnet-5-5"

// checkLabel keeps a setting that becomes part of a host's name from leading to another host.
func checkLabel(what, value string) error {
	if len(value) > 63 || strings.Trim(value, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return fmt.Errorf("the %s %.80q is not a name of letters, digits and hyphens", what, value)
	}
	return nil
}

// parseAddress gives an address without the slash at its end.
func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || !weburl.Is(u) {
		return nil, errors.New("its address must start with http:// or https://")
	}
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/")
	return u, nil
}

// Bedrock and Azure serve each wire at the same place under their root.
const (
	anthropicRoute = "/anthropic"
	openAIRoute    = "/openai/v1"
)

// routed gives the root of a service and the base of a wire, from the address of the root, of either wire or of a whole request.
// Any other address that ends in /v1 is a gateway's, and stands as it is.
func routed(address url.URL, wire llm.Wire) (root, base url.URL) {
	address = withoutRequest(address)
	root, base = address, address
	for _, route := range []string{anthropicRoute + "/v1", anthropicRoute, openAIRoute, "/openai"} {
		if path, found := strings.CutSuffix(address.Path, route); found {
			root.Path = path
		}
	}
	switch {
	case strings.HasSuffix(root.Path, "/v1"):
		root.Path = strings.TrimSuffix(root.Path, "/v1")
	case wire == llm.WireAnthropic:
		base.Path = root.Path + anthropicRoute
	default:
		base.Path = root.Path + openAIRoute
	}
	return root, base
}

// withoutRequest drops what names one kind of request. Consoles show such addresses, with a dated version that goes too.
func withoutRequest(address url.URL) url.URL {
	path := address.Path
	for _, end := range []string{"/messages", "/responses", "/chat/completions"} {
		path = strings.TrimSuffix(path, end)
	}
	if root, _, found := strings.Cut(path, "/openai/deployments/"); found {
		path = root + "/openai"
	}
	if path != address.Path {
		query := address.Query()
		query.Del("api-version")
		address.Path, address.RawQuery = path, query.Encode()
	}
	return address
}
