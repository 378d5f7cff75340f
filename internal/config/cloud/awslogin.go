package cloud

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

// LoginVars implements Service.
func (Bedrock) LoginVars(s Settings) []string {
	if keysInEnvironment(s) {
		return []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}
	}
	return []string{"AWS_CONTAINER_AUTHORIZATION_TOKEN"}
}

// keysInEnvironment reports whether they are to be used. As with the AWS CLI, they win over AWS_PROFILE, but not over a
// profile that was named for this use.
func keysInEnvironment(s Settings) bool {
	profileChosen := s.Profile != "" || s.Vars["AWS_PROFILE"] != "" && s.Vars["AWS_ACCESS_KEY_ID"] == ""
	return !profileChosen && s.Var("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY") != ""
}

// Login implements Service.
func (b Bedrock) Login(ctx context.Context, s Settings) (llm.Credential, error) {
	if keysInEnvironment(s) {
		keys := awsKeys{ID: s.Var("AWS_ACCESS_KEY_ID"), Secret: s.Var("AWS_SECRET_ACCESS_KEY"), SessionToken: s.Var("AWS_SESSION_TOKEN")}
		return keys.credential("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	profile, err := readAWSProfile(s)
	switch {
	case err != nil:
		return llm.Credential{}, err
	case s.Var("AWS_WEB_IDENTITY_TOKEN_FILE") != "" && (!profile.named || !profile.hasAny(slices.Concat(cliSettings, keySettings, processSettings))):
		return assumeWithWebIdentity(ctx, s, b.region(s))
	case profile.hasAny(cliSettings):
		return profile.throughCLI(ctx, s)
	case profile.hasAny(keySettings):
		v := profile.values
		keys := awsKeys{ID: v["aws_access_key_id"], Secret: v["aws_secret_access_key"], SessionToken: cmp.Or(v["aws_session_token"], v["aws_security_token"])}
		return keys.credential("the AWS profile " + profile.name)
	case profile.hasAny(processSettings):
		return profile.throughProcess(ctx, s)
	case s.Var("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI") != "":
		return containerRole(ctx, s)
	}
	return instanceRole(ctx, s)
}

// awsKeys are credentials as AWS's programs and servers write them.
type awsKeys struct {
	ID           string `json:"AccessKeyId" xml:"AccessKeyId"`
	Secret       string `json:"SecretAccessKey" xml:"SecretAccessKey"`
	SessionToken string `json:"SessionToken" xml:"SessionToken"`
	Token        string `json:"Token"` // the metadata services' name for it
	Expiration   string `json:"Expiration" xml:"Expiration"`
}

func (k awsKeys) credential(source string) (llm.Credential, error) {
	token := cmp.Or(k.SessionToken, k.Token)
	if !plain.IsWord(k.ID) || !plain.IsWord(k.Secret) || token != "" && !plain.IsWord(token) {
		return llm.Credential{}, fmt.Errorf("%s must give both an access key's id and its secret, each as one word", source)
	}
	expires, _ := time.Parse(time.RFC3339, k.Expiration) // without a time, they last until they are refused
	return llm.Credential{
		AWS: llm.AWSKeys{ID: k.ID, Secret: k.Secret, Token: token}, Expires: expires, Source: source,
		Advice: "The keys came from " + source + ": renew them if they have ended, or have them allowed to invoke this model.",
	}, nil
}

// awsProfile is one profile of AWS's two shared files.
type awsProfile struct {
	name   string
	named  bool // the person named it
	values map[string]string
}

func readAWSProfile(s Settings) (awsProfile, error) {
	name := cmp.Or(s.Profile, s.Var("AWS_PROFILE", "AWS_DEFAULT_PROFILE"))
	p := awsProfile{name: cmp.Or(name, "default"), named: name != "" && name != "default", values: map[string]string{}}
	configFile := s.path("AWS_CONFIG_FILE", ".aws/config")
	config, configErr := readINI(configFile)
	keys, keysErr := readINI(s.path("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials"))
	if err := errors.Join(configErr, keysErr); err != nil {
		return p, err
	}
	sections := []map[string]string{config["profile "+p.name], keys[p.name]}
	if !p.named {
		maps.Copy(p.values, config["default"])
	} else if sections[0] == nil && sections[1] == nil {
		return p, fmt.Errorf("the AWS profile %q is not in %s or the credentials file", p.name, configFile)
	}
	for _, section := range sections {
		maps.Copy(p.values, section)
	}
	return p, nil
}

// The settings by which a profile gives a credential.
var (
	cliSettings     = []string{"role_arn", "sso_session", "sso_start_url", "login_session"}
	keySettings     = []string{"aws_access_key_id", "aws_secret_access_key"}
	processSettings = []string{"credential_process"}
)

func (p awsProfile) hasAny(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return p.values[key] != "" })
}

// throughCLI leaves single sign-on and roles to the AWS CLI, which holds their sessions.
func (p awsProfile) throughCLI(ctx context.Context, s Settings) (llm.Credential, error) {
	var keys awsKeys
	err := runJSON(ctx, s, &keys, "aws", "configure", "export-credentials", "--profile="+p.name, "--format", "process")
	switch {
	case notInstalled(err):
		return llm.Credential{}, fmt.Errorf("the AWS profile %s uses single sign-on or a role, which needs version 2 of the AWS CLI; install it", p.name)
	case err != nil:
		return llm.Credential{}, fmt.Errorf("%w. If your session has ended, run `aws sso login --profile %s` or `aws login`, and send again", err, p.name)
	}
	return keys.credential("the AWS profile " + p.name)
}

func (p awsProfile) throughProcess(ctx context.Context, s Settings) (llm.Credential, error) {
	source := "the credential_process of the AWS profile " + p.name
	var keys awsKeys
	// Neither the command nor what it wrote is quoted: either may hold a secret.
	out, _, err := s.run(ctx, "/bin/sh", "-c", p.values["credential_process"])
	if err != nil {
		return llm.Credential{}, fmt.Errorf("%s failed (%w); run it yourself to see why", source, err)
	}
	if err := decode(source, out, &keys); err != nil {
		return llm.Credential{}, err
	}
	return keys.credential(source)
}

// assumeWithWebIdentity trades the token that Kubernetes or a CI service has left in a file.
func assumeWithWebIdentity(ctx context.Context, s Settings, region string) (llm.Credential, error) {
	token, err := s.readSecret(s.Var("AWS_WEB_IDENTITY_TOKEN_FILE"))
	if err = cmp.Or(err, checkLabel("region", region)); err != nil {
		return llm.Credential{}, err
	}
	address := cmp.Or(s.Var("AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"), "https://sts."+region+".amazonaws.com")
	data, err := call{who: "AWS's token service", address: address, secret: token, form: url.Values{
		"Action": {"AssumeRoleWithWebIdentity"}, "Version": {"2011-06-15"}, "WebIdentityToken": {token},
		"RoleArn": {s.Var("AWS_ROLE_ARN")}, "RoleSessionName": {cmp.Or(s.Var("AWS_ROLE_SESSION_NAME"), "stet")},
	}}.do(ctx)
	if err != nil {
		return llm.Credential{}, err
	}
	var answer struct {
		Keys awsKeys `xml:"AssumeRoleWithWebIdentityResult>Credentials"`
	}
	_ = xml.Unmarshal(data, &answer) // keys that are missing are reported
	return answer.Keys.credential("the role in AWS_ROLE_ARN")
}

func containerRole(ctx context.Context, s Settings) (llm.Credential, error) {
	const source = "the container's role"
	address := s.Var("AWS_CONTAINER_CREDENTIALS_FULL_URI")
	if path := s.Var("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"); path != "" {
		address = "http://169.254.170.2/" + strings.TrimPrefix(path, "/")
	}
	if u, err := parseAddress(address); err != nil || u.Scheme == "http" && !onThisMachine(u.Hostname()) {
		return llm.Credential{}, errors.New("AWS_CONTAINER_CREDENTIALS_FULL_URI must be an https address, or one on this machine")
	}
	token := s.Var("AWS_CONTAINER_AUTHORIZATION_TOKEN")
	if file := s.Var("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"); file != "" {
		var err error
		if token, err = s.readSecret(file); err != nil {
			return llm.Credential{}, err
		}
	}
	var keys awsKeys
	ask := call{who: source, address: address, header: map[string]string{"Authorization": token}, secret: token, direct: true}
	if err := fetchJSON(ctx, ask, &keys); err != nil {
		return llm.Credential{}, err
	}
	return keys.credential(source)
}

func onThisMachine(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || host == "fd00:ec2::23" || ip.IsLoopback() || ip.IsLinkLocalUnicast()
}

// instanceRole asks EC2's metadata service, in its version 2.
func instanceRole(ctx context.Context, s Settings) (llm.Credential, error) {
	none := errors.New("set AWS_PROFILE, AWS_ACCESS_KEY_ID or a Bedrock API key in AWS_BEARER_TOKEN_BEDROCK, or run `aws configure`")
	if s.On("AWS_EC2_METADATA_DISABLED") {
		return llm.Credential{}, none
	}
	const source, roles = "the instance's role", "/latest/meta-data/iam/security-credentials/"
	root := strings.TrimRight(cmp.Or(s.Var("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "http://169.254.169.254"), "/")
	session, err := call{
		method: "PUT", address: root + "/latest/api/token", direct: true, mayBeAbsent: true,
		header: map[string]string{"X-Aws-Ec2-Metadata-Token-Ttl-Seconds": "300"},
	}.do(ctx)
	if err != nil {
		return llm.Credential{}, none
	}
	ask := call{who: source, address: root + roles, header: map[string]string{"X-Aws-Ec2-Metadata-Token": string(session)}, direct: true}
	names, err := ask.do(ctx)
	if err != nil {
		return llm.Credential{}, none
	}
	name, _, _ := strings.Cut(strings.TrimSpace(string(names)), "\n")
	ask.address += url.PathEscape(name)
	var keys awsKeys
	if err := fetchJSON(ctx, ask, &keys); err != nil {
		return llm.Credential{}, err
	}
	return keys.credential(source)
}
