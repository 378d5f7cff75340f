package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

const (
	googleScope   = "https://www.googleapis.com/auth/cloud-platform"
	googleAdvice  = "Check that the Vertex AI API and the model are enabled in the project, and that this account has the role Vertex AI User."
	googleFileVar = "GOOGLE_APPLICATION_CREDENTIALS"
)

// googleFile holds application default credentials: a person's login, or a service account's key.
type googleFile struct {
	path         string
	Kind         string `json:"type"`
	Project      string `json:"project_id"`
	QuotaProject string `json:"quota_project_id"`
	TokenURL     string `json:"token_uri"`

	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	RefreshToken string `json:"refresh_token"`

	Email string `json:"client_email"`
	KeyID string `json:"private_key_id"`
	Key   string `json:"private_key"`
}

// readGoogleFile gives a file without a path if there is none.
func readGoogleFile(s Settings) (googleFile, error) {
	path, named := filepath.Join(gcloudDir(s), "application_default_credentials.json"), s.Var(googleFileVar) != ""
	if named {
		path = s.path(googleFileVar, "")
	}
	text, err := plain.ReadFile(path, maxFile)
	switch {
	case !named && errors.Is(err, fs.ErrNotExist):
		return googleFile{}, nil
	case named && err != nil: // the value is not quoted, since people put the key itself there
		return googleFile{}, errors.New(googleFileVar + " must name a file that can be read")
	case err != nil:
		return googleFile{}, err
	}
	file := googleFile{path: path}
	return file, decode(path, []byte(text), &file)
}

// LoginVars implements Service. Google's secrets are all in files.
func (Vertex) LoginVars(Settings) []string { return nil }

// Login implements Service.
func (Vertex) Login(ctx context.Context, s Settings) (llm.Credential, error) {
	file, err := readGoogleFile(s)
	if err != nil {
		return llm.Credential{}, err
	}
	s.Secret(file.Key, file.RefreshToken)
	var credential llm.Credential
	switch {
	case file.Kind == "service_account":
		credential, err = file.signIn(ctx)
	case file.Kind == "authorized_user":
		credential, err = file.refresh(ctx)
	case file.path != "": // federated and impersonated accounts
		credential, err = gcloudToken(ctx, s, "auth", "application-default")
		if notInstalled(err) {
			err = fmt.Errorf("the credentials of type %.40q in %s need gcloud; install it", file.Kind, file.path)
		}
	default:
		credential, err = gcloudToken(ctx, s, "auth")
		if notInstalled(err) {
			credential, err = googleMachineToken(ctx, s)
		}
	}
	credential.QuotaProject, credential.Advice = cmp.Or(s.Var("GOOGLE_CLOUD_QUOTA_PROJECT"), file.QuotaProject), googleAdvice
	return credential, err
}

func (f googleFile) tokenCall(secret string, form url.Values) call {
	return call{who: "Google's token service", address: cmp.Or(f.TokenURL, "https://oauth2.googleapis.com/token"), form: form, secret: secret}
}

func (f googleFile) refresh(ctx context.Context) (llm.Credential, error) {
	credential, err := f.tokenCall(f.RefreshToken, url.Values{
		"grant_type": {"refresh_token"}, "refresh_token": {f.RefreshToken}, "client_id": {f.ClientID}, "client_secret": {f.ClientSecret},
	}).token(ctx, "your application default credentials")
	return credential, advise(err, "Run `gcloud auth application-default login`, and send again")
}

// signIn trades a statement that is signed with the service account's key.
func (f googleFile) signIn(ctx context.Context) (llm.Credential, error) {
	service := f.tokenCall("", nil)
	account := jwt.Config{Email: f.Email, PrivateKey: []byte(f.Key), PrivateKeyID: f.KeyID, Scopes: []string{googleScope}, TokenURL: service.address}
	token, err := account.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, service.client())).Token()
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return bearer(token.AccessToken, token.Expiry, "the service account "+f.Email)
	case refused:
		err = service.refused(refusal.Response.StatusCode, refusal.Body)
	case strings.HasPrefix(err.Error(), "oauth2: "):
		err = service.failed("could not be reached: "+err.Error(), true)
	default:
		err = errors.New("the service account's private_key is not an RSA key")
	}
	return llm.Credential{}, advise(err, "Check the key in "+f.path+", and this machine's clock")
}

// gcloudLife is how long gcloud's token is kept. It does not say when one ends, and may give one with few minutes left.
const gcloudLife = 20 * time.Minute

func gcloudToken(ctx context.Context, s Settings, group ...string) (llm.Credential, error) {
	command := "gcloud " + strings.Join(group, " ")
	out, err := s.runTool(ctx, "gcloud", append(group, "print-access-token", "--quiet")...)
	if err != nil {
		return llm.Credential{}, advise(err, "Run `"+command+" login`, and send again")
	}
	return bearer(strings.TrimSpace(string(out)), time.Now().Add(gcloudLife), "`"+command+"`")
}

func googleMachineToken(ctx context.Context, s Settings) (llm.Credential, error) {
	const source = "this machine's service account"
	credential, err := call{
		who: source, direct: true, mayBeAbsent: true, header: map[string]string{"Metadata-Flavor": "Google"},
		address: "http://" + cmp.Or(s.Var("GCE_METADATA_HOST"), "169.254.169.254") + "/computeMetadata/v1/instance/service-accounts/default/token",
	}.token(ctx, source)
	if err != nil && llm.FaultOf(err) != llm.FaultUnavailable {
		err = errors.New("run `gcloud auth application-default login`, or name a service account's file in " + googleFileVar)
	}
	return credential, err
}
