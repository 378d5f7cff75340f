package oauth

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/oauth2"
	"pgregory.net/rapid"

	"stet/internal/property"
)

// await pastes one text, and gives up if that is not taken.
func await(t *testing.T, paste func(callback string) string) (url.Values, error) {
	callback, err := Listen(0, "/back")
	if err != nil {
		t.Fatal(err)
	}
	defer callback.Close()
	pasted := make(chan string, 1)
	pasted <- paste(callback.URL())
	close(pasted)
	return callback.Await(t.Context(), Browser{Visit: func(string) {}, Pasted: pasted}, "", "right")
}

func TestAnAddressSurvivesCopying(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		code := rapid.StringN(1, 40, -1).Draw(r, "code")
		answer, err := await(t, func(callback string) string {
			address := callback + "?" + url.Values{"code": {code}, "state": {"right"}}.Encode()
			if rapid.Bool().Draw(r, "without a scheme") {
				address = strings.TrimPrefix(address, "http://")
			}
			cut := rapid.IntRange(0, len(address)).Draw(r, "where it is wrapped")
			quote := rapid.SampledFrom([]string{"", `"`, "'", " "}).Draw(r, "quote")
			return quote + address[:cut] + "\r\n  " + address[cut:] + quote
		})
		if err != nil || answer.Get("code") != code {
			r.Fatalf("got %q, %v", answer, err)
		}
	})
}

func TestOnlyThisSignInsAnswerCounts(t *testing.T) {
	for _, rest := range []string{"?code=c", "?code=c&state=", "?code=c&state=righT", "?error=denied&state=wrong", "/more?code=c&state=right", "?state=right", "%zz"} {
		if answer, err := await(t, func(callback string) string { return callback + rest }); answer != nil || !strings.Contains(err.Error(), "given up") {
			t.Errorf("%s gave %q, %v", rest, answer, err)
		}
	}
}

func TestARefusalCannotActOnTheTerminal(t *testing.T) {
	_, err := await(t, func(callback string) string {
		return callback + "?state=right&error=x&error_description=no%1B[2J%0Away"
	})
	if err == nil || err.Error() != "the sign-in was refused: no␛[2J way" {
		t.Errorf("got %q", err)
	}
}

func TestRenewal(t *testing.T) {
	const old = "old-refresh-token"
	for _, c := range []struct {
		status        int
		body          string
		refresh, fail string // afterwards
	}{
		{200, `{"access_token":"a","refresh_token":"new"}`, "new", ""},
		{200, `{"access_token":"a"}`, old, ""},
		{400, `{"error":"invalid_grant"}`, "", ""},
		{401, `{"error":{"message":"used before"}}`, "", ""},
		{429, `{"error":{"message":"slow down with ` + old + `"}}`, old, "429 slow down with [secret blanked]"},
		{503, `<html>`, old, "503 Service Unavailable"},
		{307, ``, old, "307"},
		{200, `<html>a hotel's network`, old, "cannot parse"},
	} {
		requests := 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests++
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = w.Write([]byte(c.body))
		}))
		grant := Grant{RefreshToken: old, TokenURL: server.URL, AuthStyle: oauth2.AuthStyleInParams}
		err := grant.Renew(t.Context())
		server.Close()
		said := errors.Join(errors.New(""), err).Error()
		if grant.RefreshToken != c.refresh || requests != 1 || (err == nil) != (c.fail == "") || !strings.Contains(said, c.fail) {
			t.Errorf("%d %s left %q after %d requests: %v", c.status, c.body, grant.RefreshToken, requests, err)
		}
	}
}
