package plan

import (
	"fmt"
	"slices"
	"strings"

	"ravi/compiler/source"
	"ravi/internal/phrase"
	"ravi/schema"
)

// misfitRule is the rule of the finding for stored rows that a field would refuse.
const misfitRule = "stored-rows"

func (d *differ) compareBases() {
	block[schema.Base]{
		kind:    always[schema.Base](KindBase),
		address: func(base *schema.Base) string { return schema.BaseAddress(base.Name) },
		flatten: func(base schema.Base) attributes {
			base.Name = ""
			return flatten(base)
		},
		explain: d.explainBase,
	}.compareAll(d, d.old.Bases, d.current.Bases)

	for _, base := range d.current.Bases {
		for _, field := range base.Fields {
			address := schema.FieldAddress(base.Name, field.Name)
			// A field that only went along with its base is not listed.
			if from := d.origins[address]; from != "" && !strings.HasSuffix(from, "."+field.Name) {
				d.changes = append(d.changes, Change{Address: address, Kind: KindField, Action: Move, From: from})
			}
		}
	}
}

func (d *differ) explainBase(c *Change, old, base *schema.Base) bool {
	rows, counted := d.Impact.Stored[c.Address]
	switch {
	case base == nil && !counted:
		c.note(NoteHides, Danger, "Hides whatever rows are stored. Declaring the base again brings them back.")
	case base == nil && rows > 0:
		c.note(NoteHides, Danger, "Hides %s. Declaring the base again brings them back.", phrase.Count(rows, "stored row"))
	case base == nil:
		c.note(NoteRows, Info, "It holds no rows.")
	case old == nil && rows > 0:
		c.note(NoteRows, Caution, "Brings back %s from when the base was last declared.", phrase.Count(rows, "stored row"))
	case old != nil:
		for i := range old.Fields {
			if field := base.Field(old.Fields[i].Name); field != nil {
				noteGuards(c, &old.Fields[i], field)
			} else {
				d.noteRemovedField(c, old, base, &old.Fields[i])
			}
		}
	}
	return true
}

func (d *differ) noteRemovedField(c *Change, old, base *schema.Base, field *schema.Field) {
	const comesBack = "Declaring the field again brings them back."
	_, counted := d.Impact.Stored[c.Address]
	rows := d.Impact.Stored[c.Address+"."+field.Name]
	if c.From != "" {
		rows = max(rows, d.Impact.Stored[c.From+"."+field.Name])
	}
	switch {
	case rows > 0:
		c.note(NoteHides, Danger, "Hides the values of `%s` in %s. %s", field.Name, phrase.Count(rows, "stored row"), comesBack)
	case !counted:
		c.note(NoteHides, Danger, "Hides whatever values of `%s` are stored. %s", field.Name, comesBack)
	default:
		return
	}
	alike := func(mine, other *schema.Base) []schema.Field {
		return slices.DeleteFunc(slices.Clone(mine.Fields), func(f schema.Field) bool { return f.Type != field.Type || other.Field(f.Name) != nil })
	}
	if added := alike(base, old); len(added) == 1 && len(alike(old, base)) == 1 {
		hintRename(c, c.Address+"."+field.Name, c.Address+"."+added[0].Name, "its values")
	}
}

// noteGuards calls out a field that protects less than it did.
func noteGuards(c *Change, old, field *schema.Field) {
	if old.Unique && !field.Unique {
		c.note(NoteGuard, Caution, "`%s` is no longer unique: an insert of a known value adds a second row.", field.Name)
	}
	if old.Type != schema.ApprovalField {
		return
	}
	if field.Type != schema.ApprovalField {
		c.note(NoteGuard, Caution, "`%s` is no longer an approval: any step or script can set it.", field.Name)
		return
	}
	if added := without(field.Approvers, old.Approvers); added != nil {
		c.note(NoteGuard, Caution, "Lets %s decide `%s`.", names(added), field.Name)
	}
	if freed := without(old.Locks, field.Locks); freed != nil {
		c.note(NoteGuard, Caution, "A change to %s no longer undoes a decision on `%s`.", names(freed), field.Name)
	}
}

// without returns the items of all that others lacks, or nil.
func without(all, others []string) []string {
	var rest []string
	for _, item := range all {
		if !slices.Contains(others, item) {
			rest = append(rest, item)
		}
	}
	return rest
}

// refuseMisfits keeps what a row holds out of the finding, which others read.
func (d *differ) refuseMisfits() {
	for _, misfit := range d.Impact.Misfits {
		message := fmt.Sprintf("`%s` would refuse %s.", misfit.Address, phrase.Count(misfit.Rows, "stored row"))
		d.findings = append(d.findings, source.Finding{
			Rule: misfitRule, Level: schema.LevelError, Address: misfit.Address, Range: d.Sources.Header(misfit.Address),
			Message: message,
			Fix:     "Change the rows first, with `ravi bases rows update`, or let the field accept them.",
		})
		for i := range d.changes {
			if c := &d.changes[i]; c.Kind == KindBase && strings.HasPrefix(misfit.Address, c.Address+".") {
				first := fmt.Sprintf("The first is `%s`: %s", misfit.Row, misfit.Reason)
				c.Notes = append(c.Notes, Note{Kind: NoteMisfit, Risk: Danger, Text: message, Private: first})
			}
		}
	}
}
