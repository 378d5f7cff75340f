package repeat

import (
	"hash/maphash"
	"strings"
)

// writeWithoutNoise hashes a result without the numbers that differ from run to run: durations, times of day and
// addresses. Other numbers count, since they may show progress.
func writeWithoutNoise(hash *maphash.Hash, text string) {
	for {
		start := strings.IndexAny(text, "0123456789")
		if start < 0 {
			_, _ = hash.WriteString(text + "\x00")
			return
		}
		end, noise := numberAt(text[start:])
		if noise {
			_, _ = hash.WriteString(text[:start])
		} else {
			_, _ = hash.WriteString(text[:start+end])
		}
		text = text[start+end:]
	}
}

// numberAt measures the number that text starts with.
func numberAt(text string) (length int, noise bool) {
	if address, ok := strings.CutPrefix(text, "0x"); ok {
		return len(text) - len(strings.TrimLeft(address, "0123456789abcdefABCDEF")), true
	}
	rest := strings.TrimLeft(text, "0123456789.:")
	number := text[:len(text)-len(rest)]
	if len(number) >= len("00:00:00") && number[2] == ':' && number[5] == ':' {
		return len(number), true
	}
	unit := strings.TrimPrefix(rest, " ")
	unit = unit[:len(unit)-len(strings.TrimLeft(unit, "abcdefghijklmnopqrstuvwxyz"))]
	switch unit {
	case "s", "ms", "us", "ns", "sec", "secs", "seconds":
		return len(number), true
	}
	return len(number), strings.HasPrefix(rest, "µs")
}
