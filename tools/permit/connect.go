package permit

import (
	"errors"
	"net"
	"net/netip"
	"path/filepath"
	"strconv"
	"strings"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
)

// connect is not a tool: its rules let confined commands reach a host, a port or a Unix socket.
const connect = "connect"

// destinationPattern reads host, host:port or a socket's path. A host without a port stands for every port.
func destinationPattern(pattern string) (string, error) {
	if _, inHome := home.Cut(pattern); inHome || filepath.IsAbs(pattern) {
		return strings.ReplaceAll(realpath.Of(home.Resolve("/", pattern)), "*", wildcard), nil
	}
	host, port, err := net.SplitHostPort(pattern)
	if err != nil {
		host, port = strings.Trim(pattern, "[]"), "*"
	}
	_, notAddress := netip.ParseAddr(host)
	number, notNumber := strconv.ParseUint(port, 10, 16)
	if host == "" || notAddress != nil && strings.ContainsAny(host, ":/@?# \t") || port != "*" && (notNumber != nil || number == 0) {
		return "", errors.New("it must name a host, with or without a port, as in connect(localhost:5432) or connect(*.example.com)")
	}
	if port != "*" {
		port = strconv.FormatUint(number, 10)
	}
	return strings.ReplaceAll(destination(host, port), "*", wildcard), nil
}

// destination spells a host and port in the one way that rules are matched against.
func destination(host, port string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		address = address.Unmap()
		host = address.String()
		if address.IsLoopback() || address.IsUnspecified() {
			host = "localhost"
		}
	}
	return net.JoinHostPort(host, port)
}

// connectTarget is a socket's path or a destination, and empty for anything else.
func connectTarget(target string) string {
	if filepath.IsAbs(target) {
		return target
	}
	host, port, err := net.SplitHostPort(target)
	if err != nil || host == "" {
		return ""
	}
	return destination(host, port)
}

// connect judges a connection of a command that has been let run, so a skill's list of tools has had its say.
func (t *trial) connect() Decision {
	target, socket := connectTarget(t.Target), filepath.IsAbs(t.Target)
	if target == "" {
		return refuse("%q is not a host and a port", t.Target)
	}
	// Leave to reach every host is none to reach Docker's socket.
	matches := func(r *rule) bool { return r.matchesName(target) && socket == filepath.IsAbs(r.pattern) }
	if r := t.matching(t.denials, func(r *rule) bool { return r.pattern == "" || matches(r) }); r != nil {
		return refuse("the rule %s denies %s", r.text, target)
	}
	if t.mode == config.ModeYolo || t.matching(t.allow, matches) != nil {
		return Decision{}
	}
	d := question("no rule allows connecting to "+target, literalRule(connect, target)...)
	d.Heading = "Allow a connection?"
	if socket {
		d.Reason, d.Heading = d.Reason+", whose server acts outside the sandbox", leaveHeading
	}
	return d
}
