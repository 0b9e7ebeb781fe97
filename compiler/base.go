package compiler

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/expr"
)

// compileBase keeps a field that has an error, with no type, so that its name is still known.
func (r *reader) compileBase(name string) schema.Base {
	base := &schema.Base{Name: name, Description: r.text("description"), Timezone: r.defaults.timezone}
	fields := r.nested("field", r.address+".")
	slices.SortFunc(fields, func(a, b *reader) int { return cmp.Compare(a.address, b.address) })
	for _, field := range fields {
		base.Fields = append(base.Fields, field.compileField())
	}
	if len(r.misspelt) == 0 {
		r.bases[name], r.base = base, base
	}
	for i, field := range fields {
		field.checkLocks(&base.Fields[i])
	}
	r.has = language.Row | language.Clock
	for _, view := range r.nested("view", r.address+".view.") {
		base.Views = append(base.Views, schema.View{Name: view.block.Labels[0], Where: view.condition("where", true), OrderBy: view.orderBy()})
	}
	slices.SortFunc(base.Views, func(a, b schema.View) int { return cmp.Compare(a.Name, b.Name) })
	return *base
}

func (r *reader) compileField() schema.Field {
	before := r.problems
	field := schema.Field{
		Name: r.block.Labels[0], Type: schema.FieldType(r.choice("type")), Options: r.texts("options"),
		Required: r.flag("required", false), Unique: r.flag("unique", false),
		Approvers: sortedSet(r.texts("approvers")), Locks: sortedSet(r.texts("locks")),
	}
	if slices.Contains(schema.RowBuiltins, field.Name) {
		r.fail(r.block.LabelRanges[0], fmt.Sprintf("every row already has %q", field.Name), "Give the field another name.")
	}
	if field.Type != "" && r.problems == before && len(r.misspelt) == 0 {
		r.checkField(&field)
	}
	if r.problems > before || len(r.misspelt) > 0 {
		field.Type = ""
	}
	field.Default = r.fieldDefault(&field)
	return field
}

func (r *reader) checkField(field *schema.Field) {
	for name, kind := range map[string]schema.FieldType{"options": schema.SelectField, "approvers": schema.ApprovalField, "locks": schema.ApprovalField} {
		if field.Type != kind && r.isSet(name) {
			r.refuse(name, fmt.Sprintf("only a field of type %q has %s", kind, name), "Change the type, or remove it.")
		}
	}
	switch {
	case field.Type == schema.SelectField && len(field.Options) == 0:
		r.refuse("options", "a select needs options", `Add options = ["a", "b"].`)
	case field.Type == schema.ApprovalField && len(field.Approvers) == 0:
		r.refuse("approvers", "an approval needs approvers", `Add approvers = ["name"].`)
	case slices.Contains(field.Approvers, ""):
		r.refuse("approvers", "an approver's name is empty", "")
	case field.Unique && slices.Contains([]schema.FieldType{schema.CheckboxField, schema.ListField, schema.ApprovalField}, field.Type):
		r.refuse("unique", fmt.Sprintf("a field of type %q cannot be unique", field.Type), "")
	case field.Unique && r.isSet("default"):
		r.refuse("default", "a unique field cannot have a default, which a second row could not take", "Remove one of them.")
	}
	seen := map[string]bool{}
	for i, option := range field.Options {
		if seen[option] || option == "" {
			r.fail(r.itemAt("options", i), fmt.Sprintf("the option %q is empty or given twice", option), "Remove it.")
		}
		seen[option] = true
	}
}

func (r *reader) fieldDefault(field *schema.Field) json.RawMessage {
	e := r.expr("default")
	if e == nil || field.Type == "" {
		return nil
	}
	stored, refusal := checkWrite(field, e)
	if refusal != nil {
		r.refuse("default", refusal.Message, refusal.Fix)
		return nil
	}
	if value, _ := stored.Constant(); value.Raw() == field.Unset().Raw() {
		return nil
	}
	return stored.Value
}

// checkWrite checks what can be known of a value for a field, and returns a
// literal in its stored form.
func checkWrite(field *schema.Field, e *expr.Expr) (*expr.Expr, *lower.Problem) {
	value, constant := e.Constant()
	switch {
	case !constant || field.Type == "":
		return e, nil
	case field.Type == schema.ApprovalField && value.Kind() != expr.KindNull && value.String() != schema.Pending:
		return nil, problem(fmt.Sprintf("the approval %q can only be set to %q", field.Name, schema.Pending), "A person decides it; an update passes that on with decide.")
	case field.Required && value.Kind() == expr.KindNull:
		return nil, problem(fmt.Sprintf("field %q is required, so it cannot be null", field.Name), "")
	}
	stored, err := field.Check(value)
	switch {
	case err != nil:
		return nil, problem(err.Error(), "")
	case stored.Raw() == value.Raw():
		return e, nil
	}
	return expr.Literal(stored), nil
}

func (r *reader) checkLocks(field *schema.Field) {
	for _, name := range field.Locks {
		if name == field.Name {
			r.refuse("locks", "an approval cannot lock itself", "List the fields that the approver looks at.")
		} else if r.base != nil && r.base.Field(name) == nil {
			refusal := noField(r.base, name)
			r.refuse("locks", refusal.Message, refusal.Fix)
		}
	}
}

func (r *reader) orderBy() []schema.Order {
	var orders []schema.Order
	for i, text := range r.texts("order_by") {
		name, direction, _ := strings.Cut(text, ":")
		if direction != "" && direction != "asc" && direction != "desc" {
			r.fail(r.itemAt("order_by", i), fmt.Sprintf("%q is not a direction", direction), fmt.Sprintf("Write %q or %q.", name, name+":desc"))
		} else if refusal := r.checkRowPath([]string{name}); refusal != nil {
			r.Report(r.itemAt("order_by", i), *refusal)
		}
		orders = append(orders, schema.Order{Field: name, Descending: direction == "desc"})
	}
	return orders
}
