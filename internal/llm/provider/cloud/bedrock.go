package cloud

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

type bedrock llm.Endpoint

// Prepare implements wire.Transport. A request has an API key or a signature, never both.
func (b bedrock) Prepare(ctx context.Context, out wire.Outgoing, credential llm.Credential) (*http.Request, error) {
	e, invokes := llm.Endpoint(b), strings.HasPrefix(out.Path, invokeRoute)
	if invokes {
		e, out = invocation(e, out)
	}
	credential.Bearer = credential.Bearer || invokes || out.FromRoot // only the Messages route has a header of its own
	req, err := direct(ctx, e, out, credential)
	if err != nil || credential.AWS.ID == "" {
		return req, err
	}
	digest := sha256.New()
	for _, piece := range out.Body {
		digest.Write(piece)
	}
	keys := aws.Credentials{AccessKeyID: credential.AWS.ID, SecretAccessKey: credential.AWS.Secret, SessionToken: credential.AWS.Token}
	return req, v4.NewSigner().SignHTTP(ctx, keys, req, hex.EncodeToString(digest.Sum(nil)), b.Cloud.Service, b.Cloud.Region, time.Now())
}
