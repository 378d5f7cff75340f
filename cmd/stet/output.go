package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"stet/internal/text/plain"
	"stet/session/input"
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
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return cmp.Or(table.Flush(), printLines(strings.TrimSuffix(text.String(), "\n")))
}

// readPiped gives standard input, unless that is a terminal.
func readPiped(ctx context.Context) (string, error) {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return "", nil
	}
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(os.Stdin, input.MaxSize+1))
		read <- err
	}()
	defer time.AfterFunc(5*time.Second, func() { warn("waiting for standard input to end; add </dev/null if there is none") }).Stop()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-read:
		if len(data) > input.MaxSize {
			return "", fmt.Errorf("standard input is over the limit of %d MB; save it in a file and name that", input.MaxSize>>20)
		}
		return plain.Decode(data), err
	}
}

func width() int {
	columns, _, _ := term.GetSize(os.Stdout.Fd()) // zero for a pipe
	return cmp.Or(columns, 100)
}
