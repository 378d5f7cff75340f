package main

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/report"
)

// table gives the cells of the rows under a heading of the scripting page that start with prefix.
func table(t *testing.T, heading, prefix string) (rows [][]string) {
	t.Helper()
	page, err := os.ReadFile("../../docs/scripting.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "| "+prefix) {
			rows = append(rows, strings.Split(line, "|")[1:])
		}
	}
	return rows
}

func quoted(cell string) (words []string) {
	for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell, -1) {
		words = append(words, match[1])
	}
	return words
}

func same(t *testing.T, documented, actual []string) {
	t.Helper()
	slices.Sort(documented)
	slices.Sort(actual)
	if !slices.Equal(documented, actual) {
		t.Errorf("the page has\n%q\nand the program\n%q", documented, actual)
	}
}

func descendants(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.Hidden {
			all = slices.Concat(all, []*cobra.Command{cmd}, descendants(cmd))
		}
	}
	return all
}

func TestThePageListsEveryFlag(t *testing.T) {
	var documented, actual []string
	for _, row := range table(t, "Flags", "`") {
		documented = append(documented, quoted(row[0])...)
	}
	root := rootCommand()
	root.InitDefaultVersionFlag()
	root.Flags().VisitAll(func(f *pflag.Flag) {
		actual = append(actual, "--"+f.Name)
		if f.Shorthand != "" {
			actual = append(actual, "-"+f.Shorthand)
		}
	})
	same(t, documented, actual)
}

func TestThePagesListEveryCommand(t *testing.T) {
	var documented, actual []string
	for _, row := range table(t, "Commands", "`") {
		documented = append(documented, strings.Join(quoted(row[0]+row[1]), " "))
	}
	man := strings.ReplaceAll(manual(rootCommand()), `\-`, "-")
	for _, cmd := range descendants(rootCommand()) {
		words := []string{cmd.Parent().CommandPath() + " " + cmd.Use}
		cmd.Flags().VisitAll(func(f *pflag.Flag) { words = append(words, "--"+f.Name) })
		actual = append(actual, strings.Join(words, " "))
		if i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(man, word) }); i >= 0 {
			t.Errorf("the manual page lacks %q", words[i])
		}
	}
	same(t, documented, actual)
}

func TestThePageListsEveryKey(t *testing.T) {
	keys := func(types ...reflect.Type) (names []string) {
		for _, shape := range types {
			for field := range shape.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
					names = append(names, name)
				}
			}
		}
		return names
	}
	for shape, actual := range map[string][]string{
		"USAGE":   keys(reflect.TypeFor[report.Usage]()),
		"CALL":    keys(reflect.TypeFor[llm.Call]()),
		"NODE":    keys(reflect.TypeFor[report.Node]()),
		"REQUEST": keys(reflect.TypeFor[report.Request]()),
		"CHANGE":  keys(reflect.TypeFor[cache.Change]()),
		"SESSION": keys(reflect.TypeFor[report.Session]()),
		"MODEL":   keys(reflect.TypeFor[report.Listed]()),
		"STATS":   keys(reflect.TypeFor[report.Stats]()),
		"TOTALS":  keys(reflect.TypeFor[report.Totals](), reflect.TypeFor[report.Group]()),
		"AUDIT":   keys(reflect.TypeFor[report.Audit](), reflect.TypeFor[report.Break]()),
		"REWIND":  keys(reflect.TypeFor[rewound]()),
	} {
		same(t, quoted(table(t, "Shapes", shape+" ")[0][1]), actual)
	}
}
