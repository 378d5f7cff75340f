package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"stet/cmd/bench/recorded"
	"stet/cmd/bench/script"
)

// bills are one agent's figures, for each session.
type bills struct {
	agent    string
	sessions []figures
}

func (b *bench) printBills(out io.Writer, shapes []recorded.Session) error {
	stet, pi := bills{agent: "stet"}, bills{agent: "Pi"}
	for i, shape := range shapes {
		f, err := b.replay(script.Plan(shape))
		if err != nil {
			return fmt.Errorf("session %d in stet: %w", i+1, err)
		}
		stet.sessions = append(stet.sessions, f[0])
		if b.pi == "" {
			continue
		}
		peer, err := b.replayPi(script.Plan(shape))
		if err != nil {
			return fmt.Errorf("session %d in Pi: %w", i+1, err)
		}
		pi.sessions = append(pi.sessions, peer)
	}
	if b.pi == "" {
		printSums(out, stet)
		return nil
	}
	printSums(out, stet, pi)
	var ratios []float64
	cheaper := 0
	for i, f := range stet.sessions {
		ratios = append(ratios, f.bill/pi.sessions[i].bill)
		if ratios[i] < 1 {
			cheaper++
		}
	}
	fmt.Fprintf(out, "\nSession by session, stet's bill over Pi's has a median of %.2f, with eight in ten between %.2f and %.2f. It is lower in %d of %d.\n",
		median(ratios), quantile(ratios, 0.1), quantile(ratios, 0.9), cheaper, len(ratios))
	return nil
}

// printSums sets apart the long sessions, which are those that the first agent compacted.
func printSums(out io.Writer, agents ...bills) {
	groups := []struct {
		name  string
		holds func(figures) bool
	}{
		{"all", func(figures) bool { return true }},
		{"not compacted", func(f figures) bool { return f.Summaries == 0 }},
		{"compacted", func(f figures) bool { return f.Summaries > 0 }},
	}
	rows := []string{"sessions\tagent\trequests\tasked again\tkeep-alives\thit\tmedian\ttotal\tperfect\twaste\tstet's share"}
	for _, group := range groups {
		var own float64
		for n, agent := range agents {
			var members []figures
			var each []float64
			for i, f := range agent.sessions {
				if group.holds(agents[0].sessions[i]) {
					members, each = append(members, f), append(each, f.bill)
				}
			}
			if len(members) == 0 {
				continue
			}
			sum := total(members)
			if n == 0 {
				own = sum.bill
			}
			rows = append(rows, fmt.Sprintf("%d %s\t%s\t%d\t%d\t%d\t%.1f%%\t$%.3f\t$%.3f\t$%.3f\t$%.3f\t%.2f",
				len(members), group.name, agent.agent, sum.requests, sum.AskedAgain, sum.keepAlives, sum.hit(),
				median(each), sum.bill, sum.perfect, max(sum.bill-sum.perfect, 0), own/sum.bill))
		}
	}
	table(out, rows...)
}

func (b *bench) printMistakes(out io.Writer, shapes []recorded.Session) error {
	variants := mistakes()
	bills := make([]float64, 1+len(variants))
	for i, shape := range shapes {
		all, err := b.replay(withoutThinking(script.Plan(shape)), variants...)
		if err != nil {
			return fmt.Errorf("session %d: %w", i+1, err)
		}
		for n, f := range all {
			bills[n] += f.bill
		}
	}
	rows := []string{fmt.Sprintf("%d sessions\ttotal\tx stet", len(shapes)), fmt.Sprintf("stet\t$%.3f\t1.00", bills[0])}
	for i, v := range variants {
		rows = append(rows, fmt.Sprintf("with %s\t$%.3f\t%.2f", v.name, bills[i+1], bills[i+1]/bills[0]))
	}
	table(out, rows...)
	return nil
}

// withoutThinking is for the variants, since a provider refuses signed thinking after a rewritten prefix.
func withoutThinking(work *script.Work) *script.Work {
	for _, turn := range work.Turns {
		for i := range turn.Steps {
			turn.Steps[i].Thinking = ""
		}
	}
	return work
}

func table(out io.Writer, rows ...string) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w)
	for _, row := range rows {
		fmt.Fprintln(w, row)
	}
	_ = w.Flush() // a terminal has nobody to report to
}
