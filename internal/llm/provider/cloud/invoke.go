package cloud

import (
	"net/url"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

const invokeModel llm.Workaround = "invoke_model"

const invokeRoute = "/model/"

// Messages is that wire's format as the endpoint takes it.
func Messages(e llm.Endpoint, m llm.Model, usual wire.Format) wire.Format {
	if e.Cloud.Service != "bedrock" {
		return usual
	}
	return invoking{usual, m.ID, e.Cloud.Invoke}
}

// invoking sends Claude's requests to Bedrock's InvokeModel where its Messages route does not serve. The two take the same
// prompt, so a move from one to the other changes nothing that is cached.
type invoking struct {
	wire.Format
	model  string
	always bool
}

func (i invoking) Plan(ask wire.Ask) wire.Plan {
	plan := i.Format.Plan(ask)
	if !i.always && !ask.Workarounds.Has(invokeModel) {
		return plan
	}
	plan.Path = invokeRoute + url.QueryEscape(i.model) + "/invoke-with-response-stream"
	plan.Options = wire.Set(plan.Options, "stream", nil)
	return plan
}

func (i invoking) Remedies() []wire.Remedy {
	return append(i.Format.Remedies(), wire.Remedy{
		Workaround: invokeModel, Change: "using InvokeModel",
		Named: `^$|not.found|model.* does not exist|unknownoperation|not allowed$|this (route|api)|missing authentication token`,
	})
}

// invocation gives the request that InvokeModel takes, which is beside the Messages route and has the headers in its body.
func invocation(e llm.Endpoint, out wire.Outgoing) (llm.Endpoint, wire.Outgoing) {
	const beta = "Anthropic-Beta"
	members := `"anthropic_version":"bedrock-2023-05-31"`
	betas, headers := out.Header[beta], map[string]string{}
	for name, value := range e.Headers {
		if strings.EqualFold(name, beta) {
			betas += "," + value
		} else {
			headers[name] = value
		}
	}
	if list := strings.Fields(strings.ReplaceAll(betas, ",", " ")); len(list) > 0 {
		members += `,"anthropic_beta":` + string(wire.JSON(list))
	}
	base, query, _ := strings.Cut(e.BaseURL, "?")
	e.BaseURL, e.Headers = strings.TrimSuffix(base, "/anthropic")+"?"+query, headers
	_, out = withoutModel(out, members)
	return e, out.WithHeader(beta, "")
}
