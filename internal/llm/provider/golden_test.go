package provider_test

import (
	"flag"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm"
)

var update = flag.Bool("update", false, "rewrite the golden files, at the price of a cache miss for every stored session")

// A stored session must encode to the same bytes for ever.
func TestRequestBytesArePinned(t *testing.T) {
	list := slices.DeleteFunc(targets(), func(tg target) bool { return tg.name == "bedrock-invoke" }) // whose prompt is bedrock's
	for _, tg := range wires()[:3] {
		// An endpoint from the config, whose model is unknown or older.
		tg.name, tg.model = "own-"+string(tg.wire), llm.Model{ID: "unknown"}
		switch tg.wire {
		case llm.WireGemini:
			tg.model = llm.Model{ID: "gemini-2.5-pro", Thinking: llm.ThinkingBudget}
		case llm.WireAnthropic:
			tg.model.Thinking, tg.model.TextOnly = llm.ThinkingBudget, true
		}
		list = append(list, tg)
	}
	each(t, list, func(t *testing.T, tg target) {
		requests := make(chan string, 1)
		c := tg.talkTo(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			lines := []string{r.Method + " " + r.RequestURI}
			if r.Header.Get("X-Amz-Date") != "" { // these follow the clock
				r.Header.Del("X-Amz-Date")
				r.Header.Del("Authorization")
			}
			for _, name := range slices.Sorted(maps.Keys(r.Header)) {
				lines = append(lines, name+": "+r.Header.Get(name))
			}
			requests <- strings.Join(lines, "\n") + "\n\n" + string(body) + "\n"
			canned(done(tg.wire))(w, r)
		}), brisk())
		p := c.req.Prefix
		p.System, p.Project, p.Settings.Effort, p.Settings.LongCache = "Be <brief>.", "Test & lint.", "high", true
		c.req.Anchor, c.req.Tokens, c.req.PreviousID = 6, 870_000, "previous"
		images := []llm.Image{{MediaType: "image/png", Data: []byte("png")}}
		c.add(
			&llm.Input{Context: "<notice>mode: auto</notice>", Text: "Fix “it”\u2028\t\x01 \xff 😀", Images: images},
			&llm.Reply{Text: "Reading.", Calls: []llm.Call{
				{ID: "toolu_01abc", Tool: "read", Args: `{ "z": 1.0, "a": "\u003c" }`},
				{ID: "functions.read:" + strings.Repeat("1", 40), Tool: "a.b", Args: `{"cut`},
			}},
			&llm.Result{CallID: "toolu_01abc", Tool: "read", Images: images},
			&llm.Result{CallID: "functions.read:" + strings.Repeat("1", 40), Tool: "a.b", Text: "No such tool.", Failed: true, Notices: "<notice/>"},
			&llm.Input{Text: "Also this."},
			&llm.Input{Text: "And this."},
			&llm.Reply{Thinking: "Nothing to say."},
			&llm.Effort{Level: "low"},
			&llm.Input{Text: "Go on."},
		).step()

		got, file := <-requests, "testdata/"+tg.name+".golden"
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(file); err != nil || got != string(want) {
			t.Errorf("%s differs (%v):\ngot  %s\nwant %s", file, err, got, want)
		}
	})
}
