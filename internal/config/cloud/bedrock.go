package cloud

import (
	"cmp"
	"slices"
	"strings"

	"stet/internal/llm"
)

// Bedrock is Amazon Bedrock: Claude on its Messages route or InvokeModel, and other makers' models on Chat Completions.
type Bedrock struct{}

// ClaudeName implements Service.
func (Bedrock) ClaudeName() string { return "BEDROCK" }

// Usual implements Service.
func (Bedrock) Usual(Settings) string { return usualClaude }

// KeyVars implements Service.
func (Bedrock) KeyVars(llm.Wire) []string { return []string{"AWS_BEARER_TOKEN_BEDROCK"} }

// ID implements Service. Claude is served through inference profiles, whose ids begin with a geography.
func (b Bedrock) ID(s Settings, id, like string, listed []string) string {
	if !strings.HasPrefix(id, "claude-") {
		return id
	}
	const global = "global.anthropic."
	dated := func(known string) bool {
		rest, found := strings.CutPrefix(known, global+id)
		return found && (strings.HasPrefix(rest, "-v1") || strings.HasPrefix(rest, "-20"))
	}
	if i := slices.IndexFunc(listed, dated); i >= 0 {
		id = strings.TrimPrefix(listed[i], global)
	}
	geography := cmp.Or(geographyOf(like), s.Var("ANTHROPIC_BEDROCK_REGION_PREFIX"), "global")
	if geography == "global" && strings.HasPrefix(b.region(s), "us-gov-") {
		geography = "us-gov"
	}
	return geography + ".anthropic." + id
}

// geographyOf gives the "eu" of eu.anthropic.claude-opus-5, also within an ARN.
func geographyOf(id string) string {
	if geography, _, found := strings.Cut(lastSegment(id), ".anthropic."); found {
		return geography
	}
	return ""
}

func lastSegment(id string) string { return id[strings.LastIndex(id, "/")+1:] }

// Wire implements Service. An id that names no maker, as an application profile's ARN, is taken for Claude.
func (Bedrock) Wire(_ Settings, name string) llm.Wire {
	if name = lastSegment(name); strings.Contains(name, ".") && !strings.Contains(name, "claude") {
		return llm.WireChat
	}
	return llm.WireAnthropic
}

// PriceFactor implements Service. Only the global profiles have Anthropic's own prices.
func (Bedrock) PriceFactor(_ Settings, name string, _ llm.Wire) float64 {
	switch geography := geographyOf(name); {
	case geography == "global", !strings.Contains(name, "anthropic."):
		return 1
	case geography == "us-gov":
		return 1.2
	}
	return 1.1
}

func (Bedrock) region(s Settings) string {
	if region := cmp.Or(s.Region, s.Var("AWS_REGION", "AWS_DEFAULT_REGION")); region != "" {
		return strings.ToLower(region)
	}
	profile, _ := readAWSProfile(s) // a login reports the error
	return strings.ToLower(cmp.Or(profile.values["region"], "us-east-1"))
}

// Locate implements Service. An ARN, or one of Amazon's own hosts, says which region it is in.
func (b Bedrock) Locate(s Settings, id string, wire llm.Wire) (string, llm.Cloud, error) {
	place := llm.Cloud{Kind: llm.CloudAWS, Service: "bedrock", Region: b.region(s)}
	if arn := strings.Split(id, ":"); len(arn) > 5 && arn[0] == "arn" {
		place.Region = cmp.Or(arn[3], place.Region)
	}
	if err := checkLabel("region", place.Region); err != nil {
		return "", place, err
	}
	given := cmp.Or(s.BaseURL, s.Var("ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"))
	address, err := parseAddress(cmp.Or(given, "https://bedrock-runtime."+place.Region+".amazonaws.com"))
	if err != nil {
		return "", place, err
	}
	root, base := routed(*address, wire)
	isRuntime := s.BaseURL == ""
	if host := address.Hostname(); strings.HasSuffix(host, ".amazonaws.com") || strings.HasSuffix(host, ".api.aws") {
		labels := strings.Split(host, ".")
		isRuntime = true
		if i := slices.IndexFunc(labels, func(label string) bool { return strings.HasPrefix(label, "bedrock-") }); i >= 0 {
			place.Region = labels[i+1]
		}
		if slices.Contains(labels, "bedrock-mantle") {
			place.Service = "bedrock-mantle"
		}
		if rest, found := strings.CutPrefix(root.Host, "bedrock-runtime"); found {
			root.Host = "bedrock" + rest // profiles are described by another host than the one that serves them
		}
	}
	// Anthropic's SDKs call InvokeModel at the address in their variable, so that is what such a gateway passes on.
	forSDK := s.BaseURL == "" && s.Var("ANTHROPIC_BEDROCK_BASE_URL") != "" && !strings.Contains(address.Path, anthropicRoute)
	place.Root, place.Invoke = root.String(), forSDK || isRuntime && needsInvoke(id)
	return base.String(), place, nil
}

// needsInvoke reports whether AWS documents an id for InvokeModel alone: an ARN, or Claude from before Opus 4.7.
func needsInvoke(id string) bool {
	older := []string{"arn:", "claude-3", "-4-2025", "-4-1-", "-4-5-", "-4-6"}
	return slices.ContainsFunc(older, func(part string) bool { return strings.Contains(id, part) })
}
