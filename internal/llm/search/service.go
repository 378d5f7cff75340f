// Package search searches the web, through a search service or through the search tool of a model's provider.
package search

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/provider/wire"
	"stet/internal/text/weburl"
)

const (
	wanted      = 8 // results
	attempts    = 3
	serviceWait = 30 * time.Second
)

// Service searches through Brave, Exa, Tavily or SearXNG.
type Service struct {
	Chosen config.Search
	// Pause is the wait before a second attempt. Brave's free plan takes one search a second.
	Pause time.Duration
}

// page is a result, under the names that any of the services has for its parts.
type page struct {
	Title       string   `json:"title"`
	URL         string   `json:"url"`
	Content     string   `json:"content"`
	Description string   `json:"description"`
	Highlights  []string `json:"highlights"`
	Age         string   `json:"page_age"`
	Published   string   `json:"publishedDate,case:ignore"` // Tavily has published_date
}

type pages struct {
	Type    string `json:"type"` // Brave leaves out a list that would be empty
	Results []page `json:"results"`
	Web     struct {
		Results []page `json:"results"`
	} `json:"web"`
	Cost struct {
		Total *float64 `json:"total"`
	} `json:"costDollars"`
	Unresponsive [][]string `json:"unresponsive_engines"`
}

// Address implements llm.Searcher.
func (s Service) Address() string { return s.Chosen.BaseURL }

// Search implements llm.Searcher.
func (s Service) Search(ctx context.Context, query string) (llm.Found, error) {
	found := llm.Found{By: s.Chosen.Service + "/web-search", Direct: true}
	got, err := s.fetch(ctx, query)
	if err != nil {
		return found, err
	}
	if got.Results == nil && got.Web.Results == nil && got.Type != "search" {
		return found, s.explain(&llm.Error{Fault: llm.FaultModel, Message: s.Chosen.Service + ": the answer has no list of results"})
	}
	found.Searches, found.Fee = 1, *s.Chosen.Price/1000
	if stated := got.Cost.Total; stated != nil && *stated >= 0 {
		found.Fee = *stated
	}
	for _, p := range got.Web.Results { // Brave's are in HTML
		p.Title, p.Content = plainText(p.Title), plainText(p.Description)
		got.Results = append(got.Results, p)
	}
	for _, p := range got.Results {
		excerpt := cmp.Or(p.Content, strings.Join(p.Highlights, " … "))
		date, _, _ := strings.Cut(cmp.Or(p.Published, p.Age), "T")
		found.Links = append(found.Links, llm.Link{Title: p.Title, URL: p.URL, Excerpt: excerpt, Date: date})
	}
	if len(found.Links) == 0 && len(got.Unresponsive) > 0 {
		return found, fmt.Errorf("searxng found nothing, and not all of its engines answered (%s)", strings.Join(got.Unresponsive[0], ": "))
	}
	return found, nil
}

// plainText undoes Brave's marking of the words that matched.
func plainText(marked string) string {
	return html.UnescapeString(strings.NewReplacer("<strong>", "", "</strong>", "").Replace(marked))
}

func (s Service) fetch(ctx context.Context, query string) (got pages, err error) {
	endpoint, out := s.request(query)
	for attempt := 1; ; attempt++ {
		got = pages{}
		err = wire.Fetch(ctx, provider.ServerOf(endpoint), out, &got)
		if llm.FaultOf(err) != llm.FaultUnavailable || attempt == attempts {
			return got, s.explain(err)
		}
		select {
		case <-time.After(s.Pause * time.Duration(attempt)):
		case <-ctx.Done():
			return got, ctx.Err()
		}
	}
}

func (s Service) request(query string) (llm.Endpoint, wire.Outgoing) {
	endpoint := llm.Endpoint{Name: s.Chosen.Service, KeyEnv: s.Chosen.KeyVar, Credential: llm.FixedKey(s.Chosen.Key)}
	out := wire.Outgoing{Path: "/search", Header: map[string]string{"Accept": "application/json"}, Wait: serviceWait}
	var parameters url.Values
	switch s.Chosen.Service {
	case "brave":
		endpoint.Credential, endpoint.Headers = nil, map[string]string{"X-Subscription-Token": s.Chosen.Key}
		out.Path, parameters = "/res/v1/web/search", url.Values{"q": {query}, "count": {strconv.Itoa(wanted)}, "result_filter": {"web"}}
	case "exa":
		out.Body = wire.Body{fmt.Appendf(nil, `{"query":%s,"numResults":%d,"contents":{"highlights":{"maxCharacters":500}}}`, wire.JSON(query), wanted)}
	case "tavily":
		out.Body = wire.Body{fmt.Appendf(nil, `{"query":%s,"max_results":%d}`, wire.JSON(query), wanted)}
	default:
		parameters = url.Values{"q": {query}, "format": {"json"}}
	}
	endpoint.BaseURL = weburl.Base(s.Chosen.BaseURL, out.Path)
	if parameters != nil {
		out.Path += "?" + parameters.Encode()
	}
	return endpoint, out
}

// explain puts advice about searching in place of that about models.
func (s Service) explain(err error) error {
	advice := "Check " + strings.ToUpper(s.Chosen.Service) + "_BASE_URL, or base_url under [search]."
	aboutKey := "Check the key in " + s.Chosen.KeyVar + " and its account, or run `stet login " + s.Chosen.Service + "`."
	switch fault := llm.FaultOf(err); {
	case fault == "":
		return err
	case s.Chosen.Key == "":
		advice += " The server must list json under search.formats in its settings.yml."
	case fault == llm.FaultUnavailable:
		advice = "Try again later."
	case fault == llm.FaultKey:
		advice = aboutKey
	case fault != llm.FaultModel: // Brave refuses a key as it does any other mistake
		advice += " " + aboutKey
	}
	return advised(err, advice)
}
