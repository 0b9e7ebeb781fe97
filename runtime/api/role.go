package api

import (
	"slices"

	"ravi/runtime/engine"
	"ravi/schema/fault"
)

// Role is what a caller may do. Each includes those before it.
type Role int

// The roles.
const (
	RoleRead Role = iota + 1
	RolePlan
	RoleOperate
	RoleApply
	// RoleOwner is whoever can open the state directory. No token has it.
	RoleOwner
)

func roleNames() []string { return []string{"none", "read", "plan", "operate", "apply", "owner"} }

func (r Role) String() string { return roleNames()[r] }

// tokenRole reads a role that a token can have.
func tokenRole(name string) (Role, error) {
	if role := Role(slices.Index(roleNames(), name)); role >= RoleRead && role < RoleOwner {
		return role, nil
	}
	return 0, fault.New(fault.Usage, "a token's role is read, plan, operate or apply, not %q", name)
}

// Caller is who is asking.
type Caller struct {
	engine.Caller
	Role Role
}

func (c Caller) isStep() bool { return c.Try.Run != 0 }

// allows returns why a caller may not do the operation, or nil.
func (op Op[In, Out]) allows(by Caller) error {
	switch {
	case by.Role >= op.role || by.isStep() && op.forSteps:
		return nil
	case by.isStep():
		return fault.New(fault.Forbidden, "a step's credential can read, write rows and emit events, but not %s", op.name)
	case op.role == RoleOwner:
		return fault.New(fault.Forbidden, "no token allows %s", op.name).Try("Run it on the runner's machine, as the owner of its state.")
	}
	return fault.New(fault.Forbidden, "%s needs the role %s, and the token of %s has %s", op.name, op.role, by.Actor.ID, by.Role)
}
