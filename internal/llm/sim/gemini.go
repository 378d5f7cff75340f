package sim

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

// gemini is the generateContent wire.
type gemini struct {
	*exchange
	request geminiRequest
	version float64 // of the model
}

type geminiRequest struct {
	Tools []struct {
		Functions []raw `json:"functionDeclarations"`
	} `json:"tools"`
	System     raw   `json:"systemInstruction"`
	Contents   []raw `json:"contents"`
	ToolConfig struct {
		Calling struct {
			Mode    string   `json:"mode"`
			Allowed []string `json:"allowedFunctionNames"`
		} `json:"functionCallingConfig"`
	} `json:"toolConfig"`
	Generation struct {
		MaxOutput int `json:"maxOutputTokens"`
		Thinking  struct {
			Include bool   `json:"includeThoughts"`
			Level   string `json:"thinkingLevel"`
			Budget  raw    `json:"thinkingBudget"`
		} `json:"thinkingConfig"`
		Temperature raw `json:"temperature"`
		TopP        raw `json:"topP"`
		TopK        raw `json:"topK"`
	} `json:"generationConfig"`
	CacheControl struct {
		Mode string `json:"mode"`
	} `json:"cacheControl"`
}

func (g *gemini) parse() *problem {
	r, p := &g.request, g.prompt
	p.Wire, g.history = "gemini", "contents"
	model, method, _ := strings.Cut(path.Base(g.r.URL.Path), ":")
	g.version, g.streams = generation(model, "gemini-"), method == "streamGenerateContent"
	if bad := cmp.Or(g.open(model, 1<<20), strict(g.body, r)); bad != nil {
		return bad
	}
	var functions []raw
	for _, tool := range r.Tools {
		functions = append(functions, tool.Functions...)
	}
	if bad := cmp.Or(
		g.add("functionDeclarations", functions, geminiFunction),
		g.add("systemInstruction", lone(r.System), func(v raw) ([]Block, *problem) { return geminiContent(v, true) }),
		g.add("contents", r.Contents, func(v raw) ([]Block, *problem) { return geminiContent(v, false) }),
	); bad != nil {
		return bad
	}
	thinking := r.Generation.Thinking
	g.limit, g.ping, g.thinks = r.Generation.MaxOutput, r.Generation.MaxOutput == 1, string(thinking.Budget) != "0"
	r.ToolConfig.Calling.Mode = cmp.Or(r.ToolConfig.Calling.Mode, "AUTO")
	p.set(toolLayer, "toolConfig", string(encode(r.ToolConfig)))
	p.set(toolLayer, "thinking", strings.ToUpper(thinking.Level)+string(thinking.Budget))
	g.policy = g.cachePolicy
	return cmp.Or(g.checkSettings(), g.checkResponses(), g.checkSignatures())
}

func (g *gemini) cachePolicy(l *lookup) {
	switch {
	case g.version >= 4:
		geminiPolicy(l)
	case g.version >= 3:
		prefixPolicy(4096, 1, 5*time.Minute)(l)
	default:
		prefixPolicy(2048, 1, 5*time.Minute)(l)
	}
	if g.request.CacheControl.Mode == "OFF" {
		l.keeps, l.pathTTL = nil, 0
	}
}

func (g *gemini) checkSettings() *problem {
	r, levels := &g.request, "LOW MEDIUM HIGH"
	switch {
	case g.streams && g.r.URL.Query().Get("alt") != "sse":
		return invalid("The simulator streams only with alt=sse.")
	case g.limit < 0 || g.limit > 65536:
		return unsupported("maxOutputTokens", fmt.Sprint(g.limit))
	case g.version < 3:
		levels = ""
	case g.version < 4:
		levels += " MINIMAL"
	case present(r.Generation.Thinking.Budget):
		return unsupported("thinkingBudget", string(r.Generation.Thinking.Budget))
	case len(g.prompt.sinceOutput()) == 0 && len(r.Contents) > 0:
		return invalid("Requests ending with a model turn are not supported.")
	case !oneOf(g.prompt.Model, "gemini-4-carbon gemini-4-argon"):
		levels += " XHIGH"
	}
	return cmp.Or(
		choice("thinkingLevel", strings.ToUpper(r.Generation.Thinking.Level), levels),
		choice("functionCallingConfig.mode", r.ToolConfig.Calling.Mode, "AUTO ANY NONE VALIDATED"),
		choice("cacheControl.mode", r.CacheControl.Mode, "OFF"),
	)
}

// checkResponses wants the calls of each content answered by the next, in order. Ids are optional on this wire.
func (g *gemini) checkResponses() *problem {
	var open []*Block
	for i := range g.prompt.Blocks {
		b := &g.prompt.Blocks[i]
		if len(open) > 0 && b.message > open[0].message+1 {
			break
		}
		switch {
		case b.Kind == CallBlock:
			open = append(open, b)
		case b.Kind != ResultBlock:
		case len(open) == 0 && (b.opens || g.prompt.Blocks[i-1].Kind != ResultBlock):
			return broken(strayResult, b.ID)
		case len(open) == 0 || b.message != open[0].message+1:
			return broken(unanswered, b.ID)
		case b.Tool != open[0].Tool || b.ID != open[0].ID:
			return invalid("The function response %q (%s) does not match the call %q (%s).", b.Tool, b.ID, open[0].Tool, open[0].ID)
		default:
			open = open[1:]
		}
	}
	if len(open) > 0 {
		return broken(unanswered, open[0].ID)
	}
	return nil
}

func (g *gemini) checkSignatures() *problem {
	const skip = "skip_thought_signature_validator"
	passes := []string{"", skip, base64.StdEncoding.EncodeToString([]byte(skip))}
	model, turn, step := hash(g.prompt.Model), g.prompt.turnStart(), -1
	for i := range g.prompt.Blocks {
		b := &g.prompt.Blocks[i]
		if !slices.Contains(passes, b.signature) && (b.seal == nil || b.seal.Model != model || b.seal.Text != hash(b.Tool)) {
			return invalid("Corrupted thought signature.")
		}
		if b.Kind == CallBlock && b.message != step {
			step = b.message
			if b.signature == "" && i >= turn && g.version >= 3 {
				return invalid("Function call `%s` in the %d. content block is missing a thought_signature.", b.Tool, b.message)
			}
		}
	}
	return nil
}
