package doctor

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/connect"
	"stet/internal/text/plain"
	"stet/session/report"
	"stet/session/workspace"
)

// checkModel gets the model's credential, and asks a local server whether it is up.
func checkModel(ctx context.Context, w *workspace.Workspace, ref string) []Finding {
	if ref == "" {
		return []Finding{{Failed, "model", "none is chosen: set a key such as ANTHROPIC_API_KEY, run `stet login`, or pass --model"}}
	}
	_, model, err := connect.Model(w.Config, ref)
	if err != nil {
		return []Finding{{Failed, "model", err.Error()}}
	}
	endpoint, _, _ := connect.Known(w.Config, model.Ref()) // it has just been resolved
	credential, err := endpoint.Credential(ctx, llm.Credential{})
	if err == nil && endpoint.Local {
		_, err = connect.Served(endpoint)
	}
	if err != nil {
		return []Finding{{Failed, "model", w.Copy.Tools.Redact(err.Error())}}
	}
	found := []Finding{{OK, "model", model.Ref() + " (" + report.Model(model) + ")"}}
	if endpoint.Cloud.Kind == "" {
		return found
	}
	found = append(found, Finding{OK, "cloud", describeCloud(endpoint, credential)})
	if model.Prices == nil {
		found = append(found, Finding{Warned, "cloud", plain.Visible(fmt.Sprintf(
			"the model behind this name is unknown, and so are its prices. Name it in config.toml:\n[models.%q]\nbase_model = \"claude-sonnet-5-5\" # or whichever it is", model.Ref()))})
	}
	return found
}

// describeCloud says where requests go and as whom, since many variables and files have a say in that.
func describeCloud(endpoint llm.Endpoint, credential llm.Credential) string {
	address, _ := url.Parse(endpoint.BaseURL) // it was made from a valid one
	text := address.Scheme + "://" + address.Host + address.Path
	if credential.Source != "" {
		text += ", with the credential from " + credential.Source
	}
	if !credential.Expires.IsZero() {
		text += fmt.Sprintf(", which is renewed within %d minutes", int(time.Until(credential.Expires).Minutes()))
	}
	return plain.Line(text, 500)
}
