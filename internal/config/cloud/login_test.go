package cloud

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"stet/internal/llm"
)

// machine has a home folder, no programs and none of the vendors' variables. Every address that a login could ask,
// the metadata services' too, is that of the test's own server.
type machine struct {
	*testing.T
	Settings
	home, url string

	mu      sync.Mutex
	routes  map[string]http.HandlerFunc
	asked   []string
	secrets []string
}

func newMachine(t *testing.T) *machine {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		for start := range strings.FieldsSeq("AWS_ AZURE_ GOOGLE_ GCLOUD_ CLOUD ANTHROPIC_ CLAUDE_ VERTEX_ IDENTITY_") {
			if strings.HasPrefix(name, start) {
				t.Setenv(name, "")
			}
		}
	}
	m := &machine{T: t, home: t.TempDir(), routes: map[string]http.HandlerFunc{}}
	m.Secret = func(values ...string) { m.secrets = append(m.secrets, values...) }
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	m.set("HOME="+m.home, "PATH="+filepath.Join(m.home, "bin"), "AWS_EC2_METADATA_SERVICE_ENDPOINT="+m.url, "AWS_ENDPOINT_URL_STS="+m.url+"/sts",
		"GCE_METADATA_HOST="+strings.TrimPrefix(m.url, "http://"), "AZURE_POD_IDENTITY_AUTHORITY_HOST="+m.url, "AZURE_AUTHORITY_HOST="+m.url)
	return m
}

func (m *machine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	route := r.Method + " " + r.URL.Path
	m.asked = append(m.asked, route)
	if handle := m.routes[route]; handle != nil {
		handle(w, r)
	} else {
		http.NotFound(w, r)
	}
}

// serve answers a route if the request has each NAME=value among its headers, query or form.
func (m *machine) serve(route, answer string, needs ...string) {
	m.handle(route, func(w http.ResponseWriter, r *http.Request) {
		for _, need := range needs {
			if name, value, _ := strings.Cut(need, "="); r.FormValue(name) != value && r.Header.Get(name) != value {
				http.Error(w, `{"error":"invalid_request","error_description":"wanted `+name+`"}`, http.StatusBadRequest)
				return
			}
		}
		_, _ = io.WriteString(w, answer)
	})
}

func (m *machine) handle(route string, handler http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.routes[route] = handler
}

func (m *machine) set(pairs ...string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		m.Setenv(name, value)
	}
}

func (m *machine) write(name, text string) string {
	path := filepath.Join(m.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		m.Fatal(err)
	}
	return path
}

// program installs a stand-in that writes its output only when it is run with these arguments, in the home folder.
func (m *machine) program(name, args, output string) {
	m.write("bin/"+name, fmt.Sprintf("#!/bin/sh\n[ \"$*\" = '%s' ] && [ . -ef \"$HOME\" ] || { echo \"ERROR: not logged in for $*\" >&2; exit 1; }\necho '%s'\n", args, output))
}

func (m *machine) login(service Service) llm.Credential {
	m.Helper()
	credential, err := service.Login(m.Context(), m.Settings)
	if err != nil {
		m.Fatal(err)
	}
	return credential
}

func (m *machine) fails(service Service, says ...string) error {
	m.Helper()
	_, err := service.Login(m.Context(), m.Settings)
	for _, part := range says {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "hush") {
			m.Errorf("got %v, want %q and no secret", err, part)
		}
	}
	return err
}

func (m *machine) wantAsked(routes ...string) {
	m.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Equal(m.asked, routes) {
		m.Errorf("asked %q, want %q", m.asked, routes)
	}
	m.asked = nil
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

const exported = `{"Version":1,"AccessKeyId":"%s","SecretAccessKey":"hush","SessionToken":"session","Expiration":"2031-02-03T04:05:06+00:00"}`

var exportedEnd = time.Date(2031, 2, 3, 4, 5, 6, 0, time.UTC)

func TestAWSSourcesInTheirOrder(t *testing.T) {
	m := newMachine(t)
	wantID := func(id string) {
		t.Helper()
		equal(t, m.login(Bedrock{}).AWS.ID, id)
	}
	const roles = "GET /latest/meta-data/iam/security-credentials/"
	m.serve("PUT /latest/api/token", "pass")
	m.serve(roles, "web\n", "X-Aws-Ec2-Metadata-Token=pass")
	m.serve(roles+"web", `{"AccessKeyId":"INSTANCE","SecretAccessKey":"hush","Token":"t"}`, "X-Aws-Ec2-Metadata-Token=pass")
	equal(t, m.login(Bedrock{}).AWS, llm.AWSKeys{ID: "INSTANCE", Secret: "hush", Token: "t"})
	m.wantAsked("PUT /latest/api/token", roles, roles+"web")

	m.serve("GET /pod", fmt.Sprintf(exported, "CONTAINER"), "Authorization=hush-pod")
	m.set("AWS_CONTAINER_CREDENTIALS_FULL_URI="+m.url+"/pod", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE="+m.write("pod", "hush-pod\n"))
	wantID("CONTAINER")
	m.wantAsked("GET /pod")

	m.write(".aws/config", "[default]\ncredential_process = echo '"+fmt.Sprintf(exported, "PROCESS")+"' # note\n[profile sso]\nsso_session = a\n")
	wantID("PROCESS")
	m.write(".aws/credentials", "[default]\naws_access_key_id = FILE\naws_secret_access_key = hush\n")
	wantID("FILE")
	m.wantAsked()

	m.serve("POST /sts", `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>WEB</AccessKeyId>`+
		`<SecretAccessKey>hush</SecretAccessKey></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`, "WebIdentityToken=hush-web", "RoleArn=role")
	m.set("AWS_WEB_IDENTITY_TOKEN_FILE="+m.write("web", "hush-web"), "AWS_ROLE_ARN=role")
	wantID("WEB")
	m.wantAsked("POST /sts")
	equal(t, strings.Join(m.secrets, " "), "hush-pod hush-web")

	m.program("aws", "configure export-credentials --profile=sso --format process", fmt.Sprintf(exported, "SSO"))
	m.set("AWS_PROFILE=sso")
	wantID("SSO")
	equal(t, m.login(Bedrock{}).Expires.UTC(), exportedEnd)

	m.set("AWS_ACCESS_KEY_ID=ENV", "AWS_SECRET_ACCESS_KEY=hush")
	wantID("ENV")
	equal(t, slices.Contains(Bedrock{}.LoginVars(m.Settings), "AWS_SECRET_ACCESS_KEY"), true)
	m.Profile = "sso"
	wantID("SSO")
	equal(t, slices.Contains(Bedrock{}.LoginVars(m.Settings), "AWS_SECRET_ACCESS_KEY"), false)
	m.wantAsked()
}

func TestABrokenAWSSourceIsNamedAndNoOtherTakesItsPlace(t *testing.T) {
	m := newMachine(t)
	m.write(".aws/config", "[profile role]\nrole_arn = r\n[profile half]\naws_secret_access_key = hush\n"+
		"[profile loud]\ncredential_process = echo hush; echo hush >&2; exit 3\n[profile odd]\ncredential_process = echo {hush\n")
	for profile, says := range map[string]string{
		"role": "version 2 of the AWS CLI", "half": "both an access key's id and its secret", "loud": "exit status 3", "odd": "JSON", "typo": `"typo" is not in`,
	} {
		m.Profile = profile
		_ = m.fails(Bedrock{}, says)
	}
	m.program("aws", "other", "")
	m.Profile = "role"
	_ = m.fails(Bedrock{}, "aws said: not logged in", "aws sso login --profile role")
	m.Profile = ""
	m.set("AWS_EC2_METADATA_DISABLED=True")
	_ = m.fails(Bedrock{}, "AWS_BEARER_TOKEN_BEDROCK")
	m.wantAsked()
	m.set("AWS_EC2_METADATA_DISABLED=")
	_ = m.fails(Bedrock{}, "AWS_PROFILE")
	m.wantAsked("PUT /latest/api/token")
}

func TestAWSFilesAsPeopleSaveThem(t *testing.T) {
	m := newMachine(t)
	m.Profile = "my work"
	m.set("AWS_SHARED_CREDENTIALS_FILE=~/keys")
	m.write(".aws/config", "\ufeff; mine\r\n[ profile  \"my work\" ] # note\r\nRegion=EU-West-1 ; near\r\ns3 =\r\n  region = nested\r\n\r\n[sso-session a]\r\nregion = other\r\n")
	m.write("keys", "stray = 1\n[my work]\n  AWS_ACCESS_KEY_ID\t=\tID\n  aws_secret_access_key = hush#a=b\n[my work]\naws_security_token=t")
	equal(t, m.login(Bedrock{}).AWS, llm.AWSKeys{ID: "ID", Secret: "hush#a=b", Token: "t"})
	equal(t, Bedrock{}.region(m.Settings), "eu-west-1")
}

func TestAProgramInTheProjectIsNotRun(t *testing.T) {
	m := newMachine(t)
	m.write("project/az", "#!/bin/sh\necho '{\"accessToken\":\"planted\"}'\n")
	t.Chdir(filepath.Join(m.home, "project"))
	m.set("PATH=.")
	_ = m.fails(Azure{}, "az login")
}

const adcFile = ".config/gcloud/application_default_credentials.json"

func TestGoogleSourcesInTheirOrder(t *testing.T) {
	m := newMachine(t)
	const metadata = "GET /computeMetadata/v1/instance/service-accounts/default/token"
	_ = m.fails(Vertex{}, "gcloud auth application-default login")
	m.serve(metadata, `{"access_token":"machine","expires_in":3599}`, "Metadata-Flavor=Google")
	equal(t, m.login(Vertex{}).Key, "machine")
	m.wantAsked(metadata, metadata)

	m.program("gcloud", "auth print-access-token --quiet", "cli")
	equal(t, m.login(Vertex{}).Key, "cli")
	m.write(adcFile, `{"type":"external_account"}`)
	_ = m.fails(Vertex{}, "not logged in", "Run `gcloud auth application-default login`")
	m.program("gcloud", "auth application-default print-access-token --quiet", "federated")
	equal(t, m.login(Vertex{}).Key, "federated")
	m.wantAsked()

	m.write(adcFile, "\ufeff"+`{"type":"authorized_user","client_id":"c","client_secret":"s","refresh_token":"hush-refresh","quota_project_id":"q","token_uri":"`+m.url+`/token"}`)
	m.serve("POST /token", `{"access_token":"user","expires_in":3599}`, "grant_type=refresh_token", "refresh_token=hush-refresh", "client_id=c", "client_secret=s")
	got := m.login(Vertex{})
	equal(t, fmt.Sprint(got.Key, " ", got.QuotaProject, " ", got.Bearer, got.Expires.IsZero()), "user q true false")
	equal(t, slices.Contains(m.secrets, "hush-refresh"), true)

	for status, fault := range map[int]llm.Fault{400: "", 503: llm.FaultUnavailable, 307: ""} {
		m.handle("POST /token", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, `{"error":"invalid_grant","error_description":"hush-refresh has ended"}`, status)
		})
		equal(t, llm.FaultOf(m.fails(Vertex{}, "invalid_grant: [secret blanked] has ended")), fault)
	}
	m.wantAsked(slices.Repeat([]string{"POST /token"}, 4)...)

	for _, value := range []string{`{"private_key":"hush"}`, m.write("cut.json", `{"private_key":"hush`)} {
		m.set(googleFileVar + "=" + value)
		_ = m.fails(Vertex{}, " ")
	}
	m.wantAsked()
}

func TestAServiceAccountSignsItsRequestForAToken(t *testing.T) {
	m := newMachine(t)
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	account := func(key string) {
		m.set(googleFileVar + "=" + m.write("key.json", fmt.Sprintf(`{"type":"service_account","client_email":"a@p.example","private_key":%q,"token_uri":"%s/token"}`, key, m.url)))
	}
	private := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	account(private)
	_ = m.fails(Vertex{}, "answered 404", "key.json")
	m.handle("POST /token", func(w http.ResponseWriter, r *http.Request) {
		parts := strings.Split(r.FormValue("assertion"), ".")
		digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
		claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
		signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
		if rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], signature) == nil && strings.Contains(string(claims), `"iss":"a@p.example","scope":"`+googleScope) {
			_, _ = io.WriteString(w, `{"access_token":"account","expires_in":3600}`)
		}
	})
	equal(t, m.login(Vertex{}).Key, "account")
	equal(t, slices.Contains(m.secrets, private), true)
	account("hush")
	equal(t, llm.FaultOf(m.fails(Vertex{}, "not an RSA key")), "")
}

func TestAzureSourcesInTheirOrder(t *testing.T) {
	m := newMachine(t)
	const machineRoute, tokenRoute = "GET /metadata/identity/oauth2/token", "POST /tenant/oauth2/v2.0/token"
	_ = m.fails(Azure{}, "AZURE_API_KEY", "az login")
	m.serve(machineRoute, `{"access_token":"machine","expires_in":"86400","expires_on":"1927857906"}`, "Metadata=true", "resource="+azureAudience)
	equal(t, m.login(Azure{}).Expires.UTC(), exportedEnd)
	m.serve("GET /app", `{"access_token":"app"}`, "X-Identity-Header=hush")
	m.set("IDENTITY_ENDPOINT="+m.url+"/app", "IDENTITY_HEADER=hush")
	equal(t, m.login(Azure{}).Key, "app")
	m.wantAsked(machineRoute, machineRoute, "GET /app")

	const args = "account get-access-token --resource " + azureAudience + " --output json"
	m.program("az", "other", "")
	_ = m.fails(Azure{}, "az said: not logged in", "Run `az login`")
	for _, end := range []string{`"expires_on":1927857906`, `"expiresOn":"` + exportedEnd.Local().Format(time.DateTime) + `.000000"`, `"expiresOn":"","expires_on":1927857906`} {
		m.program("az", args, `{"accessToken":"cli",`+end+`}`)
		got := m.login(Azure{})
		equal(t, fmt.Sprint(got.Key, got.Expires.UTC()), fmt.Sprint("cli", exportedEnd))
	}

	m.set("AZURE_FEDERATED_TOKEN_FILE=" + m.write("federated", "hush-federated"))
	_ = m.fails(Azure{}, "AZURE_TENANT_ID")
	m.wantAsked()
	m.set("AZURE_TENANT_ID=tenant", "AZURE_CLIENT_ID=client")
	m.serve(tokenRoute, `{"access_token":"federated"}`, "client_assertion=hush-federated")
	equal(t, m.login(Azure{}).Key, "federated")
	m.set("AZURE_CLIENT_SECRET=hush&secret")
	_ = m.fails(Azure{}, "Microsoft Entra answered 400", "application's secret")
	m.serve(tokenRoute, `{"access_token":"application"}`, "client_secret=hush&secret", "client_id=client", "grant_type=client_credentials", "scope="+azureAudience+"/.default")
	equal(t, m.login(Azure{}).Key, "application")
	m.wantAsked(tokenRoute, tokenRoute, tokenRoute)
}
