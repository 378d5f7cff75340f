package outline

import (
	"fmt"
	"strings"
	"testing"
)

func TestDeclarationsAndHeadings(t *testing.T) {
	// A line that starts with + belongs in the outline.
	for name, marked := range map[string]string{
		"a.go":   "+type T struct {\n\tn int\n}\n// func old()\n+func (t *T) Run() {\n\tcall(a)\n}",
		"a.py":   "+class A(B):\n    a value (or none)\n+    async def run(self):\n        call(a)",
		"a.rs":   "+impl<T> Show for A<T> {\n+    pub(crate) fn show(&self) {\n        let a = b();",
		"a.ts":   "+export const run = async (a) => {\n  call(a)\n+class A {\n+  size(): number {\n    if (a) {\n+describe('cart', () => {",
		"A.java": "+public final class A {\n    @Test(a = 1)\n+    static List<B> all(int n) {\n        return call(n);",
		"a.h":    "#if (defined(A))\n** a comment (of sorts)\n+int open_it(char *name);\n+main(void)\n  call(a);",
		"a.md":   "+# Title\ntext\n```sh\n# a comment\n```\n+## Part",
		"a.yaml": "+jobs:\n+  build:\n    name: x",
		"a.pdf":  "+[page 1]\n= (2 + 2)",
		"a.log":  "class not found",
	} {
		var text, want strings.Builder
		for i, line := range strings.Split(marked, "\n") {
			line, listed := strings.CutPrefix(line, "+")
			fmt.Fprintln(&text, line)
			if listed {
				fmt.Fprintf(&want, "%d:%s\n", i+1, strings.Trim(line, " {:"))
			}
		}
		if got, partial := Of(name, text.String(), 1, 1000); got != want.String() || partial {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestALongOutlineKeepsTheOuterLinesAndItsLimit(t *testing.T) {
	text := strings.Repeat("class Outer(Base):\n"+strings.Repeat("    def inner(self):\n", 20), 30)
	if got, partial := Of("a.py", text, 2, 1000); strings.Count(got, "Outer") != 29 || strings.Contains(got, "inner") || !partial {
		t.Error(got)
	}
	if got, partial := Of("a.py", text, 1, 200); len(got) > 200 || len(got) < 100 || !partial {
		t.Error(got)
	}
}
