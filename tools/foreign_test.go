package tools

import (
	"context"
	"strings"
	"testing"

	"stet/internal/config"
	"stet/internal/llm"
)

func TestCallsThatCanMeanOnlyOneThing(t *testing.T) {
	const edit = `edit {"file":"a","hunks":[{"find":"x","replace":"y"}]}`
	for given, want := range map[string]string{
		`Read {"file_path":"a","offset":"2","limit":5.0}`:                                                                               `read {"file":"a","limit":5,"offset":2}`,
		`functions.read_file "{\"path\":\"a\",\"startLine\":2,\"end_line\":3}"`:                                                         `read {"file":"a","offset":2,"end_line":3}`,
		`Write {"filePath":"a","content":""}`:                                                                                           `write {"file":"a","text":""}`,
		`edit {"file":"a","find":"x","replace":"y"}`:                                                                                    edit,
		`Edit {"file_path":"a","old_string":"x","new_string":"y"}`:                                                                      edit,
		`edit {"path":"a","edits":[{"oldText":"x","newText":"y"}]}`:                                                                     edit,
		`edit {"file":"a","hunks":"[{\"find\":\"x\",\"replace\":\"y\"}]"}`:                                                              edit,
		`MultiEdit {"file":"a","hunks":{"find":"x","replace":"y"},"note":null}`:                                                         edit,
		`edit {"file":"a","hunks":[{"find":1,"replace":""}],"replaceAll":"true"}`:                                                       `edit {"file":"a","hunks":[{"find":"1","replace":"","replace_all":true}]}`,
		`Bash {"command":"ls","description":"List","timeout":5000,"run_in_background":false}`:                                           `bash {"background":false,"command":"ls","timeout":5}`,
		`bash {"command":"ls","timeout":5000}`:                                                                                          `bash {"command":"ls","timeout":5000}`,
		`shell {"command":["bash","-lc","a; b"],"workdir":"c d","timeout_ms":1500}`:                                                     `bash {"command":"cd 'c d' && {\na; b\n}","timeout":1.5}`,
		`Grep {"pattern":"x","-A":2,"-i":true,"include":"*.go"}`:                                                                        `grep {"after":2,"glob":"*.go","pattern":"x","ignore_case":true}`,
		`TodoWrite {"todos":[{"content":"a","status":"in_progress","activeForm":"A"}]}`:                                                 `todo {"items":[{"status":"in_progress","text":"a"}]}`,
		`KillShell {"shell_id":"2"}`:                                                                                                    `job {"action":"kill","id":2}`,
		`Task {"subagent_type":"general-purpose","prompt":"p","description":"d"}`:                                                       `invoke_skill {"skill":"general","task":"p"}`,
		`mcp__git__log {"n":9007199254740993}`:                                                                                          `mcp {"action":"call","input":{"n":9007199254740993},"tool":"git/log"}`,
		`mcp {"server":"git","tool":"log","arguments":{"n":1}}`:                                                                         `mcp {"action":"call","input":{"n":1},"tool":"git/log"}`,
		`mcp {"action":"describe","server":"git","name":"git/log"}`:                                                                     `mcp {"action":"describe","tool":"git/log"}`,
		`mcp {"action":"list","server":"git"}`:                                                                                          `mcp {"action":"list","tool":"git"}`,
		`AskUserQuestion {"questions":[{"question":"q","header":"h","multiSelect":false,"options":[{"label":"a","description":"b"}]}]}`: `ask {"question":"q","responses":["a: b"]}`,
	} {
		name, args, _ := strings.Cut(given, " ")
		if got := Standard(llm.Call{Tool: name, Args: args}); got.Tool+" "+got.Args != want {
			t.Errorf("%s is %s %s, want %s", given, got.Tool, got.Args, want)
		}
	}
}

func TestAnotherNameGetsRoundNoRule(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("private/a", "hidden")
	r.raw("Read", `{"file_path":"private/a"}`).fails("denied")
	r.caller.Limits.Deny = []string{"todo", "write"}
	r.raw("TodoWrite", `{"todos":[]}`).fails("denied")
	r.raw("create_file", `{"path":"b","content":"x"}`).fails("denied")
}

func TestAsk(t *testing.T) {
	r := newFixture(t, config.ModePlan)
	const call = `{"question":"Which?","responses":["a","","b"]}`
	r.raw("ask", call).says("Nobody can answer")
	r.caller.Ask = func(_ context.Context, question string, responses []string) string {
		return question + strings.Join(responses, ",")
	}
	r.raw("ask", call).is("Which?a,b")
	r.raw("ask", `{"question":" "}`).fails("give a question")
}
