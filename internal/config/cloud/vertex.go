package cloud

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

// Vertex is Google's Vertex AI, for Claude and Gemini.
type Vertex struct{}

// ClaudeName implements Service.
func (Vertex) ClaudeName() string { return "VERTEX" }

// Usual implements Service.
func (Vertex) Usual(Settings) string { return usualClaude }

// KeyVars implements Service. Google's tools have no variable for a token that they all read.
func (Vertex) KeyVars(llm.Wire) []string { return nil }

// ID implements Service. The models that Anthropic dated have their date after an @.
func (Vertex) ID(_ Settings, id, _ string, _ []string) string {
	for name, date := range map[string]string{"claude-haiku-4-5": "20251001", "claude-opus-4-5": "20251101", "claude-sonnet-4-5": "20250929"} {
		if id == name || id == name+"-"+date {
			return name + "@" + date
		}
	}
	return id
}

// Wire implements Service.
func (Vertex) Wire(_ Settings, name string) llm.Wire {
	if strings.Contains(strings.ToLower(name), "gemini") {
		return llm.WireGemini
	}
	return llm.WireAnthropic
}

// PriceFactor implements Service.
func (v Vertex) PriceFactor(s Settings, name string, wire llm.Wire) float64 {
	if wire == llm.WireAnthropic && v.location(s, name, wire) != "global" {
		return 1.1
	}
	return 1
}

// location prefers Anthropic's variables for Claude and Google's for Gemini, since few regions serve both.
func (Vertex) location(s Settings, id string, wire llm.Wire) string {
	if _, rest, found := strings.Cut(s.BaseURL, "/locations/"); found {
		location, _, _ := strings.Cut(rest, "/")
		return location
	}
	names := []string{"GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION"}
	if wire == llm.WireAnthropic {
		model, _, _ := strings.Cut(strings.TrimPrefix(id, "claude-"), "@")
		family, version, _ := strings.Cut(strings.ToUpper(strings.ReplaceAll(model, "-", "_")), "_")
		names = []string{"VERTEX_REGION_CLAUDE_" + family + "_" + version, "VERTEX_REGION_CLAUDE_" + version + "_" + family, names[1], names[0]}
	}
	return strings.ToLower(cmp.Or(s.Region, s.Var(names...), "global"))
}

func (Vertex) project(s Settings, wire llm.Wire) string {
	names := []string{"GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID", "CLOUDSDK_CORE_PROJECT"}
	if wire == llm.WireAnthropic {
		names = append([]string{"ANTHROPIC_VERTEX_PROJECT_ID"}, names...)
	}
	if project := cmp.Or(s.Project, s.Var(names...)); project != "" {
		return project
	}
	file, _ := readGoogleFile(s) // a login reports the error
	return strings.TrimSpace(cmp.Or(file.Project, gcloudProject(s), file.QuotaProject))
}

func gcloudDir(s Settings) string { return s.path("CLOUDSDK_CONFIG", ".config/gcloud") }

// gcloudProject is the one of `gcloud config set project`. It is read from the files, since gcloud takes a second to start.
func gcloudProject(s Settings) string {
	active, _ := plain.ReadFile(filepath.Join(gcloudDir(s), "active_config"), maxFile)
	name := cmp.Or(s.Var("CLOUDSDK_ACTIVE_CONFIG_NAME"), strings.TrimSpace(active), "default")
	config, _ := readINI(filepath.Join(gcloudDir(s), "configurations", "config_"+name))
	return config["core"]["project"]
}

// Locate implements Service. An address may be a host's root, end in a version, or go on to the project, the location or a model.
func (v Vertex) Locate(s Settings, id string, wire llm.Wire) (string, llm.Cloud, error) {
	place := llm.Cloud{Kind: llm.CloudGoogle, Region: v.location(s, id, wire)}
	if err := checkLabel("location", place.Region); err != nil {
		return "", place, err
	}
	host := place.Region + "-aiplatform.googleapis.com"
	switch place.Region {
	case "global":
		host = "aiplatform.googleapis.com"
	case "us", "eu":
		host = "aiplatform." + place.Region + ".rep.googleapis.com"
	}
	variable := map[llm.Wire]string{llm.WireAnthropic: "ANTHROPIC_VERTEX_BASE_URL", llm.WireGemini: "GOOGLE_VERTEX_BASE_URL"}[wire]
	base, err := parseAddress(cmp.Or(s.BaseURL, s.Var(variable), "https://"+host))
	if err != nil {
		return "", place, err
	}
	base.Path, _, _ = strings.Cut(base.Path, "/publishers/")
	switch {
	case strings.Contains(base.Path, "/locations/"):
		return base.String(), place, nil
	case strings.Contains(base.Path, "/projects/"):
		return base.JoinPath("locations", place.Region).String(), place, nil
	}
	base.Path = cmp.Or(base.Path, "/v1")
	project := v.project(s, wire)
	switch {
	case project == "" && base.Host != host: // a gateway may add its own
		return base.String(), place, nil
	case project == "":
		return "", place, errors.New("name your project in GOOGLE_CLOUD_PROJECT, or with `gcloud config set project`")
	}
	return base.JoinPath("projects", url.PathEscape(project), "locations", place.Region).String(), place, nil
}
