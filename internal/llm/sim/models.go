package sim

import (
	"cmp"
	"net/http"
	"strings"
)

const (
	localWindow = 32768
	// trainedWindow is what local models could take. Servers state it beside the window that they really serve.
	trainedWindow = 262144
)

// listModels answers the routes that describe a server's models.
func (x *exchange) listModels(dialect string) {
	names, window := x.opts.Models, cmp.Or(x.opts.Window, localWindow)
	if names == nil {
		names = []string{"sim"}
	}
	list := func(describe func(name string) object) []object {
		models := make([]object, len(names))
		for i, name := range names {
			models[i] = describe(name)
		}
		return models
	}
	var body object
	switch route := x.r.Method + " " + strings.TrimPrefix(x.r.URL.Path, "/"+dialect); {
	case x.r.Method == http.MethodGet && strings.HasSuffix(x.r.URL.Path, "/models"):
		body = object{"object": "list", "data": list(func(name string) object {
			model := object{"id": name, "object": "model", "owned_by": "sim"}
			if dialect == "llamacpp" {
				model["meta"] = object{"n_ctx_train": trainedWindow}
			}
			if dialect == "litellm" {
				model["created"], model["owned_by"] = 1677610602, "openai"
			}
			return model
		})}
	case dialect == "litellm" && route == "GET /v1/model/info":
		body = object{"data": list(func(name string) object {
			return object{"model_name": name, "litellm_params": object{"model": "anthropic/claude-sonnet-5-5"}, "model_info": object{"max_input_tokens": nil}}
		})}
	case dialect == "llamacpp" && route == "GET /props":
		body = object{"default_generation_settings": object{"n_ctx": window}, "total_slots": 1}
	case dialect == "ollama" && route == "GET /api/tags":
		body = object{"models": list(func(name string) object { return object{"name": name, "model": name} })}
	case dialect == "ollama" && route == "GET /api/ps":
		body = object{"models": list(func(name string) object { return object{"name": name, "model": name, "context_length": window} })}
	case dialect == "ollama" && route == "POST /api/show":
		body = object{
			"capabilities": []string{"completion", "tools", "thinking"},
			"model_info":   object{"general.architecture": "sim", "sim.context_length": trainedWindow},
		}
	default:
		x.sendJSON(http.StatusNotFound, object{"error": object{"message": "No such route: " + x.r.Method + " " + x.r.URL.Path}})
		return
	}
	x.sendJSON(http.StatusOK, body)
}
