package cloud

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"stet/internal/llm"
)

// azureAudience is what a token is asked for, for both makers' models.
const azureAudience = "https://ai.azure.com"

// LoginVars implements Service.
func (Azure) LoginVars(Settings) []string { return []string{"AZURE_CLIENT_SECRET", "IDENTITY_HEADER"} }

// Login implements Service.
func (Azure) Login(ctx context.Context, s Settings) (credential llm.Credential, err error) {
	if s.Var("AZURE_CLIENT_SECRET", "AZURE_FEDERATED_TOKEN_FILE") != "" {
		credential, err = applicationToken(ctx, s)
	} else {
		credential, err = azToken(ctx, s)
		if notInstalled(err) {
			credential, err = managedIdentityToken(ctx, s)
		}
	}
	credential.Advice = "Check that " + credential.Source + " is in the resource's tenant, and has the role Azure AI User on it."
	return credential, err
}

// applicationToken signs in with a client secret, or with the token that Kubernetes or a CI service has left in a file.
func applicationToken(ctx context.Context, s Settings) (llm.Credential, error) {
	tenant, client := s.Var("AZURE_TENANT_ID"), s.Var("AZURE_CLIENT_ID")
	if tenant == "" || client == "" {
		return llm.Credential{}, errors.New("an application's login also needs AZURE_TENANT_ID and AZURE_CLIENT_ID")
	}
	authority := cmp.Or(s.Var("AZURE_AUTHORITY_HOST"), "login.microsoftonline.com")
	if !strings.Contains(authority, "://") {
		authority = "https://" + authority
	}
	ask := call{
		who: "Microsoft Entra", address: strings.TrimRight(authority, "/") + "/" + url.PathEscape(tenant) + "/oauth2/v2.0/token", secret: s.Var("AZURE_CLIENT_SECRET"),
		form: url.Values{"grant_type": {"client_credentials"}, "client_id": {client}, "scope": {azureAudience + "/.default"}},
	}
	if ask.secret != "" {
		ask.form.Set("client_secret", ask.secret)
	} else {
		token, err := s.readSecret(s.Var("AZURE_FEDERATED_TOKEN_FILE"))
		if err != nil {
			return llm.Credential{}, err
		}
		ask.secret = token
		ask.form.Set("client_assertion", token)
		ask.form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
	}
	credential, err := ask.token(ctx, "the application in AZURE_CLIENT_ID")
	return credential, advise(err, "Check AZURE_TENANT_ID, AZURE_CLIENT_ID and the application's secret")
}

func azToken(ctx context.Context, s Settings) (llm.Credential, error) {
	var out struct {
		Token     string  `json:"accessToken"`
		ExpiresAt seconds `json:"expires_on"`
		LocalTime string  `json:"expiresOn"` // all that versions before 2.54 give
	}
	if err := runJSON(ctx, s, &out, "az", "account", "get-access-token", "--resource", azureAudience, "--output", "json"); err != nil {
		return llm.Credential{}, advise(err, "Run `az login`, and send again")
	}
	expires, _ := time.ParseInLocation(time.DateTime, out.LocalTime, time.Local)
	if out.ExpiresAt > 0 {
		expires = time.Unix(int64(out.ExpiresAt), 0)
	}
	return bearer(out.Token, expires, "the account of `az login`")
}

// managedIdentityToken asks the service that App Service and Container Apps name, or else a virtual machine's.
func managedIdentityToken(ctx context.Context, s Settings) (llm.Credential, error) {
	const source = "this machine's managed identity"
	query := url.Values{"resource": {azureAudience}, "api-version": {"2018-02-01"}}
	if client := s.Var("AZURE_CLIENT_ID"); client != "" {
		query.Set("client_id", client)
	}
	ask := call{
		who: source, direct: true, mayBeAbsent: true, header: map[string]string{"Metadata": "true"},
		address: strings.TrimRight(cmp.Or(s.Var("AZURE_POD_IDENTITY_AUTHORITY_HOST"), "http://169.254.169.254"), "/") + "/metadata/identity/oauth2/token",
	}
	if address, secret := s.Var("IDENTITY_ENDPOINT"), s.Var("IDENTITY_HEADER"); address != "" && secret != "" {
		query.Set("api-version", "2019-08-01")
		ask = call{who: source, direct: true, address: address, header: map[string]string{"X-Identity-Header": secret}, secret: secret}
	}
	ask.address += "?" + query.Encode()
	credential, err := ask.token(ctx, source)
	if err != nil && ask.mayBeAbsent && llm.FaultOf(err) != llm.FaultUnavailable {
		err = errors.New("set AZURE_API_KEY, or install the Azure CLI and run `az login`")
	}
	return credential, err
}
