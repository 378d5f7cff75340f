package config

import "strings"

// nearest is the choice with the fewest single-letter edits from word.
func nearest(word string, choices []string) string {
	word = strings.ToLower(word[:min(len(word), 100)])
	best, least := "", 0
	for _, choice := range choices {
		d := distance(word, choice)
		if len(word) > 2 && strings.Contains(choice, word) {
			d = min(d, 2) // "budget" means context_budget
		}
		if best == "" || d < least || d == least && len(choice) == len(word) {
			best, least = choice, d
		}
	}
	return best
}

// distance counts a swap of neighbours as one edit.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-2][j-2])
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
