package expr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Key returns canonical JSON: two values have the same Key exactly when == holds.
func (v Value) Key() string {
	switch v.Kind() {
	case KindNumber:
		if len(v.raw) <= maxPadding && isInteger(v.raw) {
			return v.raw
		}
		return decimalOf(v).String()
	case KindString:
		if strings.IndexByte(v.raw, '\\') < 0 && isASCII(v.raw) {
			return v.raw
		}
		return Text(Canonical(v.String())).raw
	case KindList, KindObject:
		return v.rebuild(Canonical, func(scalar Value) Value { return Value{scalar.Key()} }).raw
	}
	return v.raw
}

// rebuild writes v again, compact and with sorted keys, through two mappings.
func (v Value) rebuild(key func(string) string, scalar func(Value) Value) Value {
	switch v.Kind() {
	case KindList:
		var items []Value
		for item := range v.Items() {
			items = append(items, item.rebuild(key, scalar))
		}
		return List(items...)
	case KindObject:
		members := v.members()
		for i, m := range members {
			members[i] = Member{key(m.Key), m.Value.rebuild(key, scalar)}
		}
		return Object(sortMembers(members)...)
	}
	return scalar(v)
}

func sortMembers(members []Member) []Member {
	slices.SortFunc(members, func(a, b Member) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.Value.raw, b.Value.raw))
	})
	return members
}

// Equal is the language's ==: typed, and blind to how a value is written.
func Equal(a, b Value) bool {
	switch {
	case a.raw == b.raw:
		return true
	case a.Kind() != b.Kind():
		return false
	case a.Kind() == KindString:
		return Canonical(a.String()) == Canonical(b.String())
	}
	return a.Key() == b.Key()
}

// Compare puts all values in one order: by Kind, so null comes first, and then
// by content. It is zero exactly when Equal holds.
func Compare(a, b Value) int {
	switch {
	case a.Kind() != b.Kind():
		return cmp.Compare(a.Kind(), b.Kind())
	case a.Kind() == KindNumber:
		return decimalOf(a).compare(decimalOf(b))
	case a.Kind() == KindString:
		return strings.Compare(Canonical(a.String()), Canonical(b.String()))
	}
	return strings.Compare(a.Key(), b.Key())
}

// order is what <, <=, > and >= ask. It compares numbers, also when they are
// written as text; dates and times; and other text with other text.
func order(a, b Value, zone *time.Location) (int, error) {
	x, aIsMoment := readMoment(a, zone)
	y, bIsMoment := readMoment(b, zone)
	if aIsMoment && bIsMoment {
		return x.compare(y, zone), nil
	}
	m, aIsNumber := a.as(KindNumber)
	n, bIsNumber := b.as(KindNumber)
	switch {
	case aIsNumber && bIsNumber:
		return Compare(m, n), nil
	case aIsMoment || bIsMoment:
		return 0, fmt.Errorf("cannot order %s and %s: both must be %s", a.Brief(), b.Brief(), momentForms)
	case a.Kind() == KindString && b.Kind() == KindString:
		return Compare(a, b), nil
	}
	return 0, fmt.Errorf("cannot order %s and %s", a.Brief(), b.Brief())
}

// as converts between text, numbers and booleans where Terraform does.
func (v Value) as(kind Kind) (Value, bool) {
	switch from := v.Kind(); {
	case from == kind:
		return v, true
	case kind == KindString && from == KindNumber:
		return Text(numberText(v)), true
	case kind == KindString && from == KindBool:
		return Text(v.raw), true
	case kind == KindNumber && from == KindString:
		return ParseNumber(v.String())
	case kind == KindBool && from == KindString:
		text := v.String()
		return Value{text}, text == "true" || text == "false"
	}
	return Value{}, false
}
