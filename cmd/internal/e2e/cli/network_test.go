package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
)

func TestWithoutAPersonAConnectionNeedsItsRule(t *testing.T) {
	u := newUser(t)
	u.will(bash("true"))
	u.ok("-p", "Is there a sandbox?")
	if _, err := exec.LookPath("curl"); err != nil || u.last().Results()[0].Text != "(no output)" {
		t.Skip("needs curl and a sandbox")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the person's own") }))
	defer server.Close()
	rule := "connect(" + strings.Replace(server.URL, "http://127.0.0.1", "localhost", 1) + ")"

	u.will(bash("curl -s " + server.URL + " | cat"))
	o := u.exits(0, u.run("-p", "Look"))
	holds(t, u.last().Results()[0].Text, "the sandbox blocked", rule)
	holds(t, o.err, "sandbox", rule)

	u.configure(fmt.Sprintf("[permissions]\nallow = [%q]\n", rule))
	u.will(bash("curl -s " + server.URL))
	u.ok("-p", "Look again")
	equal(t, "the result", u.last().Results()[0].Text, "the person's own")
}
