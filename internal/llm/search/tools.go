package search

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// tool is a provider's own search, as one wire has it.
type tool struct {
	definition string
	price      float64 // US dollars for 1,000 searches
	// read takes in an event, or a reply that comes whole. What cannot be decoded is the wire's own parser's to report.
	read func(f *findings, data []byte)
}

func toolOf(w llm.Wire) tool {
	switch w {
	case llm.WireAnthropic:
		return tool{`{"type":"web_search_20250305","name":"web_search","max_uses":2}`, 10, readMessages}
	case llm.WireResponses:
		return tool{`{"type":"web_search"}`, 10, readResponses}
	case llm.WireGemini:
		return tool{`{"google_search":{}}`, 14, readGemini}
	}
	return tool{`{"type":"openrouter:web_search"}`, 0, readChat} // OpenRouter states the whole cost
}

// source is a page, under the names that any of the wires has for its parts.
type source struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	URI     string `json:"uri"`
	Age     string `json:"page_age"`
	Cited   string `json:"cited_text"`
	Content string `json:"content"`
}

func linksOf(sources ...source) (links []llm.Link) {
	for _, s := range sources {
		if s.URL+s.URI != "" {
			links = append(links, llm.Link{Title: s.Title, URL: s.URL + s.URI, Excerpt: plainText(s.Cited) + s.Content, Date: s.Age})
		}
	}
	return links
}

// serverUsage is where Anthropic and OpenRouter count the searches.
type serverUsage struct {
	Tools struct {
		Searches *int `json:"web_search_requests"`
	} `json:"server_tool_use"`
}

func (f *findings) count(u serverUsage) {
	if u.Tools.Searches != nil {
		f.stated = u.Tools.Searches
	}
}

func readMessages(f *findings, data []byte) {
	type block struct {
		Type      string         `json:"type"`
		Use       string         `json:"tool_use_id"`
		Content   jsontext.Value `json:"content"` // a list of pages, or an error
		Citations []source       `json:"citations"`
	}
	var e struct {
		Block block       `json:"content_block"`
		Whole []block     `json:"content"`
		Usage serverUsage `json:"usage"`
		Delta struct {
			Citation source `json:"citation"`
		} `json:"delta"`
	}
	_ = wire.Decode(data, &e)
	f.count(e.Usage)
	f.cited = append(f.cited, linksOf(e.Delta.Citation)...)
	for _, b := range append(e.Whole, e.Block) {
		f.cited = append(f.cited, linksOf(b.Citations...)...)
		switch {
		case b.Type != "web_search_tool_result":
		case b.Content.Kind() == '[':
			var pages []source
			_ = wire.Decode(b.Content, &pages)
			f.listed = append(f.listed, linksOf(pages...)...)
			f.searched(b.Use)
		default:
			var failure struct {
				Code string `json:"error_code"`
			}
			_ = wire.Decode(b.Content, &failure)
			f.failure = failure.Code
		}
	}
}

func readResponses(f *findings, data []byte) {
	type item struct {
		Type   string `json:"type"`
		ID     string `json:"id"`
		Status string `json:"status"`
		Action struct {
			Type    string   `json:"type"`
			Sources []source `json:"sources"`
		} `json:"action"`
		Content []struct {
			Annotations []source `json:"annotations"`
		} `json:"content"`
	}
	var e struct {
		Item       item   `json:"item"`
		Annotation source `json:"annotation"`
		Whole      []item `json:"output"`
		Response   struct {
			Output []item `json:"output"`
		} `json:"response"`
	}
	_ = wire.Decode(data, &e)
	f.cited = append(f.cited, linksOf(e.Annotation)...)
	for _, it := range append(append(e.Whole, e.Item), e.Response.Output...) {
		for _, part := range it.Content {
			f.cited = append(f.cited, linksOf(part.Annotations...)...)
		}
		f.listed = append(f.listed, linksOf(it.Action.Sources...)...)
		switch {
		case it.Type != "web_search_call":
		case it.Status == "failed":
			f.failure = "no reason was given"
		case it.Status == "completed" && (it.Action.Type == "search" || it.Action.Type == ""): // opening a page is free
			f.searched(it.ID)
		}
	}
}

func readGemini(f *findings, data []byte) {
	var chunk struct {
		Candidates []struct {
			Grounding struct {
				Queries []string `json:"webSearchQueries"`
				Chunks  []struct {
					Web source `json:"web"`
				} `json:"groundingChunks"`
			} `json:"groundingMetadata"`
		} `json:"candidates"`
	}
	_ = wire.Decode(data, &chunk)
	for _, c := range chunk.Candidates {
		for _, query := range c.Grounding.Queries {
			if strings.TrimSpace(query) != "" { // Google lists empty ones, and does not bill them
				f.searched(query)
			}
		}
		for _, found := range c.Grounding.Chunks {
			f.cited = append(f.cited, linksOf(found.Web)...)
		}
	}
}

func readChat(f *findings, data []byte) {
	type message struct {
		Annotations []struct {
			Citation source `json:"url_citation"`
		} `json:"annotations"`
	}
	var chunk struct {
		Usage   serverUsage `json:"usage"`
		Choices []struct {
			Delta   message `json:"delta"`
			Message message `json:"message"`
		} `json:"choices"`
	}
	_ = wire.Decode(data, &chunk)
	f.count(chunk.Usage)
	for _, choice := range chunk.Choices {
		for _, a := range append(choice.Delta.Annotations, choice.Message.Annotations...) {
			f.cited = append(f.cited, linksOf(a.Citation)...)
		}
	}
}
