package accounts

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm/sim"
)

// unsupported are fragments of what a plan does not take.
var unsupported = []string{
	`"max_output_tokens"`, `"temperature"`, `"metadata"`, `"user":`, `"prompt_cache_retention"`, `"prompt_cache_options"`,
	`"prompt_cache_breakpoint"`, `"configuration_update"`, `"role":"system"`, `"previous_response_id"`,
}

var statuses = map[string]int{
	"usage_limit_exceeded": 429, "workplace_individual_usage_limit_exceeded": 429, "user_not_eligible": 403, "invalid_user": 401,
	"usage_unavailable": 503, "user_unavailable": 503, "unsupported_capability": 400,
}

func planError(code, param string) string {
	return fmt.Sprintf(`{"code":"subscription_sharing_%s","message":"The request was not served.","param":%q}`, code, param)
}

func refusePlan(code, param string) answer {
	return answer{statuses[code], `{"error":` + planError(code, param) + `}`}
}

// admit echoes a wrong token, as some servers do.
func (s *Server) admit(r *http.Request) answer {
	if token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); !s.access[token] {
		return answer{http.StatusUnauthorized, fmt.Sprintf(`{"error":{"code":"token_expired","message":"%s has expired"}}`, token)}
	}
	return answer{}
}

func (s *Server) listModels(r *http.Request) answer {
	if refused := s.admit(r); refused.status != 0 {
		return refused
	}
	offered := s.opts.Models
	if offered == nil {
		offered = []string{"gpt-6.2-sol"}
	}
	models := []map[string]string{{"slug": "unlisted", "visibility": "hide"}}
	for _, slug := range offered {
		models = append(models, map[string]string{"slug": slug, "visibility": "list"})
	}
	return answer{http.StatusOK, `{"models":` + encode(models) + `}`}
}

// admitCall gives the zero answer for a request that goes on to the model.
func (s *Server) admitCall(r *http.Request) answer {
	s.log.Calls++
	if refused := s.admit(r); refused.status != 0 || len(s.opts.Failures) == 0 {
		return refused
	}
	code := s.opts.Failures[0]
	s.opts.Failures = s.opts.Failures[1:]
	if s.opts.FailInStream {
		return answer{http.StatusOK, `data: {"type":"response.failed","response":{"status":"failed","error":` + planError(code, "") + "}}\n\n"}
	}
	return refusePlan(code, "")
}

// respond takes the tools out of their namespace for the simulator, and puts its calls into it.
func (s *Server) respond(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body) // a body that is cut is refused below
	if refused := s.locked(s.admitCall, r); refused.status != 0 {
		refused.send(w)
		return
	}
	var flat bool
	s.Set(func(o *Options) { flat = o.RefuseNamespace })
	body, inNamespace, wrong := withoutNamespace(string(data), flat)
	if wrong != "" {
		refusePlan("unsupported_capability", wrong).send(w)
		return
	}
	onward := httptest.NewRequestWithContext(r.Context(), http.MethodPost, r.URL.Path, strings.NewReader(body))
	onward.Header.Set("Content-Type", "application/json")
	onward.Header.Set("Authorization", "Bearer "+sim.Key)
	recorded := httptest.NewRecorder()
	s.models.ServeHTTP(recorded, onward)
	w.Header()["Content-Type"] = nil // the plan's stream may come without one
	w.WriteHeader(recorded.Code)
	_, _ = io.WriteString(w, strings.ReplaceAll(recorded.Body.String(), call, call+inNamespace))
}

const call = `"type":"function_call"`

// withoutNamespace also gives the member that names the namespace in a call, or else what is wrong with the request.
func withoutNamespace(body string, flat bool) (_, member, wrong string) {
	for _, fragment := range unsupported {
		if strings.Contains(body, fragment) {
			return "", "", strings.Trim(fragment, `":`)
		}
	}
	var request struct {
		Stream bool           `json:"stream"`
		Store  *bool          `json:"store"`
		Tools  jsontext.Value `json:"tools"`
	}
	var groups []struct {
		Type  string         `json:"type"`
		Name  string         `json:"name"`
		Tools jsontext.Value `json:"tools"`
	}
	if json.Unmarshal([]byte(body), &request) != nil || !request.Stream || request.Store == nil || *request.Store {
		return "", "", "stream"
	}
	_ = json.Unmarshal(request.Tools, &groups) // there may be none
	switch grouped := len(groups) == 1 && groups[0].Type == "namespace"; {
	case grouped && flat:
		return "", "", "tools.namespace"
	case len(groups) == 0 || flat:
		return body, "", ""
	case !grouped:
		return "", "", "tools"
	}
	member = fmt.Sprintf(`,"namespace":%q`, groups[0].Name)
	if strings.Count(body, member) != strings.Count(body, call) {
		return "", "", "input.function_call"
	}
	return strings.ReplaceAll(strings.Replace(body, string(request.Tools), string(groups[0].Tools), 1), member, ""), member, ""
}
