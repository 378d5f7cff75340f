package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm/sim"
)

// cloudUser has no key, and stand-ins for the vendors' programs. Every cloud's address, and every metadata service's,
// is a server of the test's own.
type cloudUser struct{ user }

func newCloudUser(t *testing.T, env ...string) cloudUser {
	u := cloudUser{newUser(t)}
	front := httptest.NewServer(u)
	t.Cleanup(front.Close)
	metadata := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) }))
	t.Cleanup(metadata.Close)
	u.Env = slices.Concat(slices.DeleteFunc(u.Env, func(pair string) bool { return strings.Contains(pair, "_API_KEY=") }), []string{
		"PATH=" + filepath.Join(u.Home, "bin") + ":" + os.Getenv("PATH"), "GOOGLE_CLOUD_PROJECT=p",
		"BEDROCK_BASE_URL=" + front.URL + "/bedrock", "VERTEX_BASE_URL=" + front.URL, "AZURE_BASE_URL=" + front.URL + "/azure",
		"AWS_EC2_METADATA_SERVICE_ENDPOINT=" + metadata.URL, "GCE_METADATA_HOST=" + strings.TrimPrefix(metadata.URL, "http://"),
		"AZURE_POD_IDENTITY_AUTHORITY_HOST=" + metadata.URL,
	}, env)
	u.atHome(".aws/config", "[default]\nsso_session = work\n")
	for name, output := range map[string]string{
		"aws":    `{"AccessKeyId":"%s","SecretAccessKey":"made-up-secret","SessionToken":"%[1]s"}`,
		"gcloud": "%s", "az": `{"accessToken":"%s"}`,
	} {
		script := "#!/bin/sh\necho " + name + " >>runs\necho \"" + fmt.Sprintf(strings.ReplaceAll(output, `"`, `\"`), "$(cat token)") + "\"\n"
		u.atHome("bin/"+name, script)
		check(t, os.Chmod(filepath.Join(u.Home, "bin", name), 0o700))
	}
	u.rotate("made-up-token-one")
	return u
}

const profileARN = "arn:aws:bedrock:us-east-1:1:application-inference-profile/x1"

func (u cloudUser) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/azure/openai/deployments":
		_, _ = io.WriteString(w, `{"data":[{"id":"prod","model":"claude-opus-5-5"}]}`)
	case "/bedrock/inference-profiles":
		_, _ = io.WriteString(w, `{"inferenceProfileSummaries":[{"inferenceProfileArn":"`+profileARN+
			`","models":[{"modelArn":"arn:aws:bedrock:us-east-1::foundation-model/anthropic.claude-sonnet-5-5"}]}]}`)
	default:
		u.Sim.ServeHTTP(w, r)
	}
}

// rotate ends the token that was valid, and has the vendors' programs give another.
func (u cloudUser) rotate(token string) {
	u.atHome("token", token)
	u.Sim.Set(func(o *sim.Options) { o.Key = token })
}

func (u cloudUser) runs() int {
	text, _ := os.ReadFile(filepath.Join(u.Home, "runs"))
	return len(strings.Fields(string(text)))
}

var cloudModels = []string{"bedrock", "vertex", "vertex/gemini-3.8-flash", "azure", "azure/claude-sonnet-5-5"}

func TestACloudsTokenIsRenewedInMidSessionAndNeverShown(t *testing.T) {
	for _, model := range cloudModels {
		t.Run(model, func(t *testing.T) {
			u := newCloudUser(t)
			u.write("notes.txt", "made-up-token-one made-up-token-two")
			steps := 0
			u.Sim.Set(func(o *sim.Options) {
				o.Script = func(*sim.Prompt) sim.Reply {
					steps++
					switch steps {
					case 1:
						u.rotate("made-up-token-two")
						return sim.Reply{Calls: []sim.Call{call("glob", "pattern", "*")}}
					case 2:
						return sim.Reply{Calls: []sim.Call{call("read", "file", "notes.txt")}}
					}
					return sim.Reply{Text: "Done."}
				}
			})
			u.turn("-m", model, "Read the notes.")
			equal(t, "the number of logins", u.runs(), 2)
			holds(t, u.results(), "[secret blanked] [secret blanked]")
			if last := u.Sim.Ledger()[3]; last.Read == 0 && !strings.Contains(model, "gemini") {
				t.Errorf("the last step read nothing from the cache: %+v", last.Usage)
			}
			for _, path := range u.keeping("made-up-token") {
				if !strings.Contains(path, "/files/") { // checkpoints hold true copies of the project
					t.Errorf("a token is in %s", path)
				}
			}
		})
	}
}

func TestTheProbeChecksEachCloud(t *testing.T) {
	for model, says := range map[string]string{
		"bedrock": "the AWS profile default", "vertex": "/v1/projects/p/locations/global, with the credential from `gcloud auth`", "azure": "az login",
		"azure/prod": "/azure/anthropic", "bedrock/" + profileARN: "$2.2",
	} {
		t.Run(model, func(t *testing.T) {
			holds(t, newCloudUser(t).ok("doctor", "--probe", "-m", model), says, "the cache discount comes through")
		})
	}
}

func TestTheProbeGoesOnAfterACall(t *testing.T) {
	for _, model := range []string{"bedrock", "azure"} {
		t.Run(model, func(t *testing.T) {
			u := newCloudUser(t)
			u.Sim.Queue(sim.Reply{Calls: []sim.Call{call("read", "file", "notes.txt")}})
			holds(t, u.ok("doctor", "--probe", "-m", model), "the cache discount comes through")
		})
	}
}

func TestACloudIsOnlyUsedOnceItIsChosen(t *testing.T) {
	u := newCloudUser(t, "AWS_ACCESS_KEY_ID=made-up-token-one", "AWS_SECRET_ACCESS_KEY=made-up-secret", "AZURE_TENANT_ID=t")
	u.Env = slices.DeleteFunc(u.Env, func(pair string) bool {
		return strings.HasPrefix(pair, "OLLAMA") || strings.HasPrefix(pair, "LLAMACPP")
	})
	u.ok("models")
	holds(t, u.run("doctor").out, "none is chosen")
	equal(t, "the number of requests and logins", len(u.Sim.Ledger())+u.runs(), 0)

	look := bash("echo length ${#AWS_SECRET_ACCESS_KEY}")
	u.will(look)
	u.turn("-m", "bedrock", "--mode", "yolo", "Look.")
	holds(t, u.results(), "length 0")
	u.Env = append(u.Env, "ANTHROPIC_API_KEY=made-up-token-one")
	u.will(look)
	u.turn("--mode", "yolo", "Look.")
	holds(t, u.results(), "length 14")
}

func TestAgentsThatNameAFamilyStayOnTheCloud(t *testing.T) {
	u := newCloudUser(t, "ANTHROPIC_API_KEY=made-up-token-one")
	u.atHome(".claude/agents/quick.md", "---\nname: quick\ndescription: Quick.\nmodel: haiku\n---\nBe quick.\n")
	u.will(call("invoke_skill", "skill", "quick", "task", "One."), call("invoke_skill", "skill", "quick", "task", "Two."))
	u.turn("-m", "bedrock/eu.anthropic.claude-sonnet-5-5", "Delegate.")
	for _, entry := range u.Sim.Ledger()[1:3] {
		equal(t, "the agent's model", entry.Prompt.Model, "eu.anthropic.claude-haiku-5-5")
	}
	equal(t, "the number of logins", u.runs(), 1)
}
