package schema

import (
	"encoding/json"

	"ravi/schema/expr"
)

// Base is a typed table of durable state.
type Base struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Timezone is the project's, in which views and queries read days.
	Timezone string `json:"timezone,omitempty"`
	// Fields and Views are sorted by name.
	Fields []Field `json:"fields,omitempty"`
	Views  []View  `json:"views,omitempty"`
}

// FieldType says which values a field holds.
type FieldType string

// The types of field.
const (
	TextField     FieldType = "text"
	NumberField   FieldType = "number"
	CheckboxField FieldType = "checkbox"
	SelectField   FieldType = "select"
	ListField     FieldType = "list"
	DateField     FieldType = "date"
	TimeField     FieldType = "time"
	JSONField     FieldType = "json"
	ApprovalField FieldType = "approval"
)

// The values of an approval field that is set.
const (
	Pending  = "pending"
	Approved = "approved"
	Rejected = "rejected"
)

// ApprovalStates returns those values.
func ApprovalStates() []string { return []string{Pending, Approved, Rejected} }

// RowBuiltins are the names that every row has, and that no field may take.
var RowBuiltins = []string{"id", "version", "created_at", "updated_at"}

// Field is one column of a base.
type Field struct {
	Name     string          `json:"name"`
	Type     FieldType       `json:"type"`
	Options  []string        `json:"options,omitempty"`
	Default  json.RawMessage `json:"default,omitempty"`
	Required bool            `json:"required,omitempty"`
	Unique   bool            `json:"unique,omitempty"`
	// Approvers may decide an approval; a change to one of Locks undoes the decision.
	Approvers []string `json:"approvers,omitempty"`
	Locks     []string `json:"locks,omitempty"`
}

// View is a saved query.
type View struct {
	Name    string     `json:"name"`
	Where   *expr.Expr `json:"where,omitempty"`
	OrderBy []Order    `json:"order_by,omitempty"`
}

// Order is one sort key, written "field" or "field:desc".
type Order struct {
	Field      string `json:"field"`
	Descending bool   `json:"descending,omitempty"`
}

// Field returns the field of that name, or nil.
func (b *Base) Field(name string) *Field {
	return find(b.Fields, name, func(f *Field) string { return f.Name })
}

// View returns the view of that name, or nil.
func (b *Base) View(name string) *View {
	return find(b.Views, name, func(v *View) string { return v.Name })
}

// FieldNames returns the names of the declared fields.
func (b *Base) FieldNames() []string {
	names := make([]string, len(b.Fields))
	for i := range b.Fields {
		names[i] = b.Fields[i].Name
	}
	return names
}

// ViewNames returns the names of the views.
func (b *Base) ViewNames() []string {
	names := make([]string, len(b.Views))
	for i := range b.Views {
		names[i] = b.Views[i].Name
	}
	return names
}
