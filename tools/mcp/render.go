package mcp

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

// rendering turns what a server sends into text and images.
type rendering struct {
	parts  []string
	images []llm.Image
}

func (r *rendering) text() string { return plain.Valid(strings.Join(r.parts, "\n")) }

func (r *rendering) content(content sdk.Content) {
	switch c := content.(type) {
	case *sdk.TextContent:
		r.parts = append(r.parts, c.Text)
	case *sdk.ImageContent:
		r.binary(c.MIMEType, c.Data)
	case *sdk.AudioContent:
		r.binary(c.MIMEType, c.Data)
	case *sdk.ResourceLink:
		r.parts = append(r.parts, strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", c.Name, c.URI, c.Description)))
	case *sdk.EmbeddedResource:
		r.resource(c.Resource, true)
	}
}

func (r *rendering) resource(contents *sdk.ResourceContents, labelled bool) {
	if contents == nil {
		return
	}
	if labelled {
		r.parts = append(r.parts, contents.URI+":")
	}
	if contents.Text != "" {
		r.parts = append(r.parts, strings.TrimSuffix(contents.Text, "\n"))
	}
	if len(contents.Blob) > 0 {
		r.binary(contents.MIMEType, contents.Blob)
	}
}

func (r *rendering) binary(mediaType string, data []byte) {
	switch kind, _, _ := strings.Cut(mediaType, "/"); {
	case kind == "image":
		r.images = append(r.images, llm.Image{MediaType: mediaType, Data: data})
	case kind == "text" || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml"):
		r.parts = append(r.parts, plain.Decode(data))
	default:
		r.parts = append(r.parts, fmt.Sprintf("[%d bytes of %s, not shown]", len(data), cmp.Or(mediaType, "binary data")))
	}
}

// result adds a tool's structured content unless the rest repeats it. Often the text is only a summary.
func (r *rendering) result(result *sdk.CallToolResult) {
	for _, content := range result.Content {
		r.content(content)
	}
	structured := result.StructuredContent
	if structured == nil {
		return
	}
	// Frameworks wrap a plain value, or the content itself, in an object with one key.
	forms := []string{encode(structured)}
	if object, _ := structured.(map[string]any); len(object) == 1 {
		for _, value := range object {
			text, isText := value.(string)
			if !isText {
				text = encode(value)
			}
			forms = append(forms, text)
		}
	}
	whole, _ := stdjson.Marshal(result.Content)
	said := append([]string{string(whole), "[" + strings.Join(r.parts, ",") + "]"}, r.parts...)
	for i := range said {
		said[i] = canonical(said[i])
	}
	if !slices.ContainsFunc(forms, func(form string) bool { return slices.Contains(said, canonical(form)) }) {
		r.parts = append(r.parts, forms[0])
	}
}

// canonical makes equal JSON values equal texts, and leaves any other text as it is.
func canonical(text string) string {
	value := jsontext.Value(text)
	if value.Canonicalize() != nil {
		return text
	}
	return string(value)
}

// encode writes a value that the SDK decoded, with keys sorted. Its numbers may be of the standard library's type.
func encode(value any) string {
	numbers := json.MarshalFunc(func(n stdjson.Number) ([]byte, error) { return []byte(n), nil })
	data, _ := json.Marshal(value, json.Deterministic(true), json.WithMarshalers(numbers), jsontext.AllowInvalidUTF8(true))
	return string(data)
}

// summary is a description's first sentence.
func summary(description string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(description), "\n\n")
	first, _, _ = strings.Cut(plain.Line(first, 120), ". ")
	return first
}
