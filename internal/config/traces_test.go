package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestTraceVariablesWorkAsPeopleWriteThem(t *testing.T) {
	for settings, want := range map[string]string{
		"~ENDPOINT=http://c":                                          "http://c/v1/traces ",
		"~ENDPOINT=http://c/v1/traces/":                               "http://c/v1/traces ",
		"~ENDPOINT=http://c/otel/v1?k=v":                              "http://c/otel/v1/traces?k=v ",
		"~ENDPOINT=http://c/dev1/":                                    "http://c/dev1/v1/traces ",
		"~TRACES_ENDPOINT=http://c/in/":                               "http://c/in/ ",
		langfuseKeys + "LANGFUSE_BASE_URL=https://l/api/public/otel/": "https://l/api/public/otel/v1/traces ",
		`~ENDPOINT=http://c;~HEADERS="a=Basic x==,b=2"`:               "map[a:Basic x== b:2]",
		`~ENDPOINT=http://c;~HEADERS=a='Basic x==',b=%22y%22,c="`:     `map[a:Basic x== b:"y" c:"]`,
	} {
		_, c := withVariables(t, tracesOn, strings.Split(settings, ";")...)
		mentions(t, fmt.Sprint(c.Collector()), want)
	}
}
