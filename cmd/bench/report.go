package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"
)

// bills are the figures of one session's work, done in every way.
type bills struct {
	work           []turn
	stet           figures
	mistakes       []figures
	unbounded, fat figures // with no context budget; and with no lean results either
	pi             *figures
}

func (b *bench) bills() (r bills, err error) {
	if r.work, err = plan(b.module, b.seed, b.prompts, true); err != nil {
		return r, fmt.Errorf("%s: %w", b.source, err)
	}
	all, err := b.replay(r.work, usualBudget, mistakes()...)
	if err != nil {
		return r, err
	}
	r.stet, r.mistakes = all[0], all[1:]
	if all, err = b.replay(r.work, noBudget, variant{rewrite: fatten}); err != nil {
		return r, fmt.Errorf("with no budget: %w", err)
	}
	r.unbounded, r.fat = all[0], all[1]
	if b.pi != "" {
		r.pi = new(figures)
		if *r.pi, err = b.replayPi(r.work); err != nil {
			return r, fmt.Errorf("in Pi: %w", err)
		}
	}
	return r, nil
}

func (r bills) print(out io.Writer) {
	var paused time.Duration
	for _, t := range r.work {
		paused += t.pause
	}
	fmt.Fprintf(out, "%d prompts, %.1f hours of pauses, %d compactions. The median request has %d tokens, %d of them new, and gets %d.\n",
		len(r.work), paused.Hours(), r.stet.requests-len(steps(r.work)), median(r.stet.prompts), median(r.stet.appended), median(r.stet.outputs))

	rows := []string{figuresHeader, r.stet.row("stet", r.stet)}
	if r.pi != nil {
		rows = append(rows, r.pi.row("Pi", r.stet))
	}
	table(out, append(rows, r.unbounded.row("stet, no budget", r.stet))...)

	rows = []string{"stet, but with\trejected\thit\tbill\tx stet"}
	for i, f := range r.mistakes {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%.1f%%\t$%.3f\t%.2f", mistakes()[i].name, f.rejected, f.hit(), f.bill, f.bill/r.stet.bill))
	}
	table(out, rows...)

	rows, before := []string{"\tbill\tchange"}, r.fat.uncached
	rows = append(rows, fmt.Sprintf("no cache, full results, no budget\t$%.3f\t", before))
	for i, bill := range []float64{r.fat.bill, r.unbounded.bill, r.stet.bill} {
		rows = append(rows, fmt.Sprintf("+ %s\t$%.3f\t%+.1f%%", []string{"the cache", "lean results", "the context budget"}[i], bill, 100*(bill/before-1)))
		before = bill
	}
	table(out, rows...)
	fmt.Fprintf(out, "Lean results left out %d KB of text that was read again, and %d KB of command output.\n",
		r.unbounded.saved["read"]/1000, r.unbounded.saved["bash"]/1000)
}

// timedPrompts is how many prompts' calls make up the long timed run.
const timedPrompts = 15

func (b *bench) printTimes(out io.Writer) error {
	work, err := plan(b.module, b.seed, timedPrompts, false)
	if err != nil {
		return fmt.Errorf("%s: %w", b.source, err)
	}
	answer := step{text: "Done."}
	calls := slices.DeleteFunc(steps(work), func(s step) bool { return s.action == nil })
	rows := []string{fmt.Sprintf("print mode, median of %d\twall\tCPU\tpeak memory", b.runs)}
	for _, calls := range [][]step{nil, calls} {
		printers, err := b.race(turn{prompt: work[0].prompt, steps: append(calls, answer)})
		if err != nil {
			return err
		}
		for _, p := range printers {
			rows = append(rows, fmt.Sprintf("%s, %d calls\t%d ms\t%d ms\t%.0f MB", p.name, len(calls),
				median(p.wall).Milliseconds(), median(p.cpu).Milliseconds(), float64(median(p.peak))/1e6))
		}
	}
	table(out, rows...)
	return nil
}

func steps(work []turn) (all []step) {
	for _, t := range work {
		all = append(all, t.steps...)
	}
	return all
}

func table(out io.Writer, rows ...string) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w)
	for _, row := range rows {
		fmt.Fprintln(w, row)
	}
	_ = w.Flush() // a terminal has nobody to report to
}
