package expr

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The operators of a daemon filter, beside == and !=.
const (
	textStartsWith = "startsWith"
	textEndsWith   = "endsWith"
	textIncludes   = "includes"
)

func textTest(e *Expr, s *Scope) bool {
	ref := e.Args[0]
	v := s.at(ref.Name, ref.Path)
	if !v.Exists() && slices.Contains(ref.Path, "length") {
		v = s.named(ref.Name).daemonGet(ref.Path...)
	}
	if !v.Exists() {
		return false
	}
	text, want := v.daemonText(), e.Args[1].value().String()
	switch e.Name {
	case textStartsWith:
		return strings.HasPrefix(text, want)
	case textEndsWith:
		return strings.HasSuffix(text, want)
	case textIncludes:
		return strings.Contains(text, want)
	}
	return (text == want) == (e.Name == string(OpEqual))
}

// daemonGet is Get as the Ravi daemon's JavaScript does it: a list has a length.
func (v Value) daemonGet(path ...string) Value {
	for _, segment := range path {
		if segment == "length" && v.Kind() == KindList {
			v = Int(v.countItems())
		} else {
			v = v.Get(segment)
		}
	}
	return v
}

// daemonText is JavaScript's String(v), except that integers keep their digits.
func (v Value) daemonText() string {
	switch v.Kind() {
	case KindNumber:
		return javaScriptNumber(v.raw)
	case KindObject:
		return "[object Object]"
	case KindList:
		var texts []string
		for item := range v.Items() {
			if item.Kind() == KindNull {
				item = Value{}
			}
			texts = append(texts, item.daemonText())
		}
		return strings.Join(texts, ",")
	}
	return v.String()
}

func javaScriptNumber(raw string) string {
	if isInteger(raw) {
		return raw
	}
	f, _ := strconv.ParseFloat(raw, 64) // out of range, it is infinite
	switch {
	case f == 0:
		return "0"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	text, _ := json.Marshal(f) // it writes any finite number as JavaScript does
	return string(text)
}
