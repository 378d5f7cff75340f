package cloud_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"stet/internal/llm"
	"stet/internal/llm/provider/cloud"
	"stet/internal/llm/provider/wire"
)

// signAsReceived has AWS's signer sign what reached the server, as the service would to check it.
func signAsReceived(r *http.Request, keys llm.AWSKeys, place llm.Cloud) (string, error) {
	body, _ := io.ReadAll(r.Body)
	when, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if err != nil {
		return "", err
	}
	again, _ := http.NewRequest(r.Method, "http://"+r.Host+r.RequestURI, bytes.NewReader(body))
	again.Header = r.Header.Clone()
	again.Header.Del("Authorization")
	digest := sha256.Sum256(body)
	credentials := aws.Credentials{AccessKeyID: keys.ID, SecretAccessKey: keys.Secret, SessionToken: keys.Token}
	err = v4.NewSigner().SignHTTP(r.Context(), credentials, again, hex.EncodeToString(digest[:]), place.Service, place.Region, when)
	return again.Header.Get("Authorization"), err
}

func TestSignaturesEqualThoseOfAWSsSigner(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for i := range 200 {
		keys := llm.AWSKeys{ID: fmt.Sprint("AKIA", random.Uint32()), Secret: fmt.Sprint("s/+", random.Uint64()), Token: pick("", "Fw+/a==")}
		place := llm.Cloud{Kind: llm.CloudAWS, Region: pick("us-east-1", "eu-central-2"), Service: pick("bedrock", "bedrock-mantle")}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			got := r.Header.Get("Authorization")
			want, err := signAsReceived(r, keys, place)
			if err != nil || got != want || r.Header.Get("X-Api-Key") != "" || r.Header.Get("X-Amz-Security-Token") != keys.Token {
				t.Errorf("case %d, %s with %v: %v\ngot  %s\nwant %s", i, r.RequestURI, r.Header, err, got, want)
			}
			_, _ = io.WriteString(w, "{}")
		}))
		place.Root = server.URL
		endpoint := llm.Endpoint{
			Wire: llm.WireAnthropic, BaseURL: server.URL + pick("/anthropic", "/a%20b/é/anthropic/", "/x:y@z/anthropic?b=2&a=1+1"), Cloud: place,
			Headers:    map[string]string{pick("X-Team", "anthropic-beta", "X-Amzn-Bedrock-Trace"): pick("one", "two  words ", "a,b")},
			Credential: func(context.Context, llm.Credential) (llm.Credential, error) { return llm.Credential{AWS: keys}, nil },
		}
		out := wire.Outgoing{Path: "/v1/messages", Header: map[string]string{"Anthropic-Beta": pick("", "b1"), "X-Session-ID": pick("", "s")}}
		for range random.IntN(6) {
			out.Body = append(out.Body, []byte(strings.Repeat(pick("", "{", "你好", "\x00\xff"), random.IntN(5000))))
		}
		if out.Body == nil {
			out.Path, out.FromRoot = "/inference-profiles?type=APPLICATION&maxResults=1000", true
		}
		if err := wire.Fetch(t.Context(), wire.Server{Transport: cloud.Transport(endpoint), Endpoint: endpoint}, out, new(struct{})); err != nil {
			t.Errorf("case %d: %v", i, err)
		}
		server.Close()
	}
}

func BenchmarkSigning(b *testing.B) {
	endpoint := llm.Endpoint{BaseURL: "http://127.0.0.1:1", Cloud: llm.Cloud{Kind: llm.CloudAWS}}
	for _, size := range []int{10 << 10, 1 << 20} {
		out := wire.Outgoing{Body: wire.Body{make([]byte, size)}}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				_, _ = cloud.Transport(endpoint).Prepare(b.Context(), out, llm.Credential{AWS: llm.AWSKeys{ID: "id", Secret: "secret"}})
			}
		})
	}
}
