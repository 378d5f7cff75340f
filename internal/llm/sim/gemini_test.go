package sim

import (
	"strings"
	"testing"
	"time"
)

func contents(all ...string) string { return `{"contents":` + list(all...) + `}` }

func content(role string, parts ...string) string {
	return `{"role":"` + role + `","parts":` + list(parts...) + `}`
}

func said(name string, size int) string { return content("user", `{"text":"`+sized(name, size)+`"}`) }

func TestGeminiLeavesATailUncached(t *testing.T) {
	r, a := newFixture(t, Options{}), said("A", 5000)
	r.bill(geminiPath, contents(said("small", 4000)), 0, 0)
	r.bill(geminiPath, contents(said("small", 4000), a), 0, 0)
	r.bill(geminiPath, with(contents(a), `"cacheControl":{"mode":"OFF"}`), 0, 0)
	equal(t, field(r.bill(geminiPath, contents(a), 0, 0).body, "usageMetadata.cachedContentTokenCount"), "")
	r.bill(geminiPath, contents(a, said("B", 100)), 5100-2050, 0)
	r.bill(geminiPath, contents(a, said("B", 100), said("C", 2050)), 5100, 0)
	r.wait(10 * time.Minute)
	r.bill(geminiPath, contents(a), 0, 0)
}

func TestGeminiRefuses(t *testing.T) {
	r, hi := newFixture(t, Options{Window: 1000}), said("hi", 10)
	r.Queue(Reply{Calls: []Call{{Tool: "read"}, {Tool: "grep"}}})
	calls := field(r.accept(geminiPath, contents(hi)).body, "candidates.0.content")
	response := func(part string) string {
		call := field(calls, "parts."+part+".functionCall")
		return `{"functionResponse":{"id":` + field(call, "id") + `,"name":` + field(call, "name") + `,"response":{"output":"ok"}}}`
	}
	both := content("user", response("0"), response("1"))
	signed := func(signature string) string {
		return strings.Replace(calls, field(calls, "parts.0.thoughtSignature"), `"`+signature+`"`, 1)
	}
	equal(t, field(calls, "parts.1.thoughtSignature"), "")
	equal(t, r.accept(geminiPath, contents(hi, calls, both)).Prompt.Results()[1].Text, "ok")
	r.accept(geminiPath, contents(hi, signed(""), both, hi))
	r.accept(geminiPath, contents(hi, signed("skip_thought_signature_validator"), both))
	for _, c := range [][2]string{
		{"missing a thought_signature", contents(hi, signed(""), both)},
		{"Corrupted thought signature", contents(hi, signed("AAAA"), both)},
		{"number of function response parts is equal", contents(hi, calls, content("user", response("0")), content("user", response("1")))},
		{"does not match the call", contents(hi, calls, content("user", response("1"), response("0")))},
		{"comes immediately after a function call turn", contents(hi, both)},
		{"ending with a model turn", contents(hi, content("model", `{"text":"a"}`))},
		{"must not be empty", contents(content("user"))},
		{"Unknown name", with(contents(hi), `"tools":[{"functionDeclarations":[{"name":"a","parameters":{"additionalProperties":false}}]}]`)},
		{"MINIMAL", with(contents(hi), `"generationConfig":{"thinkingConfig":{"thinkingLevel":"MINIMAL"}}`)},
		{"The input token count (1001) exceeds the maximum number of tokens allowed (1000)", contents(said("A", 1001))},
	} {
		r.refuse(geminiPath, c[1], c[0])
	}
}
