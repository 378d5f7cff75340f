package cli_test

import "strings"

// These mirror the documented JSON rather than import it, so that a renamed key fails here.

type usage struct {
	Read   *int     `json:"read"`
	Write  *int     `json:"write"`
	Miss   *int     `json:"miss"`
	Output *int     `json:"output"`
	Cost   *float64 `json:"cost"`
	Hit    *float64 `json:"hit"`
}

type result struct {
	Type    string `json:"type"`
	Session string `json:"session"`
	Node    string `json:"node"`
	Text    string `json:"text"`
	Usage   usage  `json:"usage"`
	Error   string `json:"error"`

	Attempts []attempt `json:"attempts"`
}

type attempt struct {
	Node   string `json:"node"`
	Passed *bool  `json:"passed"`
	Usage  usage  `json:"usage"`
	Error  string `json:"error"`
}

type node struct {
	ID     string  `json:"id"`
	Parent *string `json:"parent"`
	Kind   string  `json:"kind"`
	Text   string  `json:"text"`
	Head   bool    `json:"head"`
}

type summary struct {
	ID      string `json:"id"`
	Prompts int    `json:"prompts"`
	Problem string `json:"problem"`
}

func (u user) resultOf(o outcome) result {
	u.t.Helper()
	lines := strings.TrimSuffix(o.out, "\n")
	r := decode[result](u.t, lines[strings.LastIndexByte(lines, '\n')+1:])
	equal(u.t, "the last event", r.Type, "result")
	return r
}

// turnArgs run one turn with no sandbox, so that it goes the same way on every machine.
func turnArgs(args ...string) []string {
	return append([]string{"--json", "--mode", "yolo", "-p"}, args...)
}

func (u user) turn(args ...string) result {
	u.t.Helper()
	return u.resultOf(u.exits(0, u.run(turnArgs(args...)...)))
}

func (u user) tree() []node {
	u.t.Helper()
	return decode[[]node](u.t, u.ok("tree", "--json"))
}

func (u user) sessions() []summary {
	u.t.Helper()
	return decode[[]summary](u.t, u.ok("sessions", "--json"))
}
