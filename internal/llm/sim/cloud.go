package sim

import (
	"cmp"
	"path"
	"strings"
)

// onVertex reports whether a path is one of Vertex AI's, which name the model's maker.
func onVertex(requestPath string) bool { return strings.Contains(requestPath, "/publishers/") }

// cloudOf gives the cloud that a path is of, or "".
func cloudOf(requestPath, first string) string {
	switch {
	case onVertex(requestPath):
		return "vertex"
	case oneOf(first, "bedrock azure"):
		return first
	}
	return ""
}

// cloudKey is the credential in the one place where the cloud takes it. Of a signature, that is the access key's id.
func (x *exchange) cloudKey() string {
	header := x.r.Header
	bearer, _ := strings.CutPrefix(header.Get("Authorization"), "Bearer ")
	if signer, signed := strings.CutPrefix(bearer, "AWS4-HMAC-SHA256 Credential="); signed && x.cloud == "bedrock" {
		bearer, _, _ = strings.Cut(signer, "/")
	}
	key := header.Get("X-Api-Key")
	switch {
	case x.cloud == "vertex":
		return bearer
	case x.cloud == "azure" && x.prompt.Wire != "anthropic":
		key = header.Get("Api-Key")
	}
	if key != "" && bearer != "" {
		return ""
	}
	return cmp.Or(key, bearer)
}

// placeInCloud takes the model and the version from where the cloud has them, and refuses what it does not offer.
func (a *anthropic) placeInCloud() *problem {
	r := &a.request
	a.version = a.r.Header.Get("Anthropic-Version")
	if a.cloud == "vertex" {
		model, method, _ := strings.Cut(path.Base(a.r.URL.Path), ":")
		switch {
		case r.Model != "":
			return invalid("Extra inputs are not permitted").at("model")
		case r.Version != "vertex-2023-10-16":
			return missing("anthropic_version")
		case r.Stream != (method == "streamRawPredict"):
			return invalid("does not fit the method %s", method).at("stream")
		}
		r.Model, r.Version, a.version = model, "", "2023-06-01"
	}
	beta := a.r.Header.Get("Anthropic-Beta")
	switch {
	case r.Version != "":
		return invalid("Extra inputs are not permitted").at("anthropic_version")
	case a.cloud == "":
	case r.Diagnostics != nil:
		return invalid("Extra inputs are not permitted").at("diagnostics")
	case r.MaxTokens != nil && *r.MaxTokens == 0:
		return invalid("Input should be greater than or equal to 1").at("max_tokens")
	case a.cloud == "bedrock" && strings.HasPrefix(r.Model, "claude-"):
		return invalid("The provided model identifier is invalid.")
	case beta != "" && (a.cloud == "azure" || a.cloud == "bedrock" && !oneOf(claudeName(r.Model), "opus-5-5 fable-5-1")):
		return invalid("invalid beta flag")
	}
	return nil
}
