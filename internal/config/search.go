package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stet/internal/text/weburl"
)

// searchSpec is the [search] table.
type searchSpec struct {
	Service string   `toml:"service,omitempty"`
	BaseURL string   `toml:"base_url,omitempty"`
	Price   *float64 `toml:"price,omitempty"` // US dollars for 1,000 searches
}

// ProviderSearch is the choice of the model's provider, whatever else has a key and whether or not it is known to search.
const ProviderSearch = "provider"

// searchRow is a service that stet knows. One without an address is the person's own server, and needs no key.
type searchRow struct {
	name, address    string
	keyVars, urlVars []string
	price            float64
}

func searchRows() []searchRow {
	return []searchRow{
		{"brave", "https://api.search.brave.com", []string{"BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY"}, []string{"BRAVE_BASE_URL"}, 5},
		{"exa", "https://api.exa.ai", []string{"EXA_API_KEY"}, []string{"EXA_BASE_URL"}, 7},
		{"tavily", "https://api.tavily.com", []string{"TAVILY_API_KEY"}, []string{"TAVILY_BASE_URL"}, 8},
		{"searxng", "", nil, []string{"SEARXNG_BASE_URL", "SEARXNG_URL"}, 0},
	}
}

// KeyedSearchServices are those whose key `stet login` can store.
func KeyedSearchServices() (names []string) {
	for _, row := range searchRows() {
		if row.keyVars != nil {
			names = append(names, row.name)
		}
	}
	return names
}

func searchKeyVars() (names []string) {
	for _, row := range searchRows() {
		names = slices.Concat(names, row.keyVars, withCredentials(row.urlVars))
	}
	return names
}

func (s *searchSpec) check(c checker) {
	choices := []string{ProviderSearch}
	for _, row := range searchRows() {
		choices = append(choices, row.name)
	}
	c.oneOf("service", &s.Service, choices...)
	c.that(s.BaseURL == "" || weburl.Valid(s.BaseURL), "base_url", urlComplaint)
	c.that(s.BaseURL == "" || s.Service != "" && s.Service != ProviderSearch, "base_url", "needs a service beside it: "+strings.Join(choices[1:], ", "))
	c.that(s.Price == nil || *s.Price >= 0 && *s.Price < 1e9, "price", "must be a number from 0 up")
}

// Search is how the web is searched.
type Search struct {
	Service      string // empty if none is set
	BaseURL, Key string
	KeyVar       string   // the variable to name in errors
	Price        *float64 // US dollars for 1,000 searches; nil for the provider's usual
}

// Search gives the service that the settings name, else the first that has a key or an address.
func (c *Config) Search() (Search, error) {
	chosen := c.merged.Search.Service
	rows := slices.DeleteFunc(searchRows(), func(row searchRow) bool { return chosen != "" && chosen != row.name })
	for _, row := range rows {
		urlVar, address := firstSet(row.urlVars...)
		s := Search{Service: row.name, BaseURL: cmp.Or(address, c.merged.Search.BaseURL, row.address), Price: cmp.Or(c.merged.Search.Price, &row.price)}
		var err error
		s.KeyVar, s.Key, err = row.key()
		keyless := row.keyVars != nil && s.Key == ""
		switch {
		case err != nil:
			return s, err
		case chosen == "" && (keyless || s.BaseURL == ""):
			continue
		case keyless:
			return s, fmt.Errorf("no key for %s: set %s or run `stet login %[1]s`", row.name, s.KeyVar)
		case s.BaseURL == "":
			return s, fmt.Errorf("%s has no address: set %s, or base_url under [search]", row.name, row.urlVars[0])
		case !weburl.Valid(s.BaseURL):
			return s, errors.New(urlVar + " " + urlComplaint)
		}
		return s, nil
	}
	return Search{Service: chosen, Price: c.merged.Search.Price}, nil
}

func (row searchRow) key() (variable, key string, err error) {
	if row.keyVars == nil {
		return "", "", nil
	}
	variable, key = firstSet(row.keyVars...)
	if key == "" {
		key, err = storedKey(row.name)
		return row.keyVars[0], key, err
	}
	if !wellFormed(key) {
		err = errors.New(variable + " must hold one word of plain ASCII")
	}
	return variable, key, err
}
