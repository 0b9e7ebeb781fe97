package expr

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"ravi/schema/subject"
)

const (
	maxResultSize = 32 << 20
	// maxTurns bounds the time of nested loops that build little.
	maxTurns = 5_000_000
)

var (
	errTooLarge     = errors.New("the result is over the limit of 32 MiB")
	errTooManyTurns = errors.New("it goes over the limit of 5,000,000 items")
)

func checkSize(size int) error {
	if size > maxResultSize {
		return errTooLarge
	}
	return nil
}

func (ev *evaluator) sized(e *Expr, v Value) (Value, error) {
	return v, ev.blame(e, checkSize(len(v.raw)))
}

func (ev *evaluator) template(e *Expr) (Value, error) {
	// The parts are joined as JSON, so that none is decoded and encoded again.
	var out strings.Builder
	out.WriteByte('"')
	for _, part := range e.Args {
		text, err := ev.evalAs(part, KindString)
		if err != nil {
			return Value{}, err
		}
		if err := checkSize(out.Len() + len(text.raw)); err != nil {
			return Value{}, ev.blame(e, err)
		}
		out.WriteString(text.raw[1 : len(text.raw)-1])
	}
	out.WriteByte('"')
	return Value{out.String()}, nil
}

func (ev *evaluator) escape(e *Expr) (Value, error) {
	if e.Name == EscapeJSON {
		v, err := ev.eval(e.Args[0])
		if err != nil {
			return Value{}, err
		}
		return ev.sized(e, Text(v.Compact().raw))
	}
	v, err := ev.evalAs(e.Args[0], KindString)
	if err != nil {
		return Value{}, err
	}
	text := v.String()
	if e.Name == EscapeToken {
		if err := subject.CheckToken(text); err != nil {
			return Value{}, ev.blame(e, fmt.Errorf("%s is not one plain token: %w", v.Brief(), err))
		}
		return v, nil
	}
	if text == "." || text == ".." {
		return Value{}, ev.blame(e, fmt.Errorf("%s would change the path of the URL", v.Brief()))
	}
	return ev.sized(e, Text(strings.ReplaceAll(url.QueryEscape(text), "+", "%20")))
}

// collector gathers the items of a list or the members of an object.
type collector struct {
	items   []Value
	members []Member
	size    int
}

// collect evaluates an item or, given a key, a member of the collection whole.
func (ev *evaluator) collect(c *collector, whole, key, value *Expr) error {
	v, err := ev.eval(value)
	if err != nil {
		return err
	}
	if key == nil {
		c.items = append(c.items, v)
	} else {
		name, err := ev.evalAs(key, KindString)
		if err != nil {
			return err
		}
		c.members = append(c.members, Member{name.String(), v})
		c.size += len(name.raw) + len(":")
	}
	c.size += len(v.raw) + len(",")
	return ev.blame(whole, checkSize(c.size))
}

func (ev *evaluator) list(e *Expr) (Value, error) {
	c := collector{items: make([]Value, 0, len(e.Args))}
	for _, item := range e.Args {
		if err := ev.collect(&c, e, nil, item); err != nil {
			return Value{}, err
		}
	}
	return List(c.items...), nil
}

func (ev *evaluator) object(e *Expr) (Value, error) {
	c := collector{members: make([]Member, 0, len(e.Args)/2)}
	for i := 0; i < len(e.Args); i += 2 {
		if err := ev.collect(&c, e, e.Args[i], e.Args[i+1]); err != nil {
			return Value{}, err
		}
	}
	return Object(lastOfEach(c.members)...), nil
}

// loopKey returns the key of a for expression that makes an object, or nil.
func (e *Expr) loopKey() *Expr {
	if len(e.Args) > 3 {
		return e.Args[3]
	}
	return nil
}

func (ev *evaluator) loop(e *Expr) (Value, error) {
	source, err := ev.present(e.Args[0])
	if err != nil {
		return Value{}, err
	}
	if source.Kind() < KindList {
		return Value{}, ev.blame(e.Args[0], fmt.Errorf("%s is not a list or an object", source.Brief()))
	}
	var c collector
	position := int64(0)
	for item := range source.Items() {
		if err := ev.turn(&c, e, Int(position), item); err != nil {
			return Value{}, err
		}
		position++
	}
	for _, m := range sortMembers(source.members()) {
		if err := ev.turn(&c, e, Text(m.Key), m.Value); err != nil {
			return Value{}, err
		}
	}
	if e.loopKey() == nil {
		return List(c.items...), nil
	}
	members := sortMembers(c.members)
	for i := 1; i < len(members); i++ {
		if members[i].Key == members[i-1].Key {
			return Value{}, ev.blame(e, fmt.Errorf("two items have the key %s", Text(members[i].Key).Brief()))
		}
	}
	return Object(members...), nil
}

// turn runs the body of a for expression on one item.
func (ev *evaluator) turn(c *collector, e *Expr, key, value Value) error {
	if ev.turns++; ev.turns > maxTurns {
		return ev.blame(e, errTooManyTurns)
	}
	outer := len(ev.variables)
	ev.variables = append(ev.variables, Member{e.Path[0], key}, Member{e.Path[1], value})
	holds, err := ev.test(e.Args[1])
	if holds {
		err = ev.collect(c, e, e.loopKey(), e.Args[2])
	}
	ev.variables = ev.variables[:outer]
	return err
}
