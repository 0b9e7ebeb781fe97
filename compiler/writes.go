package compiler

import (
	"fmt"
	"slices"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/expr"
)

func (r *stepReader) insert() *schema.Insert {
	r.exactlyOne("values", "rows")
	insert := &schema.Insert{Base: r.reference("base", "base"), Values: r.expr("values"), Rows: r.expr("rows"), OnConflict: schema.OnConflict(r.choice("on_conflict"))}
	base := r.bases[insert.Base]
	if base == nil {
		return insert
	}
	if insert.OnConflict != "" && !slices.ContainsFunc(base.Fields, func(f schema.Field) bool { return f.Unique || f.Type == "" }) {
		r.refuse("on_conflict", fmt.Sprintf("base %q has no unique field, so every row would be added again", base.Name), "Set unique = true on the field that identifies a row.")
	}
	if insert.Values != nil {
		r.checkRow("values", insert.Values, base, insert.OnConflict)
	}
	if insert.Rows != nil {
		for _, row := range rowsIn(insert.Rows) {
			r.checkRow("rows", row, base, insert.OnConflict)
		}
	}
	return insert
}

// rowsIn returns the expressions that each give one row, as far as they can be seen.
func rowsIn(e *expr.Expr) []*expr.Expr {
	if rows, shaped := lower.Items(e); shaped {
		return rows
	}
	if e.Op == expr.OpFor && len(e.Args) == 3 {
		return e.Args[2:]
	}
	return []*expr.Expr{e}
}

func (r *stepReader) checkRow(name string, row *expr.Expr, base *schema.Base, onConflict schema.OnConflict) {
	if kind := kindOf(row); kind != expr.KindAbsent && kind != expr.KindObject {
		r.refuse(name, fmt.Sprintf("a row is an object, not %s", kind), "Write it as { field = value }.")
	}
	values, shaped := lower.Members(row)
	before := r.problems
	if r.checkValues(name, values, base); !shaped || r.problems > before || onConflict == schema.ConflictUpdate {
		return
	}
	for _, field := range base.Fields {
		if field.Required && field.Default == nil && values[field.Name] == nil && field.Type != "" {
			r.refuse(name, fmt.Sprintf("field %q is required, and this row has none", field.Name), "Give it a value here, or a default.")
		}
	}
}

// checkValues checks values by field, and puts the literals in their stored form.
func (r *stepReader) checkValues(name string, values schema.Exprs, base *schema.Base) {
	for key, value := range values {
		field := r.field(name, key, base)
		if field == nil {
			continue
		}
		stored, refusal := checkWrite(field, value)
		if refusal != nil {
			r.Report(r.memberAt(name, key), *refusal)
			continue
		}
		values[key] = stored
	}
}

// field returns the field that a key of an attribute writes, or nil.
func (r *stepReader) field(name, key string, base *schema.Base) *schema.Field {
	field := base.Field(key)
	switch {
	case slices.Contains(schema.RowBuiltins, key):
		r.fail(r.memberAt(name, key), fmt.Sprintf("a row's %s is kept by ravi, and cannot be written", key), "Declare a field of your own.")
	case field == nil:
		r.Report(r.memberAt(name, key), *noField(base, key))
	case field.Type != "":
		return field
	}
	return nil
}

func (r *stepReader) update() *schema.Update {
	update := &schema.Update{Base: r.job.Base, ID: r.textual("id"), Set: r.members("set"), Append: r.members("append"), Archive: r.condition("archive", false)}
	if r.isSet("base") {
		update.Base = r.reference("base", "base")
	}
	r.checkTarget(update)
	if !slices.ContainsFunc([]string{"set", "append", "archive", "decide"}, r.isSet) {
		r.fail(r.place.Header, "this update changes nothing", "Add set, append, archive or decide.")
	}
	base := r.bases[update.Base]
	update.Decide = r.decide(base)
	if base != nil {
		r.checkValues("set", update.Set, base)
		r.checkAppend(update, base)
	}
	return update
}

func (r *stepReader) checkTarget(update *schema.Update) {
	const byID = "name a row with base and id."
	inJobWithRows := r.has&(language.Row|language.Rows) != 0
	switch {
	case r.isSet("id") && (r.isSet("base") || inJobWithRows):
	case r.isSet("id"):
		r.needs("base", "id")
	case !inJobWithRows && r.missed&language.Row != 0:
		r.problems++
	case !inJobWithRows:
		r.fail(r.place.Header, "this update has no row to change", "Give the job a base, or "+byID)
	case r.job.Batch:
		r.fail(r.place.Header, "a batch has many rows, and an update changes one", `To change them all, insert them again by a unique field, with rows = [for r in rows : { ... }] and on_conflict = "update". Or remove batch, or `+byID)
	case update.Base != r.job.Base && update.Base != "" && r.job.Base != "":
		r.refuse("base", fmt.Sprintf("the job's row is in base %q, not %q", r.job.Base, update.Base), "Remove base, or "+byID)
	}
}

func (r *stepReader) checkAppend(update *schema.Update, base *schema.Base) {
	for key, e := range update.Append {
		field := r.field("append", key, base)
		value, constant := e.Constant()
		switch {
		case field == nil:
		case field.Type != schema.ListField:
			r.fail(r.memberAt("append", key), fmt.Sprintf("field %q is of type %q, and only a list can be appended to", key, field.Type), "Use set.")
		case update.Set[key] != nil:
			r.fail(r.memberAt("append", key), fmt.Sprintf("field %q is in both set and append", key), "Keep one of them.")
		case constant:
			if value.Kind() != expr.KindList {
				value = expr.List(value)
			}
			if _, err := field.Check(value); err != nil {
				r.fail(r.memberAt("append", key), err.Error(), "")
			}
		}
	}
}

func (r *stepReader) decide(base *schema.Base) *schema.Decide {
	before := r.problems
	members := r.members("decide")
	for key := range members {
		r.isKey("decide", key)
	}
	if t, _ := r.term("decide"); t.Bad() || r.problems > before {
		return nil
	}
	name, _ := lower.LiteralText(members["field"])
	decide := &schema.Decide{Field: name, Decision: members["decision"], By: members["by"]}
	decision, literal := decide.Decision.Constant()
	switch {
	case name == "" || decide.Decision == nil || decide.By == nil:
		r.refuse("decide", "decide needs field, decision and by", `Write { field = "name", decision = "approved", by = data.senderId }.`)
	case r.job.Kind != schema.Trigger || !r.parent.isSet("topic"):
		r.refuse("decide", "only an event from a person can decide an approval", "Move this step to a trigger with a topic.")
	case literal && decision.String() != schema.Approved && decision.String() != schema.Rejected:
		r.fail(r.memberAt("decide", "decision"), decision.Raw()+" is not a decision", oneOf(decision.String(), []string{schema.Approved, schema.Rejected}))
	case base == nil:
	case base.Field(name) == nil:
		r.Report(r.memberAt("decide", "field"), *noField(base, name))
	case base.Field(name).Type != schema.ApprovalField && base.Field(name).Type != "":
		r.fail(r.memberAt("decide", "field"), fmt.Sprintf("field %q is not an approval", name), "Use set.")
	}
	return decide
}
