package lower

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/syntax"
)

// Work is counted in units: one for an expression, an element or a few bytes of text.
const (
	bytesPerUnit  = 16
	maxWork       = 4_000_000
	maxTotalWork  = 100_000_000
	maxNestedTurn = 10_000_000
)

func (lib *Library) spend(work int) { lib.spent.Add(int64(work)) }

// Exhausted reports whether all the expressions together took more work than a
// project may. From then on each is bad, with a Problem that has no Message.
func (lib *Library) Exhausted() bool { return lib.spent.Load() > maxTotalWork }

func (l *Lowerer) charge(units int, at hcl.Range) bool {
	l.work += min(units, maxWork+1)
	switch {
	case l.stopped:
	case l.Library.Exhausted():
		l.stop(at, "", "")
	case l.work > maxWork:
		l.tooMuch(at)
	}
	return !l.stopped
}

func (l *Lowerer) tooMuch(at hcl.Range) Term {
	return l.stop(at, "this expression is over the limit of 4 million values at plan time", "Build less here, or move the work into a step.")
}

// stop gives up on the whole expression.
func (l *Lowerer) stop(at hcl.Range, message, fix string) Term {
	if !l.stopped {
		l.stopped = true
		l.mistake(at, message, fix)
	}
	return Term{}
}

// weigh charges for the size of a value. It gives up early, since a value whose
// parts are shared can be far larger than the memory that it takes.
func (l *Lowerer) weigh(v cty.Value, at hcl.Range) bool { return l.weighAt(v, 0, at) }

func (l *Lowerer) weighAt(v cty.Value, depth int, at hcl.Range) bool {
	switch {
	case depth > syntax.MaxDepth:
		l.stop(at, syntax.TooDeep, syntax.TooDeepFix)
		return false
	case v.IsNull():
	case v.Type() == cty.String:
		return l.charge(1+len(v.AsString())/bytesPerUnit, at)
	case v.Type() == cty.Number:
		// Writing a number out takes time that grows with the square of its digits.
		digits := v.AsBigFloat().MantExp(nil) / 3
		return l.charge(1+digits*digits/100, at)
	case v.CanIterateElements():
		for it := v.ElementIterator(); it.Next(); {
			if _, element := it.Element(); !l.weighAt(element, depth+1, at) {
				return false
			}
		}
	}
	return l.charge(1, at)
}

var formatWidth = regexp.MustCompile(`%[-+# 0]*(\d*)\.?(\d*)`)

// growth estimates the work of a call that can take far more than the size of
// its arguments, so that it is refused before it is made.
func growth(name string, args []cty.Value) int {
	switch name {
	case "setproduct":
		product := len(args)
		for _, arg := range args {
			product = min(product*count(arg), maxWork+1)
		}
		return product
	case "distinct":
		return count(args[0]) * count(args[0]) / 8
	case "yamldecode":
		// The parser's time grows with the square of the nesting, of which this is the most.
		nesting := 0
		for _, opener := range []string{"[", "{", "- -", "? "} {
			nesting += strings.Count(text(args[0]), opener)
		}
		return nesting * nesting / 1000
	case "join":
		return len(text(args[0])) * count(args[1]) / bytesPerUnit
	case "split":
		return strings.Count(text(args[1]), text(args[0]))
	case "replace":
		matches := len(text(args[0]))
		if !strings.HasPrefix(text(args[1]), "/") {
			matches = strings.Count(text(args[0]), text(args[1]))
		}
		return matches * len(text(args[2])) / bytesPerUnit
	case "indent":
		return width(text(args[0])) * (1 + strings.Count(text(args[1]), "\n")) / bytesPerUnit
	case "format", "formatlist":
		return formatGrowth(args)
	}
	return 0
}

func formatGrowth(args []cty.Value) int {
	longest, lines := 0, 1
	for _, arg := range args[1:] {
		longest, lines = max(longest, len(text(arg))), max(lines, count(arg))
	}
	size := len(text(args[0]))
	for _, verb := range formatWidth.FindAllStringSubmatch(text(args[0]), -1) {
		size += longest + width(verb[1]) + width(verb[2])
	}
	return min(size/bytesPerUnit, maxWork+1) * lines
}

func width(digits string) int {
	// Out of range, ParseInt gives its largest; for anything else, zero.
	n, _ := strconv.ParseInt(digits, 10, 32)
	return max(0, int(n))
}

func count(v cty.Value) int {
	if v.IsNull() || !v.CanIterateElements() {
		return 0
	}
	return v.LengthInt()
}

func text(v cty.Value) string {
	s, _ := AsText(v)
	return s
}
