package expr

import (
	"cmp"
	"slices"
)

// probeKind is how a probe compares: as our expressions do (native), or as a daemon filter does.
type probeKind int

const (
	nativeEqual probeKind = iota
	nativePrefix
	daemonEqual
	daemonPrefix
	probeKinds
)

// probe is a test of a path against a constant that a map can answer.
type probe struct {
	ref  *Expr
	kind probeKind
	key  string
}

type probeID struct {
	path string
	kind probeKind
	key  string
}

func (p probe) id() probeID { return probeID{p.ref.String(), p.kind, p.key} }

// guard is probes of which one at least must hold, or else its filter is false.
type guard []probe

// guardsOf returns the guards of a filter, any one of which is enough to index it.
func guardsOf(filter *Expr) []guard {
	var guards []guard
	for _, conjunct := range filter.Conjuncts() {
		if conjunct.Op == OpOr {
			guards = append(guards, guardsOfAlternatives(conjunct.Args)...)
		} else if g := guardOfTest(conjunct); g != nil {
			guards = append(guards, g)
		}
	}
	return guards
}

// guardsOfAlternatives joins the first guard of each alternative, then the
// second of each, and so on: alternatives tend to be written alike.
func guardsOfAlternatives(alternatives []*Expr) []guard {
	const mostChoices = 4
	each, choices := make([][]guard, len(alternatives)), 0
	for i, alternative := range alternatives {
		if each[i] = guardsOf(alternative); len(each[i]) == 0 {
			return nil
		}
		choices = max(choices, len(each[i]))
	}
	joined := make([]guard, min(choices, mostChoices))
	for choice := range joined {
		for _, guards := range each {
			joined[choice] = append(joined[choice], guards[min(choice, len(guards)-1)]...)
		}
	}
	return joined
}

func guardOfTest(e *Expr) guard {
	ref, constant, refIsFirst := refAndConstant(e)
	switch isCall := e.Op == OpCall; {
	case ref == nil:
	case e.Op == OpEqual:
		return guard{{ref, nativeEqual, constant.Key()}}
	case e.Op == OpTextTest && e.Name == string(OpEqual):
		return guard{{ref, daemonEqual, constant.String()}}
	case e.Op == OpTextTest && e.Name == textStartsWith:
		return guard{{ref, daemonPrefix, constant.String()}}
	case isCall && e.Name == "startswith" && refIsFirst && constant.Kind() == KindString:
		return guard{{ref, nativePrefix, Canonical(constant.String())}}
	case isCall && e.Name == "contains" && !refIsFirst:
		var g guard
		for item := range constant.Items() {
			g = append(g, probe{ref, nativeEqual, item.Key()})
		}
		return g
	}
	return nil
}

// refAndConstant takes apart a node whose two arguments are a path and a literal.
func refAndConstant(e *Expr) (ref *Expr, constant Value, refIsFirst bool) {
	if len(e.Args) != 2 {
		return nil, Value{}, false
	}
	for i, arg := range e.Args {
		if constant, ok := e.Args[1-i].Constant(); ok && arg.Op == OpRef && arg.Name != "secret" {
			return arg, constant, i == 0
		}
	}
	return nil, Value{}, false
}

// rarest picks the guard whose probes the fewest filters share.
func rarest(guards []guard, shared map[probeID]int) guard {
	sharing := func(g guard) (most int) {
		for _, p := range g {
			most = max(most, shared[p.id()])
		}
		return most
	}
	return slices.MinFunc(guards, func(a, b guard) int { return cmp.Compare(sharing(a), sharing(b)) })
}
