package plan

import (
	"slices"
	"strings"

	"ravi/compiler/lint"
	"ravi/schema"
	"ravi/schema/expr"
)

// secretMask returns what takes literal secrets out of a text. Those of the
// earlier side count too: the change that removes one must not print it.
func (d *differ) secretMask() func(string) string {
	if len(d.changes) == 0 {
		return lint.Mask(nil)
	}
	replaced := *d.old
	replaced.Jobs = nil
	for i := range d.changes {
		if job := d.old.Job(d.changes[i].Address); job != nil {
			replaced.Jobs = append(replaced.Jobs, *job)
		}
	}
	secrets := slices.Concat(
		lint.Secrets(lint.Input{Bundle: schema.Bundle{Manifest: d.current}}),
		lint.Secrets(lint.Input{Bundle: schema.Bundle{Manifest: &replaced}}),
	)
	for _, secret := range secrets {
		secrets = append(secrets, strings.TrimSuffix(expr.Quote(secret)[1:], `"`))
	}
	return lint.Mask(secrets)
}

func (d *differ) maskChanges(mask func(string) string) {
	for _, c := range d.changes {
		for i := range c.Fields {
			field := &c.Fields[i]
			field.Before, field.After = mask(field.Before), mask(field.After)
		}
		for i := range c.Notes {
			c.Notes[i].Text = mask(c.Notes[i].Text)
		}
	}
}
