package compiler

import (
	"ravi/compiler/language"
	"ravi/schema"
)

func (r *reader) compileAgent(name string) schema.Agent {
	r.has = language.Secret
	before := r.problems
	agent := schema.Agent{Name: name, Argv: r.texts("argv"), Env: r.environment(), Timeout: unless(r.duration("timeout"), schema.DefaultTimeout)}
	r.needs("argv", "env", "timeout")
	if agent.Argv != nil && (len(agent.Argv) == 0 || agent.Argv[0] == "") {
		r.refuse("argv", "argv names no program", "Name one or, for an agent of the Ravi daemon, remove argv.")
	}
	if r.problems == before && len(r.misspelt) == 0 {
		r.agents[name] = &agent
	}
	return agent
}
