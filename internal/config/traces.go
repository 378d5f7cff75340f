package config

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"stet/internal/text/redact"
	"stet/internal/text/weburl"
)

// Collector is where traces go. Only stet's own environment says that, so no file of a project's can redirect them.
type Collector struct {
	URL     string
	Headers map[string]string
	Timeout time.Duration
	Gzip    bool
	// Files in PEM: an authority to trust, and the certificate and key with which stet identifies itself.
	Authority, Certificate, Key string
}

const (
	langfuseSecret   = "LANGFUSE_SECRET_KEY"
	collectorTimeout = 10 * time.Second
)

// otlpVars are the names of one of the exporter's variables, the one that wins first.
func otlpVars(suffix string) []string {
	return []string{"OTEL_EXPORTER_OTLP_TRACES_" + suffix, "OTEL_EXPORTER_OTLP_" + suffix}
}

// firstSet gives the first of the variables that has a value, or else the last.
func firstSet(names ...string) (name, value string) {
	for _, name = range names {
		if value = env(name); value != "" {
			break
		}
	}
	return name, value
}

func otlp(suffix string) string {
	_, value := firstSet(otlpVars(suffix)...)
	return value
}

func (c *Config) exportsTraces() bool { return *c.merged.ExportTraces }

// Collector gives where to send traces, or nil if they are off. Its errors quote no value, since any may be secret.
func (c *Config) Collector() (*Collector, error) {
	exporters := strings.ToLower(cmp.Or(env("OTEL_TRACES_EXPORTER"), "otlp"))
	if !c.exportsTraces() || strings.EqualFold(env("OTEL_SDK_DISABLED"), "true") || exporters == "none" {
		return nil, nil
	}
	if !strings.Contains(exporters, "otlp") {
		return nil, errors.New("OTEL_TRACES_EXPORTER does not include otlp, which is all that stet speaks")
	}
	to := &Collector{
		Gzip: strings.EqualFold(otlp("COMPRESSION"), "gzip"), Authority: otlp("CERTIFICATE"), Certificate: otlp("CLIENT_CERTIFICATE"), Key: otlp("CLIENT_KEY"),
	}
	destination := otlpDestination
	if otlp("ENDPOINT") == "" {
		destination = langfuseDestination
	}
	var err, timeoutErr error
	to.URL, to.Headers, err = destination()
	to.Timeout, timeoutErr = otlpTimeout()
	if err = cmp.Or(err, timeoutErr); err != nil {
		return nil, err
	}
	return to, nil
}

func otlpDestination() (address string, headers map[string]string, err error) {
	if name, protocol := firstSet(otlpVars("PROTOCOL")...); strings.EqualFold(protocol, "grpc") {
		return "", nil, fmt.Errorf("%s asks for gRPC, and stet speaks OTLP over HTTP; set it to http/json, and use the collector's HTTP port, usually 4318", name)
	}
	name, address := firstSet(otlpVars("ENDPOINT")...)
	path := "v1/traces"
	if name == otlpVars("ENDPOINT")[0] {
		path = ""
	}
	if address, err = joinURL(name, address, path); err != nil {
		return "", nil, err
	}
	headers, err = otlpHeaders()
	return address, headers, err
}

// langfuseDestination has no default address, which would send the keys of a self-hosted Langfuse to the hosted one.
func langfuseDestination() (address string, headers map[string]string, err error) {
	name, address := firstSet("LANGFUSE_BASE_URL", "LANGFUSE_HOST")
	missing := slices.DeleteFunc([]string{"LANGFUSE_PUBLIC_KEY", langfuseSecret}, func(variable string) bool { return env(variable) != "" })
	if address == "" {
		missing = append(missing, "LANGFUSE_BASE_URL")
	}
	if len(missing) > 0 {
		return "", nil, errors.New("set OTEL_EXPORTER_OTLP_ENDPOINT for a collector, or " + strings.Join(missing, ", ") + " for Langfuse")
	}
	address, err = joinURL(name, address, "api/public/otel/v1/traces")
	return address, map[string]string{"Authorization": "Basic " + langfuseLogin(), "X-Langfuse-Ingestion-Version": "4"}, err
}

func langfuseLogin() string {
	return base64.StdEncoding.EncodeToString([]byte(env("LANGFUSE_PUBLIC_KEY") + ":" + env(langfuseSecret)))
}

// joinURL adds to the address in a variable those parts of a path that it does not end with already.
func joinURL(variable, address, path string) (string, error) {
	switch {
	case !weburl.Valid(address):
		return "", errors.New(variable + " " + urlComplaint)
	case path == "":
		return address, nil
	}
	return url.JoinPath(weburl.Base(address, "/"+path), path)
}

func otlpHeaders() (map[string]string, error) {
	name, list := firstSet(otlpVars("HEADERS")...)
	headers, ok := pairs(list)
	for key, value := range headers {
		ok = ok && httpguts.ValidHeaderFieldName(key) && httpguts.ValidHeaderFieldValue(value)
	}
	if !ok {
		return nil, errors.New(name + " must be a list such as name=value,other=value")
	}
	return headers, nil
}

func otlpTimeout() (time.Duration, error) {
	name, text := firstSet(otlpVars("TIMEOUT")...)
	milliseconds, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 31)
	if err != nil {
		return 0, errors.New(name + " must be a whole number of milliseconds")
	}
	return cmp.Or(time.Duration(milliseconds)*time.Millisecond, collectorTimeout), nil
}

// pairs reads key=value,key=value. A value may be percent-encoded, and may hold = and +, as base64 does. With a
// mistake it still gives the rest.
func pairs(list string) (all map[string]string, ok bool) {
	all, ok = map[string]string{}, true
	for pair := range strings.SplitSeq(unquoted(list), ",") {
		key, value, cut := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), unquoted(strings.TrimSpace(value))
		if decoded, err := url.PathUnescape(value); err == nil {
			value = decoded
		}
		switch {
		case cut && key != "":
			all[key] = value
		case cut || key != "":
			ok = false
		}
	}
	return all, ok
}

// unquoted takes off the quotes that a shell would have, and that Docker's files of variables leave in.
func unquoted(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.ContainsAny(text[:1], `"'`) {
		return text[1:last]
	}
	return text
}

// TraceResource gives the attributes that say whose traces these are.
func TraceResource() map[string]string {
	resource, _ := pairs(env("OTEL_RESOURCE_ATTRIBUTES")) // a stray word is no reason to lose the traces
	resource["service.name"] = cmp.Or(env("OTEL_SERVICE_NAME"), resource["service.name"], "stet")
	return resource
}

// traceKeyVars hold the collector's credentials. With traces off they are not stet's: people set them for their own programs.
func (c *Config) traceKeyVars() []string {
	if !c.exportsTraces() {
		return nil
	}
	return slices.Concat(otlpVars("HEADERS"), []string{langfuseSecret}, withCredentials(otlpVars("ENDPOINT")))
}

// withCredentials picks the variables whose addresses have a password or a query, which may be a key.
func withCredentials(variables []string) []string {
	return slices.DeleteFunc(variables, func(name string) bool {
		u, err := url.Parse(env(name))
		return err != nil || u.User == nil && u.RawQuery == ""
	})
}

// traceSecrets are those credentials as they are sent. A short value under a plain name, such as a tenant's, is an
// ordinary word, and blanking it would mangle files.
func (c *Config) traceSecrets() (secrets []string) {
	const longestWord = 15
	if !c.exportsTraces() {
		return nil
	}
	if env(langfuseSecret) != "" {
		secrets = append(secrets, langfuseLogin())
	}
	for _, name := range otlpVars("HEADERS") {
		headers, _ := pairs(env(name))
		for key, value := range headers {
			if value = redact.Credential(value); suggestsSecret(key) || len(value) > longestWord {
				secrets = append(secrets, value, url.QueryEscape(value))
			}
		}
	}
	return secrets
}

// suggestsSecret reports whether a header's name is that of a credential.
func suggestsSecret(header string) bool {
	return slices.ContainsFunc([]string{"auth", "key", "token", "secret"}, func(hint string) bool { return strings.Contains(strings.ToLower(header), hint) })
}
