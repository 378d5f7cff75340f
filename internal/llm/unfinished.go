package llm

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// callMarkup is how chat templates begin a call, which a server is meant to take out of the text.
var callMarkup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<(\w+:)?(tool_calls?|function_calls?|tool_use)>\s*([{<\[]|[\w.-]+\s*[{<(])|<function[= ]\s*[\w"]|<invoke name=|` +
		`\[TOOL_CALLS\]\s*(\[|\w+\s*[\[{])|<[|｜](tool.calls?(.section)?.begin|tool_call|python_tag|DSML)[|｜>]|<\|channel\|>commentary to=`)
})

var quotedCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)```.*?```|`[^`\n]*`") })

// Empty reports whether the model finished with nothing to say and nothing to do.
func (r *Reply) Empty() bool {
	return r.Stop == StopDone && len(r.Calls) == 0 && strings.TrimSpace(r.Text) == ""
}

// LeftCallInText reports whether the model finished by writing a call where the server did not see it as one. Markup that
// is quoted as code does not count, nor does a call that the model only considered in the middle of its thinking.
func (r *Reply) LeftCallInText(tools []Tool) bool {
	if r.Stop != StopDone || len(r.Calls) > 0 {
		return false
	}
	hasMarkup := func(text string) bool {
		return strings.ContainsAny(text, "<[") && callMarkup().MatchString(quotedCode().ReplaceAllString(text, ""))
	}
	if hasMarkup(r.Text) || (r.Empty() || strings.HasSuffix(strings.TrimSpace(r.Thinking), ">")) && hasMarkup(r.Thinking) {
		return true
	}
	// Some models give the bare JSON of a call as their whole reply.
	if !strings.HasPrefix(strings.TrimSpace(r.Text), "{") {
		return false
	}
	text := strings.Join(strings.Fields(r.Text), "")
	return slices.ContainsFunc(tools, func(t Tool) bool {
		return strings.HasPrefix(text, `{"name":"`+t.Name+`","arguments":`) || strings.HasPrefix(text, `{"name":"`+t.Name+`","parameters":`)
	})
}
