package pdf

import (
	"bytes"
	"compress/zlib"
	"encoding/ascii85"
	"fmt"
	"strings"
	"testing"
)

func packed(entries, content string) string {
	var data bytes.Buffer
	w := zlib.NewWriter(&data)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return fmt.Sprintf("<<%s/Filter/FlateDecode/Length %d>>stream\n%s\nendstream", entries, data.Len(), &data)
}

// document has a page for each stream, and the fonts F1, of one byte a code, and F2, of two.
func document(streams ...string) []byte {
	const simple, wide = "<</Encoding<</Differences[1/fi/eacute/uni2713]>>>>", "<</DescendantFonts[<</W[1[500 500]3 9 500]>>]/ToUnicode 5 0 R>>"
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "", packed("/Type/ObjStm/N 2/First 14", fmt.Sprintf("100 0 101 %-4d", len(simple))+simple+wide),
		packed("/Subtype/Form", "BT/F1 10 Tf(form)Tj ET"),
		packed("", "1 beginbfchar<0001><65E5>endbfchar 2 beginbfrange<0002><0003><0061><0004><0004>[<D83DDE00>]endbfrange"),
	}
	var kids []string
	for _, stream := range streams {
		kids = append(kids, fmt.Sprint(len(objects)+1, " 0 R "))
		objects = append(objects, fmt.Sprintf("<</Type/Page/Contents[%d 0 R]>>", len(objects)+2), stream)
	}
	objects[1] = "<</Type/Pages/Kids[" + strings.Join(kids, "") + "2 0 R]/Resources<</Font<</F1 100 0 R/F2 101 0 R>>/XObject<</X 4 0 R>>>>>>"
	data := []byte("%PDF-1.7\n")
	for i, o := range objects {
		data = fmt.Appendf(data, "%d 0 obj\n%s\nendobj\n", i+1, o)
	}
	return data
}

func TestText(t *testing.T) {
	encoded := make([]byte, 100)
	encoded = encoded[:ascii85.Encode(encoded, []byte("BT/F1 9 Tf(plain)Tj ET"))]
	got, err := Text(t.Context(), document(
		packed("", `BT/F1 10 Tf 12 TL[(\001)20(rst)-300(caf\002 \(\3\))]TJ(next)' 200 0 Td(cell)Tj ET q 1 0 0 1 0 -50 cm/X Do Q`),
		packed("", "BT/F2 10 Tf<0001 0002 0003 0004>Tj ET"),
		packed("", "BI/W 1 ID ((( EI"),
		"<</Filter[/ASCII85Decode]/Length 99 0 R>>stream\r\n"+string(encoded)+"~>endstream",
	))
	if want := "[page 1]\nfirst café (✓)\nnext  cell\n\nform\n[page 2]\n日ab😀\n[page 3]\n(no text)\n[page 4]\nplain\n"; got != want {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestWhatHasNoTextSaysWhy(t *testing.T) {
	for want, data := range map[string][]byte{
		"not a PDF":  []byte("<html>"),
		"damaged":    []byte("%PDF-1.4\n1 0 obj" + strings.Repeat("[", 1e6)),
		"scans":      document(packed("", "BT/F2 9 Tf<00770078>Tj ET")),
		"encrypted":  append(document(packed("", "")), "trailer<</Encrypt 9 0 R>>"...),
		"unpacks to": document(packed("", strings.Repeat(" ", maxWork/4+1))),
	} {
		if _, err := Text(t.Context(), data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("BT/F1 10 Tf[(a)1<62>]TJ/X Do", "<</Type/ObjStm/N 1/First 4>>stream\n2 0 <</Kids[1 0 R]>>endstream")
	f.Fuzz(func(t *testing.T, content, object string) {
		data := append(document("<<>>stream\n"+content+"endstream"), "100 0 obj"+object...)
		if text, err := Text(t.Context(), data); (text == "") == (err == nil) {
			t.Fatalf("%q, %v", text, err)
		}
	})
}
