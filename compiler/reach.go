package compiler

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/subject"
)

func (r *reader) reach() schema.Reach {
	if !r.isSet("reach") {
		return schema.Reach{}
	}
	lists := map[string][]string{}
	for kind, value := range r.object("reach") {
		names, refusal := r.reachList(kind, value)
		if refusal != nil {
			r.Report(r.memberAt("reach", kind), *refusal)
		}
		lists[kind] = sortedSet(names)
	}
	return schema.Reach{Hosts: lists["hosts"], Programs: lists["programs"], Secrets: lists["secrets"],
		Topics: lists["topics"], Sessions: lists["sessions"], Bases: lists["bases"]}
}

func (r *reader) reachList(kind string, value cty.Value) ([]string, *lower.Problem) {
	notNames := problem(kind+" must be a list of names", `Write it as ["a", "b"].`)
	if !lower.IsList(value) {
		return nil, notNames
	}
	names := []string{}
	for _, item := range value.Elements() {
		name, ok := lower.AsText(item)
		if reference, _ := lower.AsReference(item); kind == "bases" && reference.Kind == "base" {
			name, ok = reference.Name, true
		}
		switch {
		case !ok:
			return nil, notNames
		case kind == "bases" && r.labels["base"][name] == nil:
			return nil, r.undeclared("base", name, slices.Collect(maps.Keys(r.labels["base"])))
		case kind == "topics":
			if err := subject.CheckPattern(name); err != nil {
				return nil, problem(err.Error(), "")
			}
		}
		names = append(names, name)
	}
	return names, nil
}
