package sim

import (
	"fmt"
	"strings"
)

func geminiFunction(v raw) ([]Block, *problem) {
	var f struct {
		Name        string       `json:"name"`
		Description string       `json:"description"`
		Schema      raw          `json:"parametersJsonSchema"`
		Parameters  *openAPIType `json:"parameters"`
	}
	switch bad := strict(v, &f); {
	case bad != nil:
		return nil, bad
	case !isName(f.Name, "_.:-", 128) || strings.ContainsAny(f.Name[:1], "0123456789.:-"):
		return nil, invalid("Invalid function name.").at("name")
	case present(f.Schema) && f.Parameters != nil:
		return nil, invalid("parameters and parametersJsonSchema cannot both be set.")
	}
	return []Block{{Role: System, Kind: ToolBlock, Tool: f.Name, Text: compact(v)}}, nil
}

// openAPIType is the subset of JSON Schema that a function's "parameters" may use.
type openAPIType struct {
	Type          string                 `json:"type"`
	Format        string                 `json:"format"`
	Title         string                 `json:"title"`
	Description   string                 `json:"description"`
	Nullable      bool                   `json:"nullable"`
	Enum          []string               `json:"enum"`
	Default       raw                    `json:"default"`
	Example       raw                    `json:"example"`
	Items         *openAPIType           `json:"items"`
	Properties    map[string]openAPIType `json:"properties"`
	Required      []string               `json:"required"`
	Ordering      []string               `json:"propertyOrdering"`
	AnyOf         []openAPIType          `json:"anyOf"`
	Pattern       string                 `json:"pattern"`
	Minimum       raw                    `json:"minimum"`
	Maximum       raw                    `json:"maximum"`
	MinLength     raw                    `json:"minLength"`
	MaxLength     raw                    `json:"maxLength"`
	MinItems      raw                    `json:"minItems"`
	MaxItems      raw                    `json:"maxItems"`
	MinProperties raw                    `json:"minProperties"`
	MaxProperties raw                    `json:"maxProperties"`
}

type geminiPart struct {
	Text      *string `json:"text"`
	Thought   bool    `json:"thought"`
	Signature string  `json:"thoughtSignature"`
	Inline    *struct {
		MediaType string `json:"mimeType"`
		Data      string `json:"data"`
	} `json:"inlineData"`
	Call *struct {
		ID   string `json:"id"`
		Name string `json:"name"`
		Args raw    `json:"args"`
	} `json:"functionCall"`
	Response *struct {
		ID       string       `json:"id"`
		Name     string       `json:"name"`
		Response raw          `json:"response"`
		Parts    []geminiPart `json:"parts"`
	} `json:"functionResponse"`
}

func geminiContent(v raw, system bool) ([]Block, *problem) {
	var content struct {
		Role  string       `json:"role"`
		Parts []geminiPart `json:"parts"`
	}
	if bad := strict(v, &content); bad != nil {
		return nil, bad
	}
	role := map[string]Role{"": User, "user": User, "model": Assistant}[content.Role]
	switch {
	case system:
		role = System
	case role == "":
		return nil, invalid("Please use a valid role: user, model.")
	}
	if len(content.Parts) == 0 {
		return nil, invalid("contents.parts must not be empty.").at("parts")
	}
	return geminiParts(content.Parts, role)
}

func geminiParts(parts []geminiPart, role Role) ([]Block, *problem) {
	blocks := make([]Block, len(parts))
	for i, part := range parts {
		b, bad := part.block(role)
		if bad != nil {
			return nil, bad.at(fmt.Sprint("parts.", i))
		}
		b.Role, b.signature = role, part.Signature
		blocks[i] = b
	}
	return blocks, nil
}

func (part geminiPart) block(role Role) (Block, *problem) {
	switch call, response := part.Call, part.Response; {
	case part.Text != nil && part.Thought:
		return Block{Kind: ThinkingBlock, Text: *part.Text}, nil
	case part.Text != nil && (*part.Text != "" || part.Signature != ""):
		return Block{Kind: TextBlock, Text: *part.Text}, nil
	case part.Inline != nil:
		return imageBlock(part.Inline.MediaType, part.Inline.Data)
	case call != nil && role == Assistant && (!present(call.Args) || call.Args.Kind() == '{'):
		return Block{Kind: CallBlock, ID: call.ID, Tool: call.Name, Text: compact(call.Args)}, nil
	case response != nil && role == User && response.Response.Kind() == '{':
		b := Block{Kind: ResultBlock, ID: response.ID, Tool: response.Name, Text: compact(response.Response)}
		var usual struct {
			Output string `json:"output"`
			Error  string `json:"error"`
		}
		if strict(response.Response, &usual) == nil {
			b.Text, b.IsError = usual.Output+usual.Error, usual.Error != ""
		}
		images, bad := geminiParts(response.Parts, User)
		b.absorb(images)
		return b, bad
	}
	return Block{}, invalid("required oneof field 'data' must have one initialized field that suits the role, with args or response as an object")
}
