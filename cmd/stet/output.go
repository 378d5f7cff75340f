package main

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/charmbracelet/x/term"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"stet/internal/plain"
)

func jsonFlag(cmd *cobra.Command, value *bool) *cobra.Command {
	cmd.Flags().BoolVar(value, "json", false, "print JSON")
	return cmd
}

func writeJSON[T any](w io.Writer, value T) error {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = w.Write(append(data, '\n'))
	}
	return err
}

func printLines(lines ...string) error {
	_, err := io.WriteString(os.Stdout, plain.Visible(strings.Join(lines, "\n"))+"\n")
	return err
}

// printTable lines up rows of cells.
func printTable(rows [][]string) error {
	out := bufio.NewWriter(os.Stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = io.WriteString(table, plain.Visible(strings.Join(row, "\t"))+"\n") // the flush reports it
	}
	return cmp.Or(table.Flush(), out.Flush())
}

func width() int {
	columns, _, _ := term.GetSize(os.Stdout.Fd()) // zero for a pipe
	return cmp.Or(columns, 100)
}
