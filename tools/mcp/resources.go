package mcp

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

// How many resources a list shows: of one server alone, and of each among several.
const (
	resourcesAlone  = 300
	resourcesBeside = 10
)

// collect gives at most limit of a list's entries, and whether there are more.
func collect[T any](list iter.Seq2[*T, error], limit int) (entries []*T, more bool, err error) {
	for entry, err := range list {
		if err != nil {
			return entries, false, err
		}
		if len(entries) == limit {
			return entries, true, nil
		}
		entries = append(entries, entry)
	}
	return entries, false, nil
}

// resourceLines lists a server's resources and the patterns for more, in the form in which they are called.
func (h *Hub) resourceLines(ctx context.Context, server string, limit int) []string {
	line := func(uri, about string) string {
		return plain.Line(server+"/"+uri, 500) + " (resource): " + summary(about)
	}
	lines, err := ask(ctx, h, server, h.limits.list, func(ctx context.Context, l *link) (lines []string, err error) {
		if l.offers().Resources == nil {
			return nil, nil
		}
		// Many servers answer only one of the two lists.
		templates, _, _ := collect(l.session.ResourceTemplates(ctx, nil), limit)
		for _, t := range templates {
			lines = append(lines, line(t.URITemplate, cmp.Or(t.Description, t.Name)))
		}
		resources, more, err := collect(l.session.Resources(ctx, nil), limit)
		for _, r := range resources {
			lines = append(lines, line(r.URI, cmp.Or(r.Description, r.Name)))
		}
		if more && limit < resourcesAlone {
			lines = append(lines, server+" has more resources; list it alone to see them")
		} else if more {
			lines = append(lines, fmt.Sprintf("%s has more than these %d resources", server, limit))
		}
		if refusal(err) != nil {
			err = nil
		}
		return lines, err
	})
	if err != nil {
		return []string{"no list of resources: " + plain.Line(err.Error(), 500)}
	}
	if len(lines) > 0 {
		lines = append(lines, "To read a resource, call it.")
	}
	return lines
}

// isResource tells a URI from a tool's name, which on a few servers has a colon too.
func (h *Hub) isResource(ctx context.Context, server, name string) bool {
	if !strings.Contains(name, ":") {
		return false
	}
	tools, _ := h.tools(ctx, server)
	return !slices.ContainsFunc(tools, func(t *sdk.Tool) bool { return t.Name == name })
}

// Read gives a resource's content.
func (h *Hub) Read(ctx context.Context, server, uri string) (text string, images []llm.Image, err error) {
	result, err := ask(ctx, h, server, h.limits.call, func(ctx context.Context, l *link) (*sdk.ReadResourceResult, error) {
		return l.session.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri})
	})
	if err != nil {
		return "", nil, err
	}
	var out rendering
	for _, contents := range result.Contents {
		out.resource(contents, len(result.Contents) > 1)
	}
	return out.text(), out.images, nil
}
