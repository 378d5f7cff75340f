package provider_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
	"stet/internal/llm/sim"
)

// playTurn checks that a turn is read as the model meant it, billed as the server billed it and cached.
func playTurn(t *testing.T, tg target, departures ...sim.Departure) {
	t.Helper()
	script := []sim.Reply{
		{Thinking: "Is a < b? See </thin> both.", Text: "Reading <them>.", Calls: reads("a.go", "a long name with {braces} in it.go")},
		{Calls: []sim.Call{{Tool: "read"}, {Tool: "read", Args: `{"file":"a.go","more":[{"file":"b"},{"file":"c"}]}`}}},
		{Calls: reads("same.go", "same.go")},
		{Thinking: "Enough.", Text: "They agree."},
	}
	c, server := tg.simulate(t, script...)
	server.Set(func(o *sim.Options) { o.Departures = departures })
	c.req.Prefix.System, c.req.Prefix.Project = strings.Repeat("Work with care. ", 1200), ""
	c.say("Go.")
	before := 0
	for i, want := range script {
		resp := c.step()
		text, thinking, retries := c.shown()
		sameCalls := slices.EqualFunc(resp.Reply.Calls, want.Calls, func(g llm.Call, w sim.Call) bool {
			return g.Tool == w.Tool && (g.Args == w.Args || w.Args == "" && g.Args == "{}")
		})
		if !sameCalls || resp.Reply.Text != want.Text || text != want.Text || thinking != want.Thinking || len(retries) > 0 {
			t.Fatalf("%q, step %d: got %+v, showed %q and %q, with the retries %v", departures, i, resp.Reply, thinking, text, retries)
		}
		entry := last(server)
		wantBilled(t, resp.Usage, entry)
		if billed := resp.Usage.Billed; tg.name == "openrouter" && (billed == nil || math.Abs(*billed-entry.Cost) > 1e-12) {
			t.Errorf("%q: the cost was not read", departures)
		}
		wantRead(t, fmt.Sprint(departures), resp.Usage, before)
		before = resp.Usage.Prompt()
		c.answer(resp.Reply, "ok")
	}
}

func TestEveryDepartureIsReadAsTheModelMeantIt(t *testing.T) {
	each(t, append(wires(), named("openrouter"), named("litellm"), named("fleet")), func(t *testing.T, tg target) {
		for _, departure := range sim.Departures() {
			playTurn(t, tg, departure)
		}
	})
}

func TestDeparturesMayComeTogether(t *testing.T) {
	each(t, append(wires(), named("fleet")), func(t *testing.T, tg target) {
		random := rand.New(rand.NewPCG(3, 4))
		for range 25 {
			some := slices.DeleteFunc(sim.Departures(), func(d sim.Departure) bool { return d == sim.NotStreamed || random.IntN(3) > 0 })
			if slices.Contains(some, sim.MovingIDs) { // nothing would then tell a named fragment from a new call
				some = slices.DeleteFunc(some, func(d sim.Departure) bool { return d == sim.RepeatedNames || d == sim.MovingIndexes })
			}
			playTurn(t, tg, some...)
		}
	})
}

// piece is a chat delta with one fragment of a call. What is empty or negative is left out.
func piece(index int, id, name, args string) string {
	fragment := fmt.Sprintf(`{"index":%d,"id":%q,"function":{"name":%q,"arguments":%s}}`, index, id, name, wire.JSON(args))
	return `{"tool_calls":[` + strings.Replace(fragment, `"index":-1,`, "", 1) + `]}`
}

func TestOddStreamsGiveTheCallsThatWereMeant(t *testing.T) {
	const a, b = `{"file":"a"}`, `{"file":"b"}`
	calls := func(deltas ...string) string { return chat("tool_calls", deltas...) }
	use := func(input string) string {
		return `{"type":"tool_use","id":"toolu_abcdef","name":"read","input":` + input + `}`
	}
	added := `{"type":"response.output_item.added","item":{"type":"function_call","call_id":"call_abcdef","name":"read","arguments":""}}`
	streamed := events(added, `{"type":"response.function_call_arguments.delta","delta":`+string(wire.JSON(a))+`}`)
	for name, test := range map[string]struct {
		target, stream string
		want           []string
	}{
		"again, spaced otherwise":  {"deepseek", calls(piece(0, "c1", "read", a), piece(1, "c1", "read", `{ "file": "a" }`)), []string{a}},
		"again, without an id":     {"fleet", calls(piece(0, "", "read", a), piece(0, "", "read", a)), []string{a}},
		"again after the finish":   {"fleet", strings.TrimSuffix(calls(piece(0, "c1", "read", a)), "data: [DONE]\n\n") + calls(piece(0, "c1", "read", a)), []string{a}},
		"both again, at index 0":   {"fleet", calls(piece(0, "c1", "read", a), piece(1, "c2", "read", b), piece(0, "c1", "read", a), piece(0, "c2", "read", b)), []string{a, b}},
		"whole after half":         {"fleet", calls(piece(0, "c1", "read", `{"file":`), piece(0, "", "", a)), []string{a}},
		"all so far in each piece": {"fleet", calls(piece(0, "c1", "read", `{"fi`), piece(0, "", "", `{"file":"`), piece(0, "", "", a)), []string{a}},
		"{} at the end":            {"fleet", calls(piece(0, "c1", "read", a), piece(0, "", "", "{}")), []string{a}},
		"run together":             {"fleet", calls(piece(0, "", "read", a+b)), []string{a, b}},
		"one id for all":           {"deepseek", calls(piece(0, "c", "read", ""), piece(1, "c", "read", ""), piece(1, "c", "", b), piece(0, "c", "", a)), []string{a, b}},
		"no index":                 {"fleet", calls(piece(-1, "c1", "read", `{"file"`), piece(-1, "c2", "read", ""), piece(-1, "c2", "", b), piece(-1, "c1", "", `:"a"}`)), []string{a, b}},
		"the name in pieces":       {"fleet", calls(piece(0, "c1", "re", ""), piece(0, "", "ad", ""), piece(0, "", "", a)), []string{a}},
		"the name last":            {"fleet", calls(piece(0, "c1", "", a), piece(1, "c2", "", b), piece(0, "", "read", ""), piece(1, "", "read", "")), []string{a, b}},
		"encoded twice":            {"fleet", calls(piece(0, "c1", "read", string(wire.JSON(a)))), []string{a}},
		"a cut inner object":       {"fleet", calls(piece(0, "c1", "read", `{"edits":[`), piece(0, "", "", a)), []string{`{"edits":[` + a}},
		"the older form":           {"fleet", chat("function_call", `{"function_call":{"name":"read","arguments":"{\"file\":\"a\"}"}}`), []string{a}},
		"an empty block first":     {"anthropic", claude("tool_use", use("{}"), use(a)), []string{a}},
		"no message_stop":          {"anthropic", strings.TrimSuffix(claude("tool_use", use(a)), events(`{"type":"message_stop"}`)), []string{a}},
		"no finished item":         {"openai", streamed + gpt("completed"), []string{a}},
		"an item without them":     {"openai", streamed + gpt("completed", `{"type":"function_call","call_id":"call_abcdef","name":"read"}`), []string{a}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			ids := map[string]bool{}
			for _, call := range named(test.target).talkTo(t, canned(test.stream), brisk()).say("Go.").step().Reply.Calls {
				got, ids[call.ID] = append(got, strings.TrimPrefix(call.Tool+call.Args, "read")), true
			}
			if !slices.Equal(got, test.want) || len(ids) != len(got) {
				t.Errorf("got %q with the ids %v", got, ids)
			}
		})
	}
}

func TestOddFramingDoesNotCostTheReply(t *testing.T) {
	const hello, stop = `{"choices":[{"delta":{"content":"Hello."}}]}`, `{"choices":[{"finish_reason":"stop"}]}`
	for name, stream := range map[string]string{
		"no blank line at the end":  events(hello) + "data: " + stop,
		"no blank lines at all":     "data: " + hello + "\ndata: " + stop + "\ndata: [DONE]\n",
		"one object a line":         hello + "\n" + stop + "\n",
		"a list":                    "[" + hello + "," + stop + "]",
		"a byte order mark":         "\uFEFF" + events(hello, stop),
		"damage after the finish":   events(hello, stop, `{"usage":{"cost":NaN}}`),
		"an error after the finish": events(hello, stop, `{"error":{"message":"could not log the request"}}`),
		"members of other types":    events(`{"id":7,"error":false,"usage":[],"choices":[{"delta":{"content":"Hello.","reasoning":{"a":1},"tool_calls":{},"refusal":false}}]}`, stop),
		"the message again":         events(hello, `{"choices":[{"delta":{"content":""},"message":{"content":"Hello."},"finish_reason":"stop"}]}`),
		"thinking among the parts":  events(`{"choices":[{"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"Hello."}]}}]}`, stop),
	} {
		c := named("fleet").talkTo(t, canned(stream), brisk())
		resp, err := c.say("Go.").try(t.Context())
		if _, _, retries := c.shown(); err != nil || resp.Reply.Text != "Hello." || len(retries) > 0 {
			t.Errorf("%s: got %+v, %v", name, resp.Reply, err)
		}
	}
}

func TestACallThatWasCutDoesNotPassForFinished(t *testing.T) {
	stream := events(`{"choices":[{"delta":`+piece(0, "c1", "read", `{"file":"a`)+`}]}`, "[DONE]")
	_, err := named("fleet").talkTo(t, canned(stream), brisk()).say("Go.").try(t.Context())
	wantFault(t, err, llm.FaultUnavailable, "incomplete", "tried 3 times")
}

func TestTagsAreFoundHoweverTheTextIsSplit(t *testing.T) {
	for text, want := range map[string][2]string{
		"\n<think>a </b> <</think>\n\nYes <think>.": {"a </b> <", "Yes <think>."},
		"<thinking>Hm.</thinking>Yes.":              {"Hm.", "Yes."},
		" <thin ice> and <think>":                   {"", " <thin ice> and <think>"},
		"<th":                                       {"", "<th"},
	} {
		for size := 1; size <= len(text); size++ {
			var deltas []string
			for chunk := range slices.Chunk([]byte(text), size) {
				deltas = append(deltas, `{"content":`+string(wire.JSON(string(chunk)))+`}`)
			}
			c := named("fleet").talkTo(t, canned(chat("stop", deltas...)), brisk())
			reply := c.say("Go.").step().Reply
			if replayed := string(c.req.History[1].Data); [2]string{reply.Thinking, reply.Text} != want || !strings.Contains(replayed, string(wire.JSON(text))) {
				t.Fatalf("%q in pieces of %d gave %+v and is sent back as %s", text, size, reply, replayed)
			}
		}
	}
}

func TestCountsAndCostsAreFoundUnderEveryName(t *testing.T) {
	for usage, want := range map[string]string{ // read, write, miss, billed
		`"prompt_tokens":100,"cached_tokens":60`: "60 0 40 ?",
		`"prompt_tokens":100,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"prompt_tokens_details":{"cached_tokens":0}`: "60 30 10 ?",
		`"prompt_tokens":70,"cache_read_input_tokens":60,"cache_creation_input_tokens":30`:                                              "60 30 10 ?",
		`"prompt_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30`:                                              "60 30 10 ?",
		`"prompt_tokens":9,"cost":0,"is_byok":true,"cost_details":{"upstream_inference_cost":0.5}`:                                      "0 0 9 0.5",
		`"prompt_tokens":9,"cost":0.025,"cost_details":{"upstream_inference_cost":0.5}`:                                                 "0 0 9 0.525",
		`"prompt_tokens":9,"cost":0.5,"is_byok":false,"cost_details":{"upstream_inference_cost":0.5}`:                                   "0 0 9 0.5",
		`"prompt_tokens":9,"cost":"0.25"`:        "0 0 9 0.25",
		`"prompt_tokens":9,"cost":{"credits":3}`: "0 0 9 ?",
	} {
		stream := events(`{"choices":[{"delta":{"content":"Hi."},"finish_reason":"stop"}],"usage":{` + usage + `}}`)
		u, billed := named("fleet").talkTo(t, canned(stream), brisk()).say("Go.").step().Usage, "?"
		if u.Billed != nil {
			billed = fmt.Sprint(*u.Billed)
		}
		if got := fmt.Sprint(u.Read, u.Write, u.Miss, " ", billed); got != want {
			t.Errorf("%s gave %s", usage, got)
		}
	}
}
