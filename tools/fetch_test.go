package tools

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"stet/internal/config"
)

func TestFetch(t *testing.T) {
	var visits atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "visit ", visits.Add(1)) }))
	defer other.Close()
	pages := http.NewServeMux()
	serve := func(path, mediaType, body string) {
		pages.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			fmt.Fprint(w, body)
		})
	}
	serve("/page", "text/html", "<nav>menu</nav><script>"+strings.Repeat(" ", 2000)+`</script><h1>Café</h1><a href="/next">on</a><table><tr><th>a<th>b<tr><td>1<td>2</table>`)
	serve("/latin", "text/plain; charset=iso-8859-1", "caf\xe9")
	serve("/pdf", "application/pdf", "%PDF")
	serve("/huge", "text/plain", strings.Repeat("line\n", maxPage/4))
	pages.Handle("/near", http.RedirectHandler("/page", http.StatusFound))
	pages.Handle("/far", http.RedirectHandler(other.URL, http.StatusFound))
	pages.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	site := httptest.NewServer(pages)
	defer site.Close()

	r := newFixture(t, config.ModeAuto)
	fetch := func(path string) result { return r.do(callOf("fetch", fetchArgs{URL: site.URL + path})) }
	fetch("/page").fails("needs approval")
	asked := r.answer(Answer{Choice: Once}, nil)
	fetch("/near").is("# Café\n\n[on](" + site.URL + "/next)\n\n| a | b |\n|---|---|\n| 1 | 2 |")
	if len(*asked) != 1 {
		t.Fatal(*asked)
	}
	r.answer(Answer{Choice: Always}, nil)
	fetch("/latin").is("café")
	r.caller.Approve = nil
	fetch("/far").fails("needs approval")
	if visits.Load() != 0 {
		t.Fatal("followed a redirect to a new host unasked")
	}
	fetch("/loop").fails("redirects")
	fetch("/pdf").fails("not text")
	fetch("/missing").fails("HTTP 404")
	fetch("/huge").says("cut after line", "first 5 MB")
}
