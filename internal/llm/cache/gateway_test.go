package cache

import (
	"testing"

	"stet/internal/llm"
)

func TestAnUnknownServerIsBlamedOnlyForWhatItLost(t *testing.T) {
	for _, test := range []struct {
		read     int
		unmarked bool
		want     Cause
	}{{read: 9984}, {read: 9985, want: Provider}, {read: 4096, want: Provider}, {want: Provider}, {unmarked: true, want: NoMarkers}} {
		usage := llm.Usage{Detail: llm.CacheCounts, Read: test.read, Miss: 10_200 - test.read}
		expected := Expectation{Previous: 10_100, Entry: Entry{Tokens: 10_100}, Unmarked: test.unmarked}
		if got := (Terms{}).Diagnose(usage, expected, ""); got.Cause != test.want {
			t.Errorf("%+v gave %+v", test, got)
		}
	}
}
