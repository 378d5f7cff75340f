package sim

import (
	"cmp"
	"strings"
)

// claude is what differs between Anthropic's models.
type claude struct {
	window, output int
	minimum        int    // the shortest prefix that is cached
	thinking       string // the types accepted, the default first
	effort         string // the default
	bound          bool   // signatures are bound to their prefix
	systemMessages bool
	effortMessages bool
	prefill        bool
	forgets        bool // earlier turns' thinking is stripped
}

// claudeName is the family and version in an id of Anthropic's, a gateway's or a cloud's.
func claudeName(id string) string {
	name, _, _ := strings.Cut(strings.ReplaceAll(id[strings.LastIndex(id, "/")+1:], ".", "-"), "@")
	if _, rest, found := strings.Cut(name, "claude-"); found {
		name = rest
	}
	name, _, _ = strings.Cut(name, "-v1")
	name, _, _ = strings.Cut(name, "-20")
	return name
}

// claudeModel describes a model. An unknown one is taken for a current one that accepts any thinking type.
func claudeModel(id string) claude {
	m := claude{window: 1_000_000, output: 128_000, minimum: 512, thinking: "adaptive", effort: "high"}
	name := claudeName(id)
	old := oneOf(name, "haiku-4-5 opus-4-5 opus-4-6 sonnet-4-6 opus-4-7 sonnet-5")
	m.systemMessages = !old
	m.effortMessages = !old && !oneOf(name, "opus-4-8 fable-5")
	m.bound = m.effortMessages && name != "opus-5"
	m.minimum = cmp.Or(map[string]int{
		"opus-4-8": 1024, "sonnet-5": 1024, "sonnet-4-6": 1024, "opus-4-7": 2048, "opus-4-6": 4096, "opus-4-5": 4096, "haiku-4-5": 4096,
	}[name], m.minimum)
	if oneOf(name, "opus-5-5 haiku-5-5") {
		m.effort = "medium"
	}
	switch name {
	case "fable-5", "fable-5-1", "fable-5-2", "opus-5-5", "opus-5-6":
	case "sonnet-5-5", "sonnet-5-6":
		m.thinking = "adaptive between_tools"
	case "haiku-5-5", "opus-5", "sonnet-5":
		m.thinking = "adaptive disabled"
	case "opus-4-7", "opus-4-8":
		m.thinking = "disabled adaptive"
	case "opus-4-6", "sonnet-4-6":
		m.thinking = "disabled adaptive enabled"
	case "haiku-4-5", "opus-4-5":
		m.thinking, m.window, m.output, m.prefill, m.forgets = "disabled enabled", 200_000, 64_000, true, name == "haiku-4-5"
	default:
		m.thinking = "adaptive disabled enabled"
	}
	return m
}

// checkClaude applies the rules that hold for a Claude model on any wire.
func (x *exchange) checkClaude(m claude, automatic string, dropStale bool) *problem {
	p, most := x.prompt, 600
	if m.window <= 200_000 {
		most = 100
	}
	if p.images() > 0 {
		p.salt[messageLayer]++ // the first image costs the messages' cache, though no setting has changed
	}
	bad := cmp.Or(x.checkMarkers(automatic), x.checkImages(most), x.checkThinking(m.bound, dropStale))
	if m.forgets {
		p.drop(ThinkingBlock, p.turnStart())
	}
	return bad
}
