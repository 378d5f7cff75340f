package sim

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func toolUse(id string) string {
	return `{"type":"tool_use","id":"` + id + `","name":"read","input":{}}`
}

func toolResult(id string) string {
	return `{"type":"tool_result","tool_use_id":"` + id + `","content":"ok"}`
}

func imagePart(width int) string {
	return `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + picture(width, 1) + `"}}`
}

func TestAnthropicRefuses(t *testing.T) {
	hi, short, call := message("user", text("hi")), mark(text("a"), "5m"), message("assistant", toolUse("a"))
	result, system := message("user", toolResult("a")), message("system", text("note"))
	for _, c := range [][2]string{
		{"ids were found without", sonnet(hi, call, hi)},
		{"ids were found without", sonnet(hi, call, message("user", text("first"), toolResult("a")))},
		{"ids were found without", sonnet(hi, message("assistant", toolUse("a"), toolUse("b")), result)},
		{"unexpected `tool_use_id`", sonnet(result)},
		{"ids must be unique", sonnet(hi, call, result, call, result)},
		{"String should match pattern", sonnet(hi, message("assistant", toolUse("a.b")), hi)},
		{"messages.0.content.0: text content blocks must be non-empty", sonnet(message("user", text("")))},
		{"must contain non-whitespace text", sonnet(message("user", text(" \n")))},
		{"cannot be set for empty text blocks", sonnet(message("user", mark(text(""), "5m")))},
		{"non-empty content", sonnet(message("user"))},
		{"A maximum of 4 blocks", sonnet(message("user", short, short, short, short, short))},
		{"A maximum of 4 blocks", mark(sonnet(message("user", short, short, short, short, text("b"))), "5m")},
		{"another ttl", mark(sonnet(message("user", short)), "1h")},
		{"must not come after a ttl='5m'", sonnet(message("user", short, mark(text("b"), "1h")))},
		{"assistant message prefill", sonnet(hi, message("assistant", text("Sure")))},
		{"final block in an assistant message", sonnet(hi, message("assistant", `{"type":"redacted_thinking","data":"x"}`), hi)},
		{"Invalid `signature`", sonnet(hi, message("assistant", `{"type":"redacted_thinking","data":"x"}`, text("a")), hi)},
		{"colour: Extra inputs are not permitted", with(sonnet(hi), `"colour":1`)},
		{"messages.0.content.0.id: Extra inputs", sonnet(message("user", with(text("a"), `"id":"x"`)))},
		{"Extra inputs", sonnet(hi, `{"role":"system","content":[],"output_config":{"effort":"low"}}`)},
		{"not supported for this model", with(sonnet(hi), `"tool_choice":{"type":"any"}`)},
		{"not supported for this model", with(sonnet(hi), `"thinking":{"type":"disabled"}`)},
		{"temperature", with(sonnet(hi), `"temperature":1`)},
		{"0 cannot be used with streaming", with(strings.Replace(sonnet(hi), "1000", "0", 1), `"stream":true`)},
		{"max_tokens: Field required", `{"model":"claude-sonnet-5-5","messages":[` + hi + `]}`},
		{"must directly follow a user message", sonnet(system)},
		{"must be last or be followed by an assistant", sonnet(hi, system, hi)},
		{"Unexpected role", strings.Replace(sonnet(hi, system), "5-5", "5", 1)},
		{"image_dimensions_too_large", sonnet(message("user", imagePart(8001)))},
		{"many-image requests", sonnet(message("user", slices.Repeat([]string{imagePart(2001)}, 21)...))},
		{"Too many images", sonnet(message("user", slices.Repeat([]string{imagePart(1)}, 601)...))},
		{"Could not process image", sonnet(message("user", strings.Replace(imagePart(1), "png", "jpeg", 1)))},
		{"prompt is too long: 5001 tokens > 5000 maximum", sonnet(message("user", text(sized("a", 5001))))},
		{"at least one message", sonnet()},
		{"not valid JSON", "{"},
	} {
		newFixture(t, Options{Window: 5000}).refuse(messagesPath, c[1], c[0])
	}
}

// numbered gives a message of 600-token blocks with a marker on the last.
func numbered(count int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = text(sized(fmt.Sprint(i), 600))
	}
	parts[count-1] = mark(parts[count-1], "5m")
	return message("user", parts...)
}

func TestLookBack(t *testing.T) {
	for position, read := range map[int]int{34: 15 * 600, 35: 0, 14: 0} {
		r := newFixture(t, Options{})
		r.bill(messagesPath, sonnet(numbered(15)), 0, 15*600)
		r.bill(messagesPath, sonnet(numbered(position)), read, position*600-read)
	}
}

func TestRunsOfCallsAreOnePosition(t *testing.T) {
	r, calls, results := newFixture(t, Options{}), make([]string, 25), make([]string, 25)
	for i := range calls {
		calls[i], results[i] = toolUse(fmt.Sprint(i)), toolResult(fmt.Sprint(i))
	}
	first := message("user", text(sized("a", 600)))
	r.bill(messagesPath, mark(sonnet(first), "5m"), 0, 600)
	equal(t, r.accept(messagesPath, mark(sonnet(first, message("assistant", calls...), message("user", results...)), "5m")).Read, 600)
}

func TestMarkerLifetimes(t *testing.T) {
	a, b := text(sized("a", 1000)), text(sized("b", 500))
	r := newFixture(t, Options{})
	r.bill(messagesPath, sonnet(message("user", a)), 0, 0)
	r.bill(messagesPath, sonnet(message("user", mark(b, "5m"))), 0, 0) // below the minimum
	body := sonnet(message("user", mark(a, "1h"), mark(b, "5m"), text(sized("c", 10))))
	first := r.bill(messagesPath, body, 0, 1500)
	equal(t, first.Usage, Usage{Write: 1500, WriteLong: 1000, Miss: 10, Output: 5})
	equal(t, math.Round(first.Cost*1e6), 1000*4+500*2.5+10*2+5*10)
	equal(t, field(first.body, "usage.cache_creation.ephemeral_1h_input_tokens"), "1000")
	for range 3 {
		r.wait(4 * time.Minute)
		ping := r.bill(messagesPath, strings.Replace(body, `"max_tokens":1000`, `"max_tokens":0`, 1), 1500, 0)
		equal(t, fmt.Sprint(ping.Kind, ping.Output, field(ping.body, "content"), field(ping.body, "stop_reason")), `ping0[]"max_tokens"`)
	}
	r.wait(5 * time.Minute)
	r.bill(messagesPath, body, 1000, 500)
	r.wait(time.Hour)
	r.bill(messagesPath, body, 0, 1500)
}

func TestShortEntryUnderLongMarker(t *testing.T) {
	r, a := newFixture(t, Options{}), text(sized("a", 1000))
	r.bill(messagesPath, sonnet(message("user", mark(a, "5m"))), 0, 1000)
	r.bill(messagesPath, sonnet(message("user", mark(a, "1h"))), 1000, 0)
	r.bill(messagesPath, sonnet(message("user", a, mark(text(sized("b", 100)), "1h"))), 0, 1100)
	r.wait(6 * time.Minute)
	r.bill(messagesPath, sonnet(message("user", mark(a, "5m"))), 0, 1000)
}

func TestReadThrough(t *testing.T) {
	for off, read := range map[bool]int{false: 600, true: 0} {
		r := newFixture(t, Options{NoReadThrough: off, TTL: time.Minute})
		r.accept(messagesPath, sonnet(numbered(1)))
		for range 3 {
			r.accept(messagesPath, sonnet(numbered(2)))
			r.wait(40 * time.Second)
		}
		r.bill(messagesPath, sonnet(numbered(1)), read, 600-read)
	}
}

func TestWhatAChangeLoses(t *testing.T) {
	system := `"system":` + list(mark(text(sized("system", 1000)), "5m"))
	for fields, read := range map[string]int{
		`"tool_choice":{"type":"auto"},"output_config":{"effort":"high"}`: 1600,
		`"tool_choice":{"type":"none"}`:                                   1000,
		`"speed":"fast"`:                                                  0,
		`"output_config":{"effort":"low"}`:                                0,
		`"tools":[{"name":"read","input_schema":{}}]`:                     0,
	} {
		r, body := newFixture(t, Options{}), with(sonnet(numbered(1)), system)
		first, second := r.accept(messagesPath, body), r.accept(messagesPath, with(body, fields))
		equal(t, second.Read, read)
		equal(t, second.Prompt.Extends(first.Prompt) == nil, read == 1600)
		r.bill(messagesPath, with(sonnet(numbered(1), message("user", imagePart(1))), system), 1000, 600)
	}
}

func TestThinkingIsBoundToItsPrefix(t *testing.T) {
	r := newFixture(t, Options{Script: func(*Prompt) Reply { return Reply{Thinking: "Hmm, let me see.", Text: "Yes."} }})
	hi, history := message("user", text("hi")), []string{}
	for range 3 {
		history = append(history, hi)
		a := r.accept(messagesPath, with(sonnet(history...), `"thinking":{"type":"adaptive","display":"summarized"}`))
		history = append(history, `{"role":"assistant","content":`+field(a.body, "content")+`}`)
	}
	history = append(history, hi)
	without := func(at ...int) string {
		edited := slices.Clone(history)
		for _, i := range at {
			edited[i] = message("assistant", text("Yes."))
		}
		return sonnet(edited...)
	}
	whole := newFixture(t, Options{}).accept(messagesPath, without())
	r.accept(messagesPath, without(1))
	r.accept(messagesPath, without(5))
	r.refuse(messagesPath, without(3), "messages.5.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation")
	r.refuse(messagesPath, strings.Replace(without(), "Hmm", "Hm", 1), "cannot be modified")
	edited := with(without(), `"system":"New."`)
	r.refuse(messagesPath, edited, "bound to a different conversation")
	if other := r.accept(messagesPath, strings.Replace(without(), "sonnet", "opus", 1)); other.Miss >= whole.Miss || other.Prompt.Contains("Hmm") {
		t.Error("another model's thinking was not dropped")
	}
	edited = with(edited, `"thinking":{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}}`)
	r.refuse(messagesPath, edited, "Extra inputs")
	r.header.Set("Anthropic-Beta", bindingBeta)
	a := r.accept(messagesPath, edited)
	equal(t, a.Prompt.Contains("Hmm"), false)
	equal(t, field(a.body, "content.0.thinking"), `""`)
}

func TestAppendedEffortKeepsTheCache(t *testing.T) {
	r := newFixture(t, Options{})
	r.header.Set("Anthropic-Beta", effortBeta)
	r.accept(messagesPath, sonnet(numbered(1)))
	r.bill(messagesPath, sonnet(numbered(1), `{"role":"system","content":[],"output_config":{"effort":"low"}}`, message("user", text("b"))), 600, 0)
}

func TestAnthropicDiagnostics(t *testing.T) {
	r, body := newFixture(t, Options{}), sonnet(numbered(2))
	id := field(r.accept(messagesPath, with(body, `"diagnostics":{"previous_message_id":null}`)).body, "id")
	for _, c := range [][3]string{
		{sonnet(numbered(3)), id, ""},
		{body, `"msg_0"`, `"previous_message_not_found"`},
		{sonnet(numbered(1)), id, `"messages_changed"`},
		{with(body, `"system":"a"`), id, `"system_changed"`},
		{with(body, `"tools":[{"name":"a","input_schema":{}}]`), id, `"tools_changed"`},
		{strings.Replace(body, "sonnet", "opus", 1), id, `"model_changed"`},
		{with(body, `"tool_choice":{"type":"none"}`), id, `"unavailable"`},
	} {
		a := r.accept(messagesPath, with(c[0], `"diagnostics":{"previous_message_id":`+c[1]+`}`))
		equal(t, field(a.body, "diagnostics.cache_miss_reason.type"), c[2])
	}
}
