package base

import (
	"slices"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// Decision is a person's answer on an approval field.
type Decision struct {
	Field string
	// Decision is "approved" or "rejected".
	Decision string
	By       string
}

// NotApproverError refuses the decision of someone who is not listed.
type NotApproverError struct{ Refusal *fault.Error }

func (e *NotApproverError) Error() string { return e.Refusal.Message }
func (e *NotApproverError) Unwrap() error { return e.Refusal }

func (d *draft) setApproval(field *schema.Field, value expr.Value, actor store.Actor) error {
	switch state := value.String(); {
	case state == schema.Pending || value.Raw() == d.before.read(field).Raw():
		return d.set(field, value)
	case actor.Run != 0:
		return fault.New(fault.Forbidden, `base %s, field %s: a step or script can only set an approval to "pending"; a listed person decides it`,
			d.table.Name, field.Name)
	case state == schema.Approved || state == schema.Rejected:
		return d.decide(Decision{Field: field.Name, Decision: state, By: actor.ID})
	}
	if err := d.set(field, value); err != nil || !isDecided(d.before.read(field)) {
		return err
	}
	// Clearing a decision undoes it, so it takes an approver too.
	return d.checkApprover(field, actor.ID)
}

func (d *draft) decide(decision Decision) error {
	field, err := d.table.Field(decision.Field)
	if err != nil {
		return err
	}
	if field.Type != schema.ApprovalField || !isDecided(expr.Text(decision.Decision)) {
		return fault.New(fault.InvalidInput, `base %s, field %s: a decision is "approved" or "rejected", on an approval field; got %q`,
			d.table.Name, field.Name, decision.Decision)
	}
	if err := d.checkApprover(field, decision.By); err != nil {
		return err
	}
	d.decided, d.decidedBy = append(d.decided, field.Name), decision.By
	return d.set(field, expr.Text(decision.Decision))
}

func (d *draft) checkApprover(field *schema.Field, person string) error {
	if slices.Contains(field.Approvers, person) {
		return nil
	}
	return &NotApproverError{fault.New(fault.Forbidden, "base %s, field %s: %q is not one of its approvers", d.table.Name, field.Name, person)}
}

// reopenApprovals undoes each earlier decision that was about values which have now changed.
func (d *draft) reopenApprovals() {
	for i := range d.table.Spec.Fields {
		field := &d.table.Spec.Fields[i]
		if len(field.Locks) == 0 || !isDecided(d.after.read(field)) || slices.Contains(d.decided, field.Name) {
			continue
		}
		if slices.ContainsFunc(field.Locks, func(name string) bool { return d.differs(d.table.Spec.Field(name)) }) {
			d.after[field.Name] = expr.Text(schema.Pending)
		}
	}
}

func isDecided(value expr.Value) bool {
	return value.String() == schema.Approved || value.String() == schema.Rejected
}
