package compiler

import (
	"cmp"
	"fmt"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/scenario"
	"ravi/schema/subject"
)

func (t *testReader) actions(parent *language.Block, block *hclsyntax.Block) (actions []scenario.Action) {
	for _, nested := range block.Body.Blocks {
		spec := parent.Block(nested.Type)
		if spec == nil {
			continue
		}
		label, labelled := t.label(spec, nested)
		if !labelled && spec.Label != "" {
			continue
		}
		r, action := t.open(spec, nested, ""), scenario.Action{Place: placeOf(nested)}
		switch nested.Type {
		case "mock":
			action.Mock = t.mock(r, label)
		case "row":
			action.Row = t.row(r, label)
		case "emit":
			action.Emit = r.emit(label)
		case "advance":
			action.Advance = r.duration("by").Std()
		case "outage":
			action.Outage = t.outage(r)
		case "assert":
			action.Assert = &scenario.Assert{Condition: r.condition("condition", true), Message: r.text("message")}
		}
		actions = append(actions, action)
	}
	return actions
}

func (t *testReader) mock(r *reader, address string) *scenario.Mock {
	step, refusal := t.externalStep(address)
	if refusal != nil {
		r.Report(r.block.LabelRanges[0], *refusal)
		return nil
	}
	for name, kind := range map[string]schema.StepKind{
		"stdout": schema.ShellStep, "exit_code": schema.ShellStep, "body": schema.HTTPStep, "status": schema.HTTPStep, "reply": schema.PromptStep,
	} {
		if r.isSet(name) && step.Kind() != kind {
			r.refuse(name, fmt.Sprintf("%s is for %s steps, and %s is a %s step", name, kind, address, step.Kind()), "")
		}
	}
	mock := &scenario.Mock{Step: address, Outcome: r.choice("outcome"), Verify: r.choice("verify"), Real: r.flag("real", false)}
	if mock.Verify != "" && step.Verify == "" {
		r.refuse("verify", address+" has no verify command", "")
	}
	if mock.Real {
		r.atMostOne("real", "json", "stdout", "body", "reply", "exit_code", "status", "outcome", "verify")
	} else {
		r.atMostOne("json", "stdout", "body", "reply")
	}
	json, _ := r.expr("json").Constant()
	mock.Output = cmp.Or(json.Raw(), r.text("stdout"), r.text("body"), r.text("reply"))
	exitCode, _ := r.count("exit_code", 0)
	status, _ := r.count("status", 100)
	mock.Code = cmp.Or(exitCode, status)
	mock.Times, _ = r.count("times", 1)
	return mock
}

func (t *testReader) row(r *reader, label string) *scenario.Row {
	row := &scenario.Row{Label: label, Base: r.reference("base", "base"), By: cmp.Or(r.filled("by"), "tester")}
	base, isEdit := t.rows[label]
	switch {
	case !isEdit && !r.isSet("base"):
		r.fail(r.place.Header, fmt.Sprintf("the first row %q needs base", label), "Add base = base.NAME")
	case !isEdit && r.isSet("archive"):
		r.refuse("archive", "a new row cannot be archived", "Archive it in a second block with the same label.")
	case !isEdit:
		base = t.bases[row.Base]
	case base != nil && row.Base != "" && row.Base != base.Name:
		r.refuse("base", fmt.Sprintf("row %q is already in base %s", label, base.Name), "Give this row another label.")
	}
	if r.isSet("archive") {
		row.Archive = new(r.flag("archive", false))
	}
	row.Values = cmp.Or(r.expr("values"), expr.Literal(expr.Object()))
	if t.rows[label] = base; base == nil {
		return row
	}
	row.Base = base.Name
	for name := range r.members("values") {
		if base.Field(name) == nil {
			r.Report(r.memberAt("values", name), *noField(base, name))
		}
	}
	return row
}

func (r *reader) emit(topic string) *scenario.Emit {
	if err := subject.CheckSubject(topic); err != nil {
		r.fail(r.block.LabelRanges[0], err.Error(), "")
	}
	times, _ := r.count("times", 1)
	emit := &scenario.Emit{
		Topic: topic, ID: r.text("id"), Data: cmp.Or(r.expr("data"), expr.Literal(expr.Object())), Times: max(times, 1), Headers: map[string]string{},
	}
	for name, value := range r.object("headers") {
		var isText bool
		if emit.Headers[name], isText = lower.AsText(value); !isText {
			r.fail(r.memberAt("headers", name), "a header must be text, not "+lower.Describe(value), "")
		}
	}
	return emit
}

func (t *testReader) outage(r *reader) *scenario.Outage {
	outage := &scenario.Outage{For: r.duration("for").Std(), During: t.actions(r.spec, r.block)}
	var passed time.Duration
	for _, action := range outage.During {
		passed += action.Advance
	}
	if outage.For > 0 && passed > outage.For {
		r.refuse("for", fmt.Sprintf("the blocks inside advance by %s, which is longer than the outage", expr.FormatDuration(passed)), "")
	}
	return outage
}
