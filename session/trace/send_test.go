package trace

import (
	"bytes"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stet/internal/config"
	"stet/session/event"
)

func post(t *testing.T, to config.Collector) error {
	t.Helper()
	to.Timeout = time.Minute
	p, err := newPoster(to, map[string]string{"service.name": "stet"})
	check(t, err)
	return p.send(t.Context(), []span{{Name: "one"}})
}

func TestAPostIsPackedAndTrustsTheNamedAuthority(t *testing.T) {
	got := &collector{t: t}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Team") == "a=b" && r.Host == "traces.test" && r.Header.Get("Content-Encoding") == "gzip" && r.Header.Get("Content-Type") == "application/json" {
			got.ServeHTTP(w, r)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	to := config.Collector{URL: server.URL, Headers: map[string]string{"x-team": "a=b", "host": "traces.test"}, Gzip: true}
	if err := post(t, to); err == nil || !strings.Contains(err.Error(), "OTEL_EXPORTER_OTLP_CERTIFICATE") {
		t.Errorf("an unknown authority gave %v", err)
	}
	to.Authority = filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(to.Authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	check(t, post(t, to))
	if len(got.spans) != 1 {
		t.Errorf("%d spans arrived", len(got.spans))
	}
}

func TestAnswersAreJudgedAndNeverQuoted(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, says string
		passes     bool
	}{
		{200, `{"partialSuccess":{}}`, "", false},
		{202, "\x00\x01", "", false},
		{200, `{"partialSuccess":{"rejectedSpans":"3","errorMessage":"hunter2"}}`, "rejected 3", false},
		{200, "<html>hunter2", "web page", false},
		{307, "", "check the address", false},
		{401, "hunter2", "OTEL_EXPORTER_OTLP_HEADERS", false},
		{415, "", "JSON", false},
		{500, "", "500", false},
		{429, "", "429", true},
		{503, "", "503", true},
	} {
		var posts atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			posts.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		err := post(t, config.Collector{URL: server.URL + "/?key=hunter2"})
		server.Close()
		passing, passes := errors.AsType[passingError](err)
		if text := fmt.Sprint(err); (err == nil) != (c.says == "") || !strings.Contains(text, c.says) || strings.Contains(text, "hunter2") ||
			passes != c.passes || passes && passing.wait != 7*time.Second || posts.Load() != 1 {
			t.Errorf("%d %s gave %#v after %d posts", c.status, c.body, err, posts.Load())
		}
	}
}

func TestAPassingFailureLosesNothingAndIsNotReported(t *testing.T) {
	arrived, tries := make(chan []span, 1), 0
	q := newQueue(func(_ context.Context, spans []span) error {
		tries++
		if tries == 1 {
			return passingError{error: errors.New("busy")}
		}
		arrived <- spans
		return nil
	}, func(err error) { t.Error(err) }, time.Minute)
	q.add([]span{{Name: "one"}, {Name: "two"}})
	if spans := <-arrived; len(spans) != 2 || spans[0].Name != "one" {
		t.Errorf("%+v arrived", spans)
	}
	q.close(nil)
}

func TestAHungCollectorHoldsNothingUpAndIsReportedOnce(t *testing.T) {
	var warnings atomic.Int32
	var atExit bytes.Buffer
	l := &listener{emit: func(event.Event) { warnings.Add(1) }, atExit: &atExit}
	l.queue = newQueue(func(ctx context.Context, _ []span) error {
		<-ctx.Done()
		return context.Cause(ctx)
	}, func(err error) { l.report(err.Error()) }, time.Millisecond)
	for range 3 * maxWaiting {
		l.queue.add([]span{{}})
	}
	l.queue.mu.Lock()
	waiting := len(l.queue.waiting)
	l.queue.mu.Unlock()
	l.queue.close(l.translate(event.Event{Detail: event.Closed{}}))
	if waiting > maxWaiting || warnings.Load() != 1 || atExit.Len() > 0 {
		t.Errorf("%d spans waited, with %d warnings and then %q", waiting, warnings.Load(), atExit.String())
	}
}

func TestTheLastSpansAreHandedOverWithoutWaitingOutASlowAnswer(t *testing.T) {
	for _, answeredBefore := range []bool{false, true} {
		read := make(chan struct{})
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte(`"last"`)) {
				close(read)
				<-r.Context().Done()
			}
		}))
		p, err := newPoster(config.Collector{URL: server.URL, Timeout: time.Hour}, nil)
		check(t, err)
		var reported, want error = nil, errUnanswered
		q := newQueue(p.send, func(err error) { reported = err }, time.Second)
		q.cancel = func(error) {} // so that the limit on handing over cannot be what ends the wait
		if answeredBefore {
			q.post([]span{{Name: "first"}})
			want = nil
		}
		q.close([]span{{Name: "last"}})
		<-read
		server.Close()
		if !errors.Is(reported, want) {
			t.Errorf("%v was reported, want %v", reported, want)
		}
	}
}
